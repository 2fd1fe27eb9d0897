/* One dtype's scanners, for scan.c. */

#define EXTREME min
#define BEATS <
#define IDENTITY HIGHEST
#include "core/kernels/reduce/scan_extreme.h"

#define EXTREME max
#define BEATS >
#define IDENTITY LOWEST
#include "core/kernels/reduce/scan_extreme.h"

/* Signed integers wrap as unsigned ones do, and use their sums and products. */
#if IS_FLOAT || !IS_SIGNED

#if IS_FLOAT
#define Plain double
#define RESULT(carry) ROUND(canonical(carry))
#else
#define Plain Stored
#define RESULT(carry) (carry)
#endif

#define FOLD(name) TYPED(sum_##name)
#if IS_FLOAT && BITS == 64
typedef Compensated FOLD(Accumulator);
static inline Compensated FOLD(step)(Compensated sum, Value x) {
    return compensated_add(sum, x);
}
static inline Compensated FOLD(join)(Compensated a, Compensated b) {
    return compensated_join(a, b);
}
static inline double FOLD(value)(Compensated sum) {
    return compensated_value(sum);
}
#else
typedef Plain FOLD(Accumulator);
static inline Plain FOLD(step)(Plain sum, Value x) {
    return (Plain)(sum + (Plain)x);
}
static inline Plain FOLD(join)(Plain a, Plain b) {
    return (Plain)(a + b);
}
static inline Plain FOLD(value)(Plain sum) {
    return sum;
}
#endif
static inline FOLD(Accumulator) FOLD(empty)(void) {
    return (FOLD(Accumulator)){0};
}
#include "core/kernels/common/fold_template.h"
#include "core/kernels/reduce/scan_loops.h"

static bool FOLD(are_finite)(const void *carries, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite((double)FOLD(value)(((const FOLD(Accumulator) *)carries)[i])))
            return false;
    return true;
}

static const Scanner FOLD(scanner) = {sizeof(FOLD(Accumulator)), FOLD(start), FOLD(scan),
                                      &FOLD(fold), FOLD(are_finite)};
#undef FOLD

#define FOLD(name) TYPED(product_##name)
typedef Plain FOLD(Accumulator);
static inline Plain FOLD(step)(Plain product, Value x) {
    return (Plain)(1U * product * (Plain)x); /* 1U keeps narrow integers from becoming signed */
}
static inline Plain FOLD(value)(Plain product) {
    return product;
}
static void FOLD(start)(void *carries, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Plain *)carries)[i] = 1;
}
#include "core/kernels/reduce/scan_loops.h"

static const Scanner FOLD(scanner) = {sizeof(Plain), FOLD(start), FOLD(scan), NULL, NULL};
#undef FOLD

#undef Plain
#undef RESULT
#endif
