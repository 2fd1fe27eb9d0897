/* The words of the KServe Open Inference Protocol v2. docs/kserve.md describes how ops and graphs
 * map onto it. */
#pragma once

#include "api/codec/common/rope.h"
#include "api/codec/json/value.h"
#include "core/graph/definition.h"

const char *datatype_name(DType dtype);
bool read_datatype(JsonValue json, DType *dtype);

/* Whether the text is a position in a list, as in the name `values.12`. */
bool read_position(const char *digits, size_t *position);

/* The name of a fetch's tensor. For one of several it is `name.0` in a list, else `name.indices`,
 * or just `indices` if `name` is NULL. NULL on failure. */
const char *output_name(Task *task, const char *name, const Edge *fetch, size_t position);

/* The reverse: narrows a fetch of several tensors to the one that `suffix` names, if it can. */
bool pick_output(const char *suffix, Edge *fetch);

/* Appends {"name":...,"datatype":...,"shape":... to an array, and leaves the object open. */
bool open_tensor(Task *task, Rope *rope, const char *name, const Tensor *tensor);
