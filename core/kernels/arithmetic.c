#include "core/kernels/arithmetic.h"

#define TEMPLATE "core/kernels/arithmetic_template.h"
#include "core/kernels/each_number.h"

#define SIGNLESS(type)                                                                             \
    [ARITHMETIC_ADD] = add_##type, [ARITHMETIC_SUBTRACT] = subtract_##type,                        \
    [ARITHMETIC_MULTIPLY] = multiply_##type, [ARITHMETIC_SQUARE] = square_##type,                  \
    [ARITHMETIC_SQUARED_DIFFERENCE] = squared_difference_##type,                                   \
    [ARITHMETIC_NEGATIVE] = negative_##type
#define ORDERED(type)                                                                              \
    [ARITHMETIC_FLOORDIV] = floordiv_##type, [ARITHMETIC_FLOORMOD] = floormod_##type,              \
    [ARITHMETIC_MAXIMUM] = maximum_##type, [ARITHMETIC_MINIMUM] = minimum_##type,                  \
    [ARITHMETIC_CLIP] = clip_##type, [ARITHMETIC_ABS] = abs_##type,                                \
    [ARITHMETIC_SIGN] = sign_##type, [ARITHMETIC_RELU] = relu_##type
#define INTEGER(type, twin) SIGNLESS(twin), ORDERED(type), [ARITHMETIC_POW] = pow_##type
#define FLOAT(type)                                                                                \
    SIGNLESS(type),                                                                                \
        ORDERED(type), [ARITHMETIC_DIVIDE] = divide_##type, [ARITHMETIC_FLOOR] = floor_##type,     \
                       [ARITHMETIC_CEIL] = ceil_##type, [ARITHMETIC_ROUND] = rint_##type

const ArithmeticKernels THIS_ISA(arithmetic_kernels) = {{
    ROWS_OF_NUMBERS(INTEGER, FLOAT),
}};
