/* Copies of a tensor with some elements replaced. Each gives its elements to an output that has the
 * input's dtype and shape, and is not empty. */
#pragma once

#include "core/drivers/move/view.h"

/* Whether each stride steps over all that the shorter ones reach, so that no element is met twice.
 * Slices, transposes and reshapes of a tensor all pass. */
bool strides_are_nested(const Strides *axes);

/* Replaces the elements of `region`, a view of the input with nested strides, by those of
 * `updates`, which has the same sizes. */
bool update_view(Task *task, const View *region, const View *updates, Tensor *output);

/* Treats the input's first `depth` axes as one, and replaces the row at each of the positions,
 * which are in range, by the next row of `updates`. Of equal positions, the last one wins. */
bool update_rows(Task *task, const Tensor *input, int depth, const Tensor *positions,
                 const Tensor *updates, Tensor *output);
