/* The one driver for reductions over any set of axes. */
#pragma once

#include "core/drivers/elementwise/chain.h"
#include "core/drivers/reduce/order.h"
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

/* How far some results have come, when their input arrives in blocks. It starts as all zeros. */
typedef struct Progress {
    Buffer *totals, *slice; /* accumulators: of the slices so far, and of one that is not whole */
    size_t taken;           /* by each result */
    size_t in_order;        /* how many of those belong to an order that is not finished */
} Progress;

/* Has the same results take the next block of a tensor, as `order` says. Once the blocks have made
 * up that tensor, those of another may follow. With the last block comes the allocated `output`,
 * which is then filled as by reduce_once. */
bool reduce_block(Task *task, const Reducer *reducer, const ReduceOrder *order, const Tensor *block,
                  Progress *progress, Tensor *output, atomic_bool *out_of_range);

void progress_release(Progress *progress);

/* Empties `count` accumulators, which are first allocated if they are NULL. The caller releases
 * them, after a failure too. */
bool accumulators_start(Task *task, const Fold *fold, size_t count, Buffer **accumulators);

/* The reducer's `adjust`, and then its `finish`. */
bool reducer_finish(const Reducer *reducer, void *results, void *accumulators, size_t count,
                    size_t taken);

/* Whether a reduction takes its input in stretches that are long enough for a chain to make. */
bool reduction_suits_chain(const Shape *shape, AxisSet axes);

/* Fails with bad_value, at `location`: an integer sum does not fit `dtype`. */
bool fail_sum_overflow(Task *task, DType dtype, const Location *location);

/* The reducer for results that each take so many elements. */
static inline const Reducer *reducer_for_count(const Reducer *reducer, size_t count) {
    return count > MAX_ELEMENTS && reducer->vast ? reducer->vast : reducer;
}

static inline const Reducer *reducer_after(const Reducer *reducer, size_t retries) {
    while (retries-- > 0)
        reducer = reducer->retry;
    return reducer;
}
