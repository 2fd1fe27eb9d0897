/* The one driver for reductions over any set of axes. */
#pragma once

#include "core/drivers/chain.h"
#include "core/kernels/fold.h"

/* Fills the allocated `output` with the reduction of `input` over `axes`. How the work is split
 * depends on the shape alone. Sets `*out_of_range` if the reducer reports a result as such. */
bool reduce_once(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                 Tensor *output, atomic_bool *out_of_range);

/* The same, and then again with the reducer's rescue if that is needed. If there is none, fails
 * with bad_value at `place`. If there is a `chain`, `input` only describes its results. */
bool reduce_chain(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                  AxisSet axes, Tensor *output, const Place *place);

static inline bool reduce(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                          Tensor *output, const Place *place) {
    return reduce_chain(task, reducer, NULL, input, axes, output, place);
}

/* Whether it would ask a chain for enough results at a time to repay asking. */
bool reduction_suits_chain(const Shape *shape, AxisSet axes);

/* That failure. */
bool fail_sum_overflow(Task *task, DType dtype, const Place *place);
