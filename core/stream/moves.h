/* The `stream` of the ops that only move elements, or what it calls. Each makes its output lazy. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/stream/stream.h"

/* slice.c: one output is a slice of the first operand, which is lazy. */
bool stream_slicing(Call *call, const Slicing *slicing, size_t output);

/* reshape.c: the output has the elements of the first operand, which is lazy, in the same order. */
bool stream_reshape(Call *call);

/* reshape.c: for one who takes every element in any order. If the tensor is a reshape of one that
 * has tiles, which rows would cut across, it gives that. Otherwise it gives the tensor. */
const Tensor *before_reshaping(const Tensor *tensor);

/* gather.c: the output has the positions along an axis of the first operand that the second lists.
 */
bool stream_gather(Call *call, int axis);

/* concat.c: the output has the tensors of the first argument, end to end along an axis. */
bool stream_concat(Call *call, int axis);

/* repeat.c: the output is the first operand, broadcast. */
bool stream_broadcast(Call *call);

/* repeat.c: the op's `run` fills an output of any shape with one value, and reads no lazy operand.
 */
bool stream_uniform(Call *call);
