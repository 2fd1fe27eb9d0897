/* One float dtype's folds, for root_sums.c. */
#if IS_FLOAT

#define FOLD(name) TYPED(root_sum_##name)
typedef RootSum FOLD(Accumulator);

static inline RootSum FOLD(empty)(void) {
    return (RootSum){{0, 0}, 0};
}

static inline RootSum FOLD(step)(RootSum total, Value x) {
    return (RootSum){compensated_add(total.sum, isnan(x) ? 0.0 : (double)x),
                     total.count + (isnan(x) ? 0.0 : 1.0)};
}

static inline RootSum FOLD(join)(RootSum a, RootSum b) {
    return (RootSum){compensated_join(a.sum, b.sum), a.count + b.count};
}

#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *totals, size_t count, size_t taken) {
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = ROUND(root_sum_value(((const RootSum *)totals)[i], taken));
    return true;
}

static bool FOLD(finish_skipping)(void *results, const void *totals, size_t count, size_t taken) {
    (void)taken;
    return FOLD(finish)(results, totals, count, 0);
}

#undef FOLD
#endif

/* A double is wide enough for these, and only leaving out NaNs takes a count. */
#if IS_FLOAT && BITS < 64

#define FOLD(name) TYPED(squares_##name)
#define TERM(x) ((x) * (x))
#include "core/kernels/reduce/root_sums_plain.h"

#define FOLD(name) TYPED(plain_##name)
#define TERM(x) (x)
#include "core/kernels/reduce/root_sums_plain.h"

static bool TYPED(plain_finish)(void *results, const void *totals, size_t count, size_t taken) {
    for (size_t i = 0; i < count; i++) {
        double result = ((const double *)totals)[i] / sqrt((double)taken);
        ((Stored *)results)[i] = ROUND(canonical(result));
    }
    return true;
}

#endif
