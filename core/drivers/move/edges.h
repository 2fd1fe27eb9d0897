/* Moves that treat the ends of an axis specially. Each gives its elements to an output that has its
 * dtype and shape, and is not empty. */
#pragma once

#include "core/tensor/tensor.h"

typedef enum PadMode { PAD_CONSTANT, PAD_REFLECT, PAD_SYMMETRIC } PadMode;

/* `amounts` holds, for each axis, what goes before it and then what goes after. A mirrored amount
 * is no more than the axis can supply. `constant` is a scalar. */
bool pad_edges(Task *task, const Tensor *input, const int64_t *amounts, PadMode mode,
               const Tensor *constant, Tensor *output);

/* `shifts` has one for each axis, at least 0 and less than its size. */
bool roll_edges(Task *task, const Tensor *input, const int64_t *shifts, Tensor *output);
