/* The binary extension's tensors: little-endian elements, at any alignment. A string is a 32-bit
 * length and that many bytes. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/graph/graph.h"

/* The tensor of that description in `bytes`, which lie in `body`. NULL on failure. */
Source *binary_source(Task *task, const Tensor *description, Buffer *body, Text bytes,
                      const Location *location);

/* A tensor of one string, which is all of `bytes` and has no length before it. NULL on failure. */
Source *string_source(Task *task, const Shape *shape, Text bytes, const Location *location);

/* Appends a dense tensor, and gives the number of bytes that it took. */
bool binary_write(Task *task, Rope *rope, const Tensor *tensor, size_t *size);
