/* Making the entries of a sparse tensor from those of others. Each `output` has its dtype and
 * shape, and gets its elements here. Time and memory follow the entries, and never the shape. */
#pragma once

#include "core/drivers/sparse/sparse.h"

/* The elements of `input`, dense or sparse, that are not 0, false or the empty string. */
bool sparse_from_nonzero(Task *task, const Tensor *input, Tensor *output);

/* a + b, with an entry wherever either has one. Integers wrap. */
bool sparse_add(Task *task, const Tensor *a, const Tensor *b, Tensor *output);

/* Makes `offsets` a new int64 vector: for each entry, its index times `strides`, summed over the
 * axes. The caller releases it, after a failure too. */
bool sparse_offsets_by(Task *task, const Tensor *sparse, const int64_t *strides, Tensor *offsets);

/* Axis i of `output` is axis order[i] of `input`. */
bool sparse_transpose(Task *task, const Tensor *input, const int *order, Tensor *output);
