/* prod of floats, for reduce_template.h.
 *
 * One lane can overflow while another underflows, though the product is modest. The retry keeps
 * the exponent apart, where it cannot. */

#ifndef SCALED_PRODUCT
#define SCALED_PRODUCT
typedef struct ScaledProduct {
    double fraction;
    int64_t exponent;
} ScaledProduct;

__attribute__((noinline)) static ScaledProduct scaled_multiply(ScaledProduct a, ScaledProduct b) {
    int b_shift = 0, shift = 0;
    double fraction = frexp(a.fraction * frexp(b.fraction, &b_shift), &shift);
    return (ScaledProduct){fraction, a.exponent + b.exponent + b_shift + shift};
}

/* A subnormal has lost digits that later factors would hide. As 0 it calls for the retry. */
static inline double normal_or_zero(double product) {
    return fabs(product) < 0x1p-1022 ? 0 : product;
}
#endif

static inline double VARIANT(factor)(Value x) {
    return SKIP_NAN && isnan(x) ? 1.0 : (double)x;
}

#define FOLD(name) VARIANT(scaled_prod_##name)
typedef ScaledProduct FOLD(Accumulator);
static inline ScaledProduct FOLD(empty)(void) {
    return (ScaledProduct){1, 0};
}
static inline ScaledProduct FOLD(step)(ScaledProduct product, Value x) {
    return scaled_multiply(product, (ScaledProduct){VARIANT(factor)(x), 0});
}
static inline ScaledProduct FOLD(join)(ScaledProduct a, ScaledProduct b) {
    return scaled_multiply(a, b);
}
#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    const ScaledProduct *products = accumulators;
    for (size_t i = 0; i < count; i++)
        if (!isnormal((double)LOAD(((Stored *)results)[i])))
            ((Stored *)results)[i] =
                ROUND(canonical(scalbln(products[i].fraction, products[i].exponent)));
    return true;
}

static const Reducer VARIANT(scaled_prod) = {&FOLD(fold), FOLD(finish), NULL};
#undef FOLD

#define FOLD(name) VARIANT(prod_##name)
typedef double FOLD(Accumulator);
static inline double FOLD(empty)(void) {
    return 1;
}
static inline double FOLD(step)(double product, Value x) {
    return normal_or_zero(product * VARIANT(factor)(x));
}
static inline double FOLD(join)(double a, double b) {
    return normal_or_zero(a * b);
}
#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    const double *products = accumulators;
    int64_t out_of_range = 0;
    for (size_t i = 0; i < count; i++) {
        ((Stored *)results)[i] = ROUND(products[i]);
        out_of_range |= !isnormal(products[i]);
    }
    return !out_of_range;
}

static const Reducer VARIANT(prod) = {&FOLD(fold), FOLD(finish), &VARIANT(scaled_prod)};
#undef FOLD
