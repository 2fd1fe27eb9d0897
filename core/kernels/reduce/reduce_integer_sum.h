/* The reducers SUM(sum), SUM(mean) and SUM(wrapping_sum), for reduce_integers.h. It has defined all
 * that a fold of Totals needs, and FOLD(whole), which gives one's value as a Whole. */
#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *totals, size_t count, size_t taken) {
    (void)taken;
    int misfits = 0;
    for (size_t i = 0; i < count; i++) {
        Whole sum = FOLD(whole)(((const Total *)totals)[i]);
        ((Stored *)results)[i] = (Stored)sum;
        misfits |= (Stored)sum != sum;
    }
    return !misfits;
}

static bool FOLD(finish_mean)(void *results, const void *totals, size_t count, size_t taken) {
    Whole divisor = (Whole)max_size(taken, 1);
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = (Stored)(FOLD(whole)(((const Total *)totals)[i]) / divisor);
    return true;
}

static bool FOLD(finish_wrapping)(void *results, const void *totals, size_t count, size_t taken) {
    (void)taken;
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)results)[i] = (uint64_t)FOLD(whole)(((const Total *)totals)[i]);
    return true;
}

static const Reducer SUM(wrapping_sum) = {&FOLD(fold), FOLD(finish_wrapping),
                                          .vast = VAST(wrapping_sum)};
static const Reducer SUM(sum) = {&FOLD(fold), FOLD(finish), .vast = VAST(sum)};
static const Reducer SUM(mean) = {&FOLD(fold), FOLD(finish_mean), .vast = VAST(mean)};
#undef SUM
#undef VAST
#undef FOLD
#undef Total
#undef Whole
