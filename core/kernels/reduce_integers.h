/* sum, mean and prod of integers, for reduce_template.h. Sums are exact, and products wrap. */

#if BITS == 64
#define Total int128_t
#elif IS_SIGNED
#define Total int64_t
#else
#define Total uint64_t
#endif

#define FOLD(name) TYPED(sum_##name)
typedef Total FOLD(Accumulator);
static inline Total FOLD(empty)(void) {
    return 0;
}
static inline Total FOLD(step)(Total total, Value x) {
    return total + x;
}
static inline Total FOLD(join)(Total a, Total b) {
    return a + b;
}
#include "core/kernels/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    const Total *totals = accumulators;
    int misfits = 0;
    for (size_t i = 0; i < count; i++) {
        ((Stored *)results)[i] = (Stored)totals[i];
        misfits |= (Stored)totals[i] != totals[i];
    }
    return !misfits;
}

static bool FOLD(finish_mean)(void *results, const void *accumulators, size_t count, size_t taken) {
    Total divisor = (Total)max_size(taken, 1);
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = (Stored)(((const Total *)accumulators)[i] / divisor);
    return true;
}

static const Reducer TYPED(sum) = {&FOLD(fold), FOLD(finish), NULL};
static const Reducer TYPED(mean) = {&FOLD(fold), FOLD(finish_mean), NULL};
#undef FOLD
#undef Total

/* Unsigned and no narrower than int, so that wrapping is defined. */
#if BITS == 64
#define Product uint64_t
#else
#define Product uint32_t
#endif

#define FOLD(name) TYPED(prod_##name)
typedef Product FOLD(Accumulator);
static inline Product FOLD(empty)(void) {
    return 1;
}
static inline Product FOLD(step)(Product product, Value x) {
    return product * (Product)x;
}
static inline Product FOLD(join)(Product a, Product b) {
    return a * b;
}
#include "core/kernels/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = (Stored)((const Product *)accumulators)[i];
    return true;
}

static const Reducer TYPED(prod) = {&FOLD(fold), FOLD(finish), NULL};
#undef FOLD
#undef Product
