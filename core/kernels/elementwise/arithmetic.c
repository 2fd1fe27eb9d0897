#include "core/kernels/elementwise/arithmetic.h"

#include "core/kernels/elementwise/arithmetic_times.h"

#include <math.h>

/* As fmod, where x is the larger or either is not finite. The C library's may take a step for each
 * bit between their exponents, which comes to microseconds. This takes one for each 64. */
static double huge_remainder(double x, double y) {
    if (!isfinite(x) || !isfinite(y) || y == 0)
        return fmod(x, y);
    int x_exponent, y_exponent;
    uint64_t rest = (uint64_t)(frexp(fabs(x), &x_exponent) * 0x1p53);
    uint64_t divisor = (uint64_t)(frexp(fabs(y), &y_exponent) * 0x1p53);
    for (int left = x_exponent - y_exponent; left > 0; left -= 64)
        rest = (uint64_t)(((uint128_t)rest << (left < 64 ? left : 64)) % divisor);
    return copysign(ldexp((double)rest, y_exponent - 53), x);
}

/* DoubleBitsN holds the product of two integers of N bits. */
typedef uint16_t DoubleBits8;
typedef uint32_t DoubleBits16;
typedef uint64_t DoubleBits32;
typedef uint128_t DoubleBits64;

#define TEMPLATE "core/kernels/elementwise/arithmetic_template.h"
#include "core/kernels/common/each_number.h"

#define SIGNLESS(type)                                                                             \
    [ARITHMETIC_ADD] = add_##type, [ARITHMETIC_SUBTRACT] = subtract_##type,                        \
    [ARITHMETIC_MULTIPLY] = multiply_##type, [ARITHMETIC_SQUARE] = square_##type,                  \
    [ARITHMETIC_SQUARED_DIFFERENCE] = squared_difference_##type,                                   \
    [ARITHMETIC_NEGATIVE] = negative_##type
#define ORDERED(type)                                                                              \
    [ARITHMETIC_FLOORDIV] = floordiv_##type, [ARITHMETIC_FLOORMOD] = floormod_##type,              \
    [ARITHMETIC_TRUNCATEMOD] = truncatemod_##type, [ARITHMETIC_MAXIMUM] = maximum_##type,          \
    [ARITHMETIC_MINIMUM] = minimum_##type, [ARITHMETIC_CLIP] = clip_##type,                        \
    [ARITHMETIC_ABS] = abs_##type, [ARITHMETIC_SIGN] = sign_##type,                                \
    [ARITHMETIC_RELU] = relu_##type
#define BITWISE(type)                                                                              \
    [ARITHMETIC_AND] = and_##type, [ARITHMETIC_OR] = or_##type, [ARITHMETIC_XOR] = xor_##type,     \
    [ARITHMETIC_INVERT] = invert_##type, [ARITHMETIC_LEFT_SHIFT] = left_shift_##type
#define OF_INTEGERS(type)                                                                          \
    [ARITHMETIC_POW] = pow_##type, [ARITHMETIC_RIGHT_SHIFT] = right_shift_##type,                  \
    [ARITHMETIC_FMAX] = maximum_##type, [ARITHMETIC_FMIN] = minimum_##type
#define OF_FLOATS(type)                                                                            \
    [ARITHMETIC_DIVIDE] = divide_##type, [ARITHMETIC_EXACT_FLOORDIV] = exact_floordiv_##type,      \
    [ARITHMETIC_FMAX] = fmax_##type, [ARITHMETIC_FMIN] = fmin_##type,                              \
    [ARITHMETIC_FLOOR] = floor_##type, [ARITHMETIC_CEIL] = ceil_##type,                            \
    [ARITHMETIC_TRUNC] = trunc_##type, [ARITHMETIC_ROUND] = rint_##type,                           \
    [ARITHMETIC_COPYSIGN] = copysign_##type
#define INTEGER(type, twin) SIGNLESS(twin), BITWISE(twin), ORDERED(type), OF_INTEGERS(type)
#define FLOAT(type) SIGNLESS(type), ORDERED(type), OF_FLOATS(type)
#define TIME(type, dtype, ...)                                                                     \
    [dtype] = {[ARITHMETIC_ADD] = add_time,                                                        \
               [ARITHMETIC_SUBTRACT] = subtract_time,                                              \
               [ARITHMETIC_MAXIMUM] = maximum_time,                                                \
               [ARITHMETIC_MINIMUM] = minimum_int64,                                               \
               [ARITHMETIC_CLIP] = clip_time},

const ArithmeticKernels THIS_ISA(arithmetic_kernels) = {{ROWS_OF_NUMBERS EACH_TIME(TIME)}};
