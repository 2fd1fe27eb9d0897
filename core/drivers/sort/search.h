/* Finding where values belong in sorted rows. NaN is the largest number, and texts go by bytes. */
#pragma once

#include "core/tensor/tensor.h"

/* Each row of `sorted`, which runs along its last axis, serves an equal share of `values`. Sets the
 * allocated `output` to how many of the row's elements come before each value, counting those
 * equal to it if `after_equals`. Fails with bad_value, at `location`, if a row is not sorted. */
bool search_sorted(Task *task, const Tensor *sorted, const Tensor *values, bool after_equals,
                   Tensor *output, const Location *location);
