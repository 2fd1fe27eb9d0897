/* Reducing runs of rows that share a sorted id. */
#pragma once

#include "core/kernels/fold.h"
#include "core/tensor.h"

/* Row s of the allocated `output` becomes the reduction of the rows of `data` whose id is s. The
 * other rows are left alone. `ids` are sorted, in range and one a row. Fails as `reduce` does. */
bool reduce_segments(Task *task, const Reducer *reducer, const Tensor *data, const int64_t *ids,
                     Tensor *output, const Place *place);
