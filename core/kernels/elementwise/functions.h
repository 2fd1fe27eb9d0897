/* Roots, transcendental functions and their kin, on floats. Each is within 4 ulp. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/block.h"
#include "core/tensor/dtype.h"

typedef enum Function {
    FUNCTION_SQRT,
    FUNCTION_RSQRT,
    FUNCTION_RECIPROCAL,
    FUNCTION_CBRT,
    FUNCTION_EXP,
    FUNCTION_EXP2,
    FUNCTION_EXPM1,
    FUNCTION_LOG,
    FUNCTION_LOG2,
    FUNCTION_LOG10,
    FUNCTION_LOG1P,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_TAN,
    FUNCTION_ASIN,
    FUNCTION_ACOS,
    FUNCTION_ATAN,
    FUNCTION_SINH,
    FUNCTION_COSH,
    FUNCTION_TANH,
    FUNCTION_ASINH,
    FUNCTION_ACOSH,
    FUNCTION_ATANH,
    FUNCTION_ERF,
    FUNCTION_SIGMOID,
    FUNCTION_SOFTPLUS,
    FUNCTION_ATAN2,
    FUNCTION_POW,
    FUNCTION_HYPOT,
    FUNCTION_LOGADDEXP,

    /* Steps of the normalising ops. */
    FUNCTION_EXP_OF_DIFFERENCE, /* exp(x - y), where x <= y */
    FUNCTION_SUBTRACT_TWICE,    /* (x - y) - z */
    FUNCTION_DIVIDE_BY_NORM,    /* x / max(y, z), where y and z are always float64 */
    FUNCTION_COUNT
} Function;

enum { FUNCTION_COST = 10 }; /* nanoseconds an element, roughly */

typedef struct FunctionKernels {
    BlockKernel *const *of[DTYPE_COUNT]; /* then by Function */
} FunctionKernels;

DECLARE_KERNELS(FunctionKernels, function_kernels)
