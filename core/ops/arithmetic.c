/* Elementwise arithmetic and rounding. */
#include "core/kernels/elementwise/arithmetic.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/common/text_order.h"
#include "core/kernels/elementwise/complex.h"
#include "core/kernels/elementwise/functions.h"
#include "core/ops/catalogue.h"
#include "core/ops/complex_numbers.h"
#include "core/ops/elementwise.h"
#include "core/runtime/pool.h"

enum { X, Y, Z };

/* Nanoseconds an element. The remainder of a huge float quotient takes many steps. */
enum { DIVISION_COST = 4, POWER_COST = 20, SLOW_REMAINDER_COST = 1000 };

static BlockKernel *kernel_for(DType dtype, int arithmetic) {
    return dtype_in(dtype, DTYPES_COMPLEX) ? complex_kernels()->of[dtype]->arithmetic[arithmetic]
                                           : arithmetic_kernels()->of[dtype][arithmetic];
}

static BlockPlan arithmetic(const Call *call) {
    return (BlockPlan){kernel_for(call->dtype, call->op->variant), 1};
}

static BlockPlan on_floats(const Call *call, BlockPlan block) {
    return dtype_in(call->dtype, DTYPES_FLOAT) ? block : (BlockPlan){0};
}

static Text later(Text a, Text b) {
    return text_compare(a, b) > 0 ? a : b;
}

static Text earlier(Text a, Text b) {
    return text_compare(a, b) < 0 ? a : b;
}

BINARY_KERNEL(maximum_text, Text, Text, later(x, y))
BINARY_KERNEL(minimum_text, Text, Text, earlier(x, y))
TERNARY_KERNEL(clip_text, Text, Text, later(earlier(x, z), y))

/* For the ops that choose one of their operands, and so take every dtype that has an order. */
static BlockPlan choice(const Call *call) {
    DType dtype = call->dtype == DTYPE_BOOL ? DTYPE_UINT8 : call->dtype;
    return (BlockPlan){kernel_for(dtype, call->op->variant), 1};
}

static bool run_choice(Call *call) {
    static BlockKernel *const text_kernels[ARITHMETIC_COUNT] = {
        [ARITHMETIC_MAXIMUM] = maximum_text,
        [ARITHMETIC_MINIMUM] = minimum_text,
        [ARITHMETIC_CLIP] = clip_text,
    };
    if (call->dtype != DTYPE_STRING)
        return run_block(call);
    return run_elementwise(
        call, (BlockPlan){text_kernels[call->op->variant], cost_of_comparing_texts(call)});
}

static BlockPlan rounding(const Call *call) {
    return on_floats(call, arithmetic(call));
}

/* An integer is whole already. */
static bool run_rounding(Call *call) {
    if (dtype_in(call->dtype, DTYPES_FLOAT))
        return run_block(call);
    tensor_view(call->outputs, call_tensor(call, 0), 0);
    return true;
}

static bool is_zero(double value) {
    return value == 0;
}

static bool is_negative(double value) {
    return value < 0;
}

/* Explains why a kernel refused y, unless the task has failed for another reason. */
static bool fail_on_y(Call *call, bool (*is_wrong)(double), const char *rule) {
    const Tensor *y = call_tensor(call, Y);
    size_t at = 0;
    while ((at % PIECE_ELEMENTS != 0 || task_continues(call->task)) &&
           !is_wrong(tensor_real(y, at)))
        at++;
    Label where = {""};
    if (y->shape.rank > 0)
        label_append(&where, " at position %s", position_label(&y->shape, at).text);
    return call_fail(call, Y, ERROR_BAD_VALUE,
                     "y is %.0f%s, and %s: give a float \"dtype\", such as float64, to allow it",
                     tensor_real(y, at), where.text, rule);
}

static BlockPlan division(const Call *call) {
    return (BlockPlan){kernel_for(call->dtype, call->op->variant), DIVISION_COST};
}

static BlockPlan float_division(const Call *call) {
    return on_floats(call, division(call));
}

static bool run_division(Call *call) {
    return run_elementwise(call, division(call)) ||
           fail_on_y(call, is_zero, "an integer cannot be divided by zero");
}

static size_t cost_of_remainder(const Call *call) {
    bool is_float = dtype_in(call->dtype, DTYPES_FLOAT);
    return tensor_count(call->outputs) * (is_float ? SLOW_REMAINDER_COST : DIVISION_COST);
}

static BlockPlan power(const Call *call) {
    const Tensor *y = call_tensor(call, Y);
    if (dtype_in(call->dtype, DTYPES_COMPLEX))
        return (BlockPlan){complex_function(call->dtype, FUNCTION_POW), COMPLEX_FUNCTION_COST};
    if (!shape_is_known(&y->shape)) /* so it may be a lone 2, which a chain would not see */
        return (BlockPlan){0};
    if (y->data && tensor_count(y) == 1 && tensor_real(y, 0) == 2)
        return (BlockPlan){kernel_for(call->dtype, ARITHMETIC_SQUARE), 1};
    if (dtype_in(call->dtype, DTYPES_FLOAT))
        return (BlockPlan){function_kernels()->of[call->dtype][FUNCTION_POW], POWER_COST};
    return (BlockPlan){0};
}

static bool run_power(Call *call) {
    if (power(call).kernel)
        return run_block(call);
    return run_elementwise(call,
                           (BlockPlan){kernel_for(call->dtype, ARITHMETIC_POW), POWER_COST}) ||
           fail_on_y(call, is_negative, "an integer cannot be raised to a negative power");
}

static size_t cost_of_power(const Call *call) {
    return tensor_count(call->outputs) * POWER_COST;
}

#define ARITHMETIC(op_name, kernel, plan, runner)                                                  \
    .name = (op_name), .variant = (kernel), .block = (plan), .run = (runner),                      \
    .dtypes = DTYPES_NUMBER
#define ALSO_COMPLEX(op_name, kernel, plan, runner)                                                \
    .name = (op_name), .variant = (kernel), .block = (plan), .run = (runner),                      \
    .dtypes = DTYPES_NUMBER | DTYPES_COMPLEX
#define ON_FLOATS(op_name, kernel, plan)                                                           \
    .name = (op_name), .variant = (kernel), .block = (plan), .run = run_block,                     \
    .dtypes = DTYPES_FLOAT, .promotes = true
#define CHOICE(op_name, kernel)                                                                    \
    .name = (op_name), .variant = (kernel), .block = choice, .run = run_choice,                    \
    .dtypes = DTYPES_ORDERED

static const Op ops[] = {
    {
        ALSO_COMPLEX("add", ARITHMETIC_ADD, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "x + y. Integers wrap.",
        .example = JSON({"x" : [ [ 1, 2 ], [ 3, 4 ] ], "y" : [ 10, 20 ]}),
    },
    {
        ALSO_COMPLEX("subtract", ARITHMETIC_SUBTRACT, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "x - y. Integers wrap.",
        .example = JSON({"x" : [ [ 1, 2 ], [ 3, 4 ] ], "y" : [ [1], [3] ]}),
    },
    {
        ALSO_COMPLEX("multiply", ARITHMETIC_MULTIPLY, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "x times y. Integers wrap.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2.5}),
    },
    {
        .name = "divide",
        .variant = ARITHMETIC_DIVIDE,
        .block = arithmetic,
        .run = run_block,
        .dtypes = DTYPES_FLOAT | DTYPES_COMPLEX,
        .promotes = true,
        TWO_OPERANDS,
        .summary = "x / y. Dividing by zero gives an infinity or NaN.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        ARITHMETIC("floordiv", ARITHMETIC_FLOORDIV, float_division, run_division),
        TWO_OPERANDS,
        .summary = "x / y, rounded down. An integer divided by zero is an error.",
        .example = JSON({"x" : [ 7, -7 ], "y" : 2, "dtype" : "int32"}),
    },
    {
        ON_FLOATS("exact_floordiv", ARITHMETIC_EXACT_FLOORDIV, division),
        TWO_OPERANDS,
        .cost = cost_of_remainder,
        .summary = "How often y goes into x, as Python's // of floats. It agrees with `floormod`, "
                   "where `floordiv` rounds x / y first.",
        .example = JSON({"x" : [ 1, -7 ], "y" : [ 0.1, 2 ]}),
    },
    {
        ARITHMETIC("floormod", ARITHMETIC_FLOORMOD, float_division, run_division),
        TWO_OPERANDS,
        .cost = cost_of_remainder,
        .summary = "The remainder of x / y, with the sign of y. An integer y of zero is an error.",
        .example = JSON({"x" : [ 7, -7 ], "y" : 3}),
    },
    {
        ARITHMETIC("truncatemod", ARITHMETIC_TRUNCATEMOD, float_division, run_division),
        TWO_OPERANDS,
        .cost = cost_of_remainder,
        .summary = "The remainder of x / y, with the sign of x. An integer y of zero is an error.",
        .example = JSON({"x" : [ 7, -7 ], "y" : 3}),
    },
    {
        ALSO_COMPLEX("pow", ARITHMETIC_POW, power, run_power),
        TWO_OPERANDS,
        .cost = cost_of_power,
        .summary = "x to the power y. Integers wrap, and a negative integer y is an error.",
        .example = JSON({"x" : [ 2, 9 ], "y" : [ 10, 0.5 ]}),
    },
    {
        CHOICE("maximum", ARITHMETIC_MAXIMUM),
        TWO_OPERANDS,
        .summary = "The larger of x and y, or NaN if either is.",
        .example = JSON({"x" : [ 1, 5, 3 ], "y" : [ 4, 2, 3 ]}),
    },
    {
        CHOICE("minimum", ARITHMETIC_MINIMUM),
        TWO_OPERANDS,
        .summary = "The smaller of x and y, or NaN if either is.",
        .example = JSON({"x" : [ 1, 5, 3 ], "y" : [ 4, 2, 3 ]}),
    },
    {
        ARITHMETIC("fmax", ARITHMETIC_FMAX, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "The larger of x and y, and NaN only if both are.",
        .example = JSON({"x" : [ 1, 5, "NaN" ], "y" : [ 4, 2, 3 ]}),
    },
    {
        ARITHMETIC("fmin", ARITHMETIC_FMIN, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "The smaller of x and y, and NaN only if both are.",
        .example = JSON({"x" : [ 1, 5, "NaN" ], "y" : [ 4, 2, 3 ]}),
    },
    {
        ON_FLOATS("copysign", ARITHMETIC_COPYSIGN, arithmetic),
        TWO_OPERANDS,
        .summary = "The magnitude of x, with the sign of y.",
        .example = JSON({"x" : [ 1, -2, 3 ], "y" : [ -1, 1, -5 ]}),
    },
    {
        ARITHMETIC("squared_difference", ARITHMETIC_SQUARED_DIFFERENCE, arithmetic, run_block),
        TWO_OPERANDS,
        .summary = "The square of x - y. Integers wrap.",
        .example = JSON({"x" : [ 1, 2, 6 ], "y" : 3}),
    },
    {
        CHOICE("clip_by_value", ARITHMETIC_CLIP),
        .arguments = {{"t", ARG_VALUE, "The values to clip."},
                      {"clip_value_min", ARG_VALUE,
                       "The lower bound. It wins if the bounds cross."},
                      {"clip_value_max", ARG_VALUE, "The upper bound. All three broadcast."}},
        .infer = infer_elementwise,
        .summary = "Moves each value to the nearest point between two bounds, which broadcast. NaN "
                   "stays NaN.",
        .example = JSON({"t" : [ -5, 0.5, 7 ], "clip_value_min" : 0, "clip_value_max" : 1}),
    },
    {
        ALSO_COMPLEX("abs", ARITHMETIC_ABS, arithmetic, run_block),
        .arguments = {{"x", ARG_VALUE, "The operand."}},
        .infer = infer_real_result,
        .takes_unknown_rank = true,
        .summary = "The absolute value, which of a complex number is a float. The lowest signed "
                   "integer wraps to itself.",
        .example = JSON({"x" : [ -2.5, 0, 3 ]}),
    },
    {
        ALSO_COMPLEX("negative", ARITHMETIC_NEGATIVE, arithmetic, run_block),
        ONE_OPERAND,
        .summary = "-x. Integers wrap.",
        .example = JSON({"x" : [ -2.5, 3 ]}),
    },
    {
        ARITHMETIC("sign", ARITHMETIC_SIGN, arithmetic, run_block),
        ONE_OPERAND,
        .summary = "-1, 0 or 1, by the sign of x. NaN stays NaN.",
        .example = JSON({"x" : [ -2.5, 0, 3 ]}),
    },
    {
        ALSO_COMPLEX("square", ARITHMETIC_SQUARE, arithmetic, run_block),
        ONE_OPERAND,
        .summary = "x times x. Integers wrap.",
        .example = JSON({"x" : [ -2.5, 0, 3 ]}),
    },
    {
        ARITHMETIC("relu", ARITHMETIC_RELU, arithmetic, run_block),
        ONE_OPERAND,
        .summary = "The larger of x and 0. NaN stays NaN.",
        .example = JSON({"x" : [ -2.5, 0, 3 ]}),
    },
    {
        ARITHMETIC("floor", ARITHMETIC_FLOOR, rounding, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds down to a whole number, and keeps the dtype.",
        .example = JSON({"x" : [ -1.5, 0.2, 2.7 ]}),
    },
    {
        ARITHMETIC("ceil", ARITHMETIC_CEIL, rounding, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds up to a whole number, and keeps the dtype.",
        .example = JSON({"x" : [ -1.5, 0.2, 2.7 ]}),
    },
    {
        ARITHMETIC("trunc", ARITHMETIC_TRUNC, rounding, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds toward zero to a whole number, and keeps the dtype.",
        .example = JSON({"x" : [ -1.5, 0.2, 2.7 ]}),
    },
    {
        ARITHMETIC("round", ARITHMETIC_ROUND, rounding, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds to the nearest whole number, ties to even, and keeps the dtype.",
        .example = JSON({"x" : [ 0.5, 1.5, 2.5, 2.7 ]}),
    },
};

const Family arithmetic_family = {"Arithmetic", ops, COUNT_OF(ops)};
