/* Picking and marking by position. */
#pragma once

#include "core/tensor/tensor.h"

/* Treats the input's axes from `begin` up to `end` as one, and takes the given positions along it,
 * which are in range. Gives the elements to an output that has its dtype and shape. */
bool gather_positions(Task *task, const Tensor *input, int begin, int end, const Tensor *positions,
                      Tensor *output);

/* Sets an allocated output, whose shape is that of `positions` with a further `axis`, to 1 at each
 * position along that axis and 0 elsewhere. A position may be out of range. */
bool mark_positions(Task *task, const Tensor *positions, int axis, Tensor *output);
