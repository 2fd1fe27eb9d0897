/* The one driver for reductions over any set of axes. */
#pragma once

#include "core/drivers/elementwise/chain.h"
#include "core/kernels/common/fold.h"

/* Fills the allocated `output` with the reduction of `input` over `axes`. How the work is split
 * depends on the shape alone. Sets `*out_of_range` if the reducer reports a result as such.
 *
 * If there is a `chain`, `input` only describes its results. Those must not be strings, and its
 * kernels must never fail. */
bool reduce_chain_once(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                       AxisSet axes, Tensor *output, atomic_bool *out_of_range);

static inline bool reduce_once(Task *task, const Reducer *reducer, const Tensor *input,
                               AxisSet axes, Tensor *output, atomic_bool *out_of_range) {
    return reduce_chain_once(task, reducer, NULL, input, axes, output, out_of_range);
}

/* As reduce_chain_once, and then again with the reducer's `retry` if a result was out of range.
 * Without one, that is fail_sum_overflow. */
bool reduce_chain(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                  AxisSet axes, Tensor *output, const Location *location);

static inline bool reduce(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                          Tensor *output, const Location *location) {
    return reduce_chain(task, reducer, NULL, input, axes, output, location);
}

/* Whether a reduction takes its input in stretches that are long enough for a chain to make. */
bool reduction_suits_chain(const Shape *shape, AxisSet axes);

/* Fails with bad_value, at `location`: an integer sum does not fit `dtype`. */
bool fail_sum_overflow(Task *task, DType dtype, const Location *location);
