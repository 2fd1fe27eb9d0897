/* The reducers SUM(sum) and SUM(mean), for reduce_float_sums.h. A double is wide enough for the
 * narrower floats, and float64 is compensated. */

#define FOLD(name) SUM(sum_##name)
#define Total FOLD(Accumulator)

typedef struct {
    double sum;
#if BITS == 64
    double error;
#endif
#if SKIP_NAN
    double count;
#endif
} Total;

static inline Total FOLD(empty)(void) {
    return (Total){0};
}

static inline Total FOLD(step)(Total total, Value value) {
    double x = (double)value * SCALE;
#if SKIP_NAN
    total.count += isnan(x) ? 0.0 : 1.0;
    x = isnan(x) ? 0.0 : x;
#endif
#if BITS == 64
    Compensated next = compensated_add((Compensated){total.sum, total.error}, x);
    total.sum = next.sum;
    total.error = next.error;
#else
    total.sum += x;
#endif
    return total;
}

static inline Total FOLD(join)(Total a, Total b) {
#if SKIP_NAN
    a.count += b.count;
#endif
#if BITS == 64
    Compensated both = compensated_add((Compensated){a.sum, a.error + b.error}, b.sum);
    a.sum = both.sum;
    a.error = both.error;
#else
    a.sum += b.sum;
#endif
    return a;
}

#if BITS > 16 && !SKIP_NAN && !IS_RETRY
#define FOLD_UNROLLS_SHORT_RUNS
#endif
#if BITS == 64 || (BITS == 32 && SKIP_NAN)
#define FOLD_SPLITS_LANES
#endif
#include "core/kernels/common/fold_template.h"

static inline double FOLD(result)(Total total, bool mean, double taken) {
#if SKIP_NAN
    taken = total.count;
#endif
#if BITS == 64
    Compensated exact = {total.sum, total.error};
    return (mean ? compensated_divide(exact, taken) : compensated_value(exact)) / SCALE;
#else
    return mean ? total.sum / taken : total.sum;
#endif
}

static ALWAYS_INLINE bool FOLD(finish)(Stored *restrict results, const Total *restrict totals,
                                       size_t count, size_t taken, bool mean) {
    int64_t overflowed = 0; /* or met an infinity or a NaN, which the retry will meet again */
    for (size_t i = 0; i < count; i++) {
        double result = canonical(FOLD(result)(totals[i], mean, (double)taken));
        if (!IS_RETRY || !isfinite(LOAD(results[i])))
            results[i] = ROUND(result);
        overflowed |= !isfinite(result);
    }
    return BITS < 64 || IS_RETRY || !overflowed;
}

static bool FOLD(finish_sum)(void *results, const void *totals, size_t count, size_t taken) {
    return FOLD(finish)(results, totals, count, taken, false);
}

static bool FOLD(finish_mean)(void *results, const void *totals, size_t count, size_t taken) {
    return FOLD(finish)(results, totals, count, taken, true);
}

static const Reducer SUM(sum) = {&FOLD(fold), FOLD(finish_sum), RETRY(sum)};
static const Reducer SUM(mean) = {&FOLD(fold), FOLD(finish_mean), RETRY(mean)};

#undef FOLD
#undef Total
#undef SUM
#undef SCALE
#undef IS_RETRY
#undef RETRY
