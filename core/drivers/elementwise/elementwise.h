/* The one driver for ops that make each result from the elements at the same position, once their
 * operands have been broadcast. */
#pragma once

#include "core/kernels/common/block.h"
#include "core/tensor/tensor.h"

typedef struct Mapping {
    BlockKernel *kernel;
    size_t cost;                          /* roughly its nanoseconds an element */
    const Tensor *operands[MAX_OPERANDS]; /* NULL after the last; each broadcasts to `output` */
    Tensor *output;                       /* allocated */
} Mapping;

/* False if the task has stopped or the kernel was false, which is for the caller to explain. */
bool map_elements(Task *task, const Mapping *mapping);

/* Fills the allocated `output` with x + y or x - y. All three have one numeric dtype, and x
 * and y broadcast to the output's shape. Integers wrap. */
bool tensor_add(Task *task, Tensor *output, const Tensor *x, const Tensor *y);
bool tensor_subtract(Task *task, Tensor *output, const Tensor *x, const Tensor *y);

/* Replaces `total` with its sum with a tensor of the same dtype and shape. */
bool tensor_add_to(Task *task, Tensor *total, const Tensor *addend);
