/* Indices, coordinates and masks all come down to positions: row-major offsets, as int64. */
#pragma once

#include "core/tensor/tensor.h"

/* Makes a position for each coordinate on the last axis of `indices`, which lie within `shape`. The
 * caller releases `positions`, after a failure too. */
bool positions_of_coordinates(Task *task, const Tensor *indices, const Shape *shape,
                              Tensor *positions);

/* Makes a position for each true element of a bool tensor, in order. The caller releases
 * `positions`, after a failure too. */
bool positions_of_mask(Task *task, const Tensor *mask, Tensor *positions);

/* Makes each position as often as `counts` says. They are int64, not negative, and their sum fits.
 * The caller releases `positions`, after a failure too. */
bool positions_of_counts(Task *task, const Tensor *counts, Tensor *positions);

/* Gives an output of their shape the positions of indices along an axis of `size`, where a negative
 * one counts from the end. If one is out of range it is false, and leaves the error to the caller.
 */
bool positions_of_indices(Task *task, const Tensor *indices, int64_t size, Tensor *output);

/* Gives an output of shape [positions, rank] the coordinates in `shape` of ascending positions. */
bool positions_to_coordinates(Task *task, const Tensor *positions, const Shape *shape,
                              Tensor *output);

/* Gives an output of shape [rank, positions...] the coordinates in `shape` of positions within it,
 * which may come in any order. */
bool positions_unravel(Task *task, const Tensor *positions, const Shape *shape, Tensor *output);

/* Takes the items where a mask is true, which covers the input's axes from `axis` on. The output
 * has its shape but for the size at `axis`, and gets that and its elements. */
bool gather_by_mask(Task *task, const Tensor *input, int axis, const Tensor *mask, Tensor *output);
