/* One dtype's arithmetic, for arithmetic.c. Halves use that of float32. */
#if !IS_FLOAT || BITS > 16

#define UNARY(name, expression) UNARY_KERNEL(TYPED(name), Value, Value, expression)
#define BINARY(name, expression) BINARY_KERNEL(TYPED(name), Value, Value, expression)

/* Signed integers borrow these from their unsigned twins, which wrap to the same bits. `1U *` stops
 * a narrow one being promoted to int, where it could overflow. */
#if IS_FLOAT || !IS_SIGNED
BINARY(add, x + y)
BINARY(subtract, x - y)
BINARY(multiply, (1U * x * y))
BINARY(squared_difference, 1U * (x - y) * (x - y))
UNARY(square, (1U * x * x))
UNARY(negative, -x)
#endif

/* A NaN on either side wins. */
static inline Value TYPED(larger)(Value x, Value y) {
    Value larger = x > y ? x : y;
    return IS_FLOAT && isnan((double)x) ? x : larger;
}

static inline Value TYPED(smaller)(Value x, Value y) {
    Value smaller = x < y ? x : y;
    return IS_FLOAT && isnan((double)x) ? x : smaller;
}

BINARY(maximum, TYPED(larger)(x, y))
BINARY(minimum, TYPED(smaller)(x, y))
UNARY(relu, TYPED(larger)(x, 0))

/* larger(smaller(x, high), low), with one test for NaN. */
static inline Value TYPED(clipped)(Value x, Value low, Value high) {
    Value below = x < high ? x : high, between = below > low ? below : low;
    return IS_FLOAT && isunordered((double)x, (double)high) ? x + high : between;
}

TERNARY_KERNEL(TYPED(clip), Value, Value, TYPED(clipped)(x, y, z))

#if IS_FLOAT
#include "core/kernels/elementwise/arithmetic_floats.h"
#else
#include "core/kernels/elementwise/arithmetic_integers.h"
#endif

#undef UNARY
#undef BINARY
#endif
