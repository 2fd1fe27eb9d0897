/* Elementwise arithmetic that is exact, or rounded as IEEE 754 says. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/block.h"
#include "core/tensor/dtype.h"

typedef enum Arithmetic {
    ARITHMETIC_ADD,
    ARITHMETIC_SUBTRACT,
    ARITHMETIC_MULTIPLY,
    ARITHMETIC_DIVIDE,         /* floats only */
    ARITHMETIC_FLOORDIV,       /* false for an integer divisor of 0 */
    ARITHMETIC_FLOORMOD,       /* likewise */
    ARITHMETIC_TRUNCATEMOD,    /* likewise */
    ARITHMETIC_EXACT_FLOORDIV, /* floats only */
    ARITHMETIC_POW,            /* integers only; false for a negative exponent */
    ARITHMETIC_MAXIMUM,
    ARITHMETIC_MINIMUM,
    ARITHMETIC_FMAX,
    ARITHMETIC_FMIN,
    ARITHMETIC_SQUARED_DIFFERENCE,
    ARITHMETIC_CLIP,
    ARITHMETIC_ABS,
    ARITHMETIC_NEGATIVE,
    ARITHMETIC_SIGN,
    ARITHMETIC_SQUARE,
    ARITHMETIC_RELU,

    /* Floats only. */
    ARITHMETIC_FLOOR,
    ARITHMETIC_CEIL,
    ARITHMETIC_TRUNC,
    ARITHMETIC_ROUND,
    ARITHMETIC_COPYSIGN,

    /* Integers only. */
    ARITHMETIC_AND,
    ARITHMETIC_OR,
    ARITHMETIC_XOR,
    ARITHMETIC_INVERT,
    ARITHMETIC_LEFT_SHIFT,
    ARITHMETIC_RIGHT_SHIFT,
    ARITHMETIC_COUNT
} Arithmetic;

typedef struct ArithmeticKernels {
    BlockKernel *of[DTYPE_COUNT][ARITHMETIC_COUNT];
} ArithmeticKernels;

DECLARE_KERNELS(ArithmeticKernels, arithmetic_kernels)
