/* Elementwise functions of floats: roots, exponentials, trigonometry and activations. */
#include "core/kernels/elementwise/functions.h"
#include "core/ops/catalogue.h"
#include "core/ops/complex_numbers.h"
#include "core/ops/elementwise.h"

static BlockPlan function_block(const Call *call) {
    if (dtype_in(call->dtype, DTYPES_COMPLEX))
        return (BlockPlan){complex_function(call->dtype, call->op->variant), COMPLEX_FUNCTION_COST};
    return (BlockPlan){function_kernels()->of[call->dtype][call->op->variant], FUNCTION_COST};
}

static size_t cost_of_function(const Call *call) {
    return tensor_count(call->outputs) * FUNCTION_COST;
}

#define FUNCTION_OF(op_name, function, taken)                                                      \
    .name = (op_name), .variant = (function), .dtypes = (taken), .promotes = true,                 \
    .block = function_block, .run = run_block, .cost = cost_of_function
#define FUNCTION(op_name, function) FUNCTION_OF(op_name, function, DTYPES_FLOAT)
#define ALSO_COMPLEX(op_name, function)                                                            \
    FUNCTION_OF(op_name, function, DTYPES_FLOAT | DTYPES_COMPLEX)

static const Op ops[] = {
    {
        ALSO_COMPLEX("sqrt", FUNCTION_SQRT),
        ONE_OPERAND,
        .summary = "The square root, or NaN below 0.",
        .example = JSON({"x" : [ 1, 2, 9 ]}),
    },
    {
        FUNCTION("rsqrt", FUNCTION_RSQRT),
        ONE_OPERAND,
        .summary = "1 / sqrt(x).",
        .example = JSON({"x" : [ 1, 4, 16 ]}),
    },
    {
        FUNCTION("cbrt", FUNCTION_CBRT),
        ONE_OPERAND,
        .summary = "The cube root, which has the sign of x.",
        .example = JSON({"x" : [ -8, 2, 27 ]}),
    },
    {
        ALSO_COMPLEX("reciprocal", FUNCTION_RECIPROCAL),
        ONE_OPERAND,
        .summary = "1 / x.",
        .example = JSON({"x" : [ 1, 2, -4 ]}),
    },
    {
        ALSO_COMPLEX("exp", FUNCTION_EXP),
        ONE_OPERAND,
        .summary = "e to the power x.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("exp2", FUNCTION_EXP2),
        ONE_OPERAND,
        .summary = "2 to the power x.",
        .example = JSON({"x" : [ -1, 0.5, 10 ]}),
    },
    {
        FUNCTION("expm1", FUNCTION_EXPM1),
        ONE_OPERAND,
        .summary = "exp(x) - 1, accurate near 0.",
        .example = JSON({"x" : [ 1e-10, 0, 1 ]}),
    },
    {
        ALSO_COMPLEX("log", FUNCTION_LOG),
        ONE_OPERAND,
        .summary = "The natural logarithm: -Infinity at 0, and NaN below it.",
        .example = JSON({"x" : [ 0.5, 1, 10 ]}),
    },
    {
        FUNCTION("log2", FUNCTION_LOG2),
        ONE_OPERAND,
        .summary = "The logarithm to base 2.",
        .example = JSON({"x" : [ 0.5, 3, 1024 ]}),
    },
    {
        FUNCTION("log10", FUNCTION_LOG10),
        ONE_OPERAND,
        .summary = "The logarithm to base 10.",
        .example = JSON({"x" : [ 0.5, 1, 1000 ]}),
    },
    {
        FUNCTION("log1p", FUNCTION_LOG1P),
        ONE_OPERAND,
        .summary = "log(1 + x), accurate near 0.",
        .example = JSON({"x" : [ 1e-10, 0, 1 ]}),
    },
    {
        FUNCTION("sin", FUNCTION_SIN),
        ONE_OPERAND,
        .summary = "The sine of an angle in radians.",
        .example = JSON({"x" : [ 0, 0.5, 1 ]}),
    },
    {
        FUNCTION("cos", FUNCTION_COS),
        ONE_OPERAND,
        .summary = "The cosine of an angle in radians.",
        .example = JSON({"x" : [ 0, 0.5, 1 ]}),
    },
    {
        FUNCTION("tan", FUNCTION_TAN),
        ONE_OPERAND,
        .summary = "The tangent of an angle in radians.",
        .example = JSON({"x" : [ 0, 0.5, 1 ]}),
    },
    {
        FUNCTION("asin", FUNCTION_ASIN),
        ONE_OPERAND,
        .summary = "The inverse sine, in radians, or NaN outside -1 to 1.",
        .example = JSON({"x" : [ -1, 0, 0.5 ]}),
    },
    {
        FUNCTION("acos", FUNCTION_ACOS),
        ONE_OPERAND,
        .summary = "The inverse cosine, in radians, or NaN outside -1 to 1.",
        .example = JSON({"x" : [ -1, 0, 0.5 ]}),
    },
    {
        FUNCTION("atan", FUNCTION_ATAN),
        ONE_OPERAND,
        .summary = "The inverse tangent, in radians.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("atan2", FUNCTION_ATAN2),
        .arguments = {{"x", ARG_VALUE, "The point's horizontal coordinate."},
                      {"y", ARG_VALUE, "Its vertical coordinate. It and x broadcast together."}},
        .infer = infer_elementwise,
        .summary = "The angle of the point (x, y), in radians from -pi to pi.",
        .example = JSON({"y" : [ 1, 1 ], "x" : [ 1, -1 ]}),
    },
    {
        FUNCTION("sinh", FUNCTION_SINH),
        ONE_OPERAND,
        .summary = "The hyperbolic sine.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("cosh", FUNCTION_COSH),
        ONE_OPERAND,
        .summary = "The hyperbolic cosine.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("tanh", FUNCTION_TANH),
        ONE_OPERAND,
        .summary = "The hyperbolic tangent.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("asinh", FUNCTION_ASINH),
        ONE_OPERAND,
        .summary = "The inverse hyperbolic sine.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("acosh", FUNCTION_ACOSH),
        ONE_OPERAND,
        .summary = "The inverse hyperbolic cosine, or NaN below 1.",
        .example = JSON({"x" : [ 1, 2, 10 ]}),
    },
    {
        FUNCTION("atanh", FUNCTION_ATANH),
        ONE_OPERAND,
        .summary = "The inverse hyperbolic tangent, or NaN outside -1 to 1.",
        .example = JSON({"x" : [ -0.5, 0, 0.5 ]}),
    },
    {
        FUNCTION("erf", FUNCTION_ERF),
        ONE_OPERAND,
        .summary = "The Gauss error function.",
        .example = JSON({"x" : [ -1, 0, 1 ]}),
    },
    {
        FUNCTION("sigmoid", FUNCTION_SIGMOID),
        ONE_OPERAND,
        .summary = "The logistic function, 1 / (1 + exp(-x)).",
        .example = JSON({"x" : [ -2, 0, 2 ]}),
    },
    {
        FUNCTION("softplus", FUNCTION_SOFTPLUS),
        ONE_OPERAND,
        .summary = "log(1 + exp(x)), which does not overflow.",
        .example = JSON({"x" : [ -2, 0, 1000 ]}),
    },
    {
        FUNCTION("hypot", FUNCTION_HYPOT),
        TWO_OPERANDS,
        .summary = "sqrt(x * x + y * y), in which the squares do not overflow.",
        .example = JSON({"x" : [ 3, 5 ], "y" : [ 4, 12 ]}),
    },
    {
        FUNCTION("logaddexp", FUNCTION_LOGADDEXP),
        TWO_OPERANDS,
        .summary = "log(exp(x) + exp(y)), which does not overflow.",
        .example = JSON({"x" : [ 0, 1000 ], "y" : [ 0, 999 ]}),
    },
};

const Family functions_family = {"Functions", ops, COUNT_OF(ops)};
