/* The one driver for reductions over any set of axes. */
#pragma once

#include "core/kernels/fold.h"
#include "core/tensor.h"

/* Fills the allocated `output` with the reduction of `input` over `axes`. How the work is split
 * depends on the shape alone. Sets `*out_of_range` if the reducer reports a result as such. */
bool reduce_once(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                 Tensor *output, atomic_bool *out_of_range);

/* The same, and then again with the reducer's rescue if that is needed. If there is none, fails
 * with bad_value at `place`. */
bool reduce(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes, Tensor *output,
            const Place *place);

/* That failure. */
bool fail_sum_overflow(Task *task, DType dtype, const Place *place);
