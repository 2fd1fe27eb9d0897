/* sum, mean and prod of integers, for reduce_template.h. Sums are exact, and products wrap. */

#if BITS >= 32
/* These are slow, but no number of elements overflows them. */
#define FOLD(name) TYPED(vast_sum_##name)
#define SUM(name) TYPED(vast_##name)
#define VAST(name) NULL
#define Total FOLD(Accumulator)
#define Whole Total
typedef int128_t Total;
static inline Total FOLD(empty)(void) {
    return 0;
}
static inline Total FOLD(join)(Total a, Total b) {
    return a + b;
}
static inline Total FOLD(step)(Total total, Value x) {
    return total + x;
}
static inline Whole FOLD(whole)(Total total) {
    return total;
}
#include "core/kernels/reduce/reduce_integer_sum.h"
#define VAST(name) &TYPED(vast_##name)
#else
#define VAST(name) NULL
#endif

#define FOLD(name) TYPED(sum_##name)
#define SUM(name) TYPED(name)
#define Total FOLD(Accumulator)

#if BITS == 64
/* The halves of the elements are summed apart, and MAX_ELEMENTS of them cannot overflow. A carry
 * between them would not vectorise. */
#define Whole int128_t
#define FOLD_SPLITS_LANES
typedef struct {
    uint64_t low;
    Value high;
} Total;
static inline Total FOLD(join)(Total a, Total b) {
    return (Total){a.low + b.low, a.high + b.high};
}
static inline Total FOLD(step)(Total total, Value x) {
    return FOLD(join)(total, (Total){(uint64_t)x & UINT32_MAX, x >> 32});
}
static inline Whole FOLD(whole)(Total total) {
    return total.high * ((Whole)1 << 32) + total.low;
}
#else
#define Whole Total
#if IS_SIGNED
typedef int64_t Total;
#else
typedef uint64_t Total;
#endif
static inline Total FOLD(join)(Total a, Total b) {
    return a + b;
}
static inline Total FOLD(step)(Total total, Value x) {
    return total + x;
}
static inline Whole FOLD(whole)(Total total) {
    return total;
}
#endif

#if BITS <= 16 /* four are added while they are narrow, and widened once */
#define FOLD_STEPS_BY_FOUR
static inline Total FOLD(step_four)(Total total, Value a, Value b, Value c, Value d) {
    return total + (Total)(a + b + c + d);
}
#endif

static inline Total FOLD(empty)(void) {
    return (Total){0};
}
#include "core/kernels/reduce/reduce_integer_sum.h"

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
#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = (Stored)((const Product *)accumulators)[i];
    return true;
}

static const Reducer TYPED(prod) = {&FOLD(fold), FOLD(finish), NULL};
#undef FOLD
#undef Product
