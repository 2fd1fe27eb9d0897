/* A sparse tensor has its dense shape, and `entries` elements. `offsets` gives each one's row-major
 * position in that shape. They ascend, and none repeats. tensor_allocate gives it both arrays.
 *
 * The executor makes it dense for any argument but an ARG_SPARSE or an ARG_AS_IS. */
#pragma once

#include "core/tensor/tensor.h"

/* Gives `sparse`, which has its dtype and shape, the `values` at the int64 `offsets`, which are in
 * range and in any order. The caller releases it, after a failure too. */
bool sparse_from_offsets(Task *task, Tensor *sparse, const Tensor *offsets, const Tensor *values);

/* Gives `sparse`, which has its dtype and shape, the `values` at the int64 `indices`, one row each
 * in any order. An index that is out of range or repeated is bad_value, under `location`. */
bool sparse_from_indices(Task *task, Tensor *sparse, const Tensor *indices, const Tensor *values,
                         const Location *location);

/* The entries' coordinates, as an int64 tensor of shape [entries, rank]. */
bool sparse_indices(Task *task, const Tensor *sparse, Tensor *indices);

/* The entries as a dense vector, borrowed. */
static inline Tensor sparse_values(const Tensor *sparse) {
    return (Tensor){sparse->dtype, {1, {(int64_t)sparse->entries}}, sparse->data, sparse->buffer};
}

/* Replaces a sparse tensor with a dense one. The gaps are the element `gap`, or zero if it is NULL.
 * On failure the tensor is left as it was. */
bool sparse_make_dense(Task *task, Tensor *tensor, const void *gap);
