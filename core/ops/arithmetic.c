#include "core/ops/arithmetic.h"

#include "core/drivers/elementwise.h"
#include "core/kernels/arithmetic.h"
#include "core/ops/catalogue.h"

static BlockKernel *kernel_for(DType dtype, int arithmetic) {
    return arithmetic_kernels()->of[dtype][arithmetic];
}

bool tensor_add(Task *task, Tensor *output, const Tensor *x, const Tensor *y) {
    return map_elements(task, &(Mapping){kernel_for(x->dtype, ARITHMETIC_ADD), 1, {x, y}, output});
}

bool tensor_subtract(Task *task, Tensor *output, const Tensor *x, const Tensor *y) {
    return map_elements(task,
                        &(Mapping){kernel_for(x->dtype, ARITHMETIC_SUBTRACT), 1, {x, y}, output});
}

static bool run_arithmetic(Call *call) {
    return run_elementwise(call, kernel_for(call->dtype, call->op->variant), 1);
}

/* An integer is whole already. */
static bool run_rounding(Call *call) {
    if (dtype_in(call->dtype, DTYPES_FLOAT))
        return run_arithmetic(call);
    tensor_view(call->outputs, call_tensor(call, 0), 0);
    return true;
}

#define ARITHMETIC(op_name, arithmetic, runner)                                                    \
    .name = (op_name), .variant = (arithmetic), .run = (runner), .dtypes = DTYPES_NUMBER

static const Op ops[] = {
    {
        ARITHMETIC("add", ARITHMETIC_ADD, run_arithmetic),
        TWO_OPERANDS,
        .summary = "x + y. Integers wrap.",
        .example = JSON({"x": [[1, 2], [3, 4]], "y": [10, 20]}),
    },
    {
        ARITHMETIC("subtract", ARITHMETIC_SUBTRACT, run_arithmetic),
        TWO_OPERANDS,
        .summary = "x - y. Integers wrap.",
        .example = JSON({"x": [[1, 2], [3, 4]], "y": [[1], [3]]}),
    },
    {
        ARITHMETIC("multiply", ARITHMETIC_MULTIPLY, run_arithmetic),
        TWO_OPERANDS,
        .summary = "x times y. Integers wrap.",
        .example = JSON({"x": [1, 2, 3], "y": 2.5}),
    },
    {
        .name = "divide",
        .variant = ARITHMETIC_DIVIDE,
        .run = run_arithmetic,
        .dtypes = DTYPES_FLOAT,
        .promotes = true,
        TWO_OPERANDS,
        .summary = "x / y. Dividing by zero gives an infinity or NaN.",
        .example = JSON({"x": [1, 2, 3], "y": 2}),
    },
    {
        ARITHMETIC("maximum", ARITHMETIC_MAXIMUM, run_arithmetic),
        TWO_OPERANDS,
        .summary = "The larger of x and y, or NaN if either is.",
        .example = JSON({"x": [1, 5, 3], "y": [4, 2, 3]}),
    },
    {
        ARITHMETIC("minimum", ARITHMETIC_MINIMUM, run_arithmetic),
        TWO_OPERANDS,
        .summary = "The smaller of x and y, or NaN if either is.",
        .example = JSON({"x": [1, 5, 3], "y": [4, 2, 3]}),
    },
    {
        ARITHMETIC("squared_difference", ARITHMETIC_SQUARED_DIFFERENCE, run_arithmetic),
        TWO_OPERANDS,
        .summary = "The square of x - y. Integers wrap.",
        .example = JSON({"x": [1, 2, 6], "y": 3}),
    },
    {
        ARITHMETIC("clip_by_value", ARITHMETIC_CLIP, run_arithmetic),
        .arguments = {{"t", ARG_VALUE, "The values to clip."},
                      {"clip_value_min", ARG_VALUE, "The lower bound. It wins if the bounds cross."},
                      {"clip_value_max", ARG_VALUE, "The upper bound. All three broadcast."}},
        .infer = infer_elementwise,
        .summary = "Moves each value to the nearest point between two bounds. NaN stays NaN.",
        .example = JSON({"t": [-5, 0.5, 7], "clip_value_min": 0, "clip_value_max": 1}),
    },
    {
        ARITHMETIC("abs", ARITHMETIC_ABS, run_arithmetic),
        ONE_OPERAND,
        .summary = "The absolute value. The lowest signed integer wraps to itself.",
        .example = JSON({"x": [-2.5, 0, 3]}),
    },
    {
        ARITHMETIC("negative", ARITHMETIC_NEGATIVE, run_arithmetic),
        ONE_OPERAND,
        .summary = "-x. Integers wrap.",
        .example = JSON({"x": [-2.5, 3]}),
    },
    {
        ARITHMETIC("sign", ARITHMETIC_SIGN, run_arithmetic),
        ONE_OPERAND,
        .summary = "-1, 0 or 1, by the sign of x. NaN stays NaN.",
        .example = JSON({"x": [-2.5, 0, 3]}),
    },
    {
        ARITHMETIC("square", ARITHMETIC_SQUARE, run_arithmetic),
        ONE_OPERAND,
        .summary = "x times x. Integers wrap.",
        .example = JSON({"x": [-2.5, 0, 3]}),
    },
    {
        ARITHMETIC("relu", ARITHMETIC_RELU, run_arithmetic),
        ONE_OPERAND,
        .summary = "The larger of x and 0. NaN stays NaN.",
        .example = JSON({"x": [-2.5, 0, 3]}),
    },
    {
        ARITHMETIC("floor", ARITHMETIC_FLOOR, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds down to a whole number, and keeps the dtype.",
        .example = JSON({"x": [-1.5, 0.2, 2.7]}),
    },
    {
        ARITHMETIC("ceil", ARITHMETIC_CEIL, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds up to a whole number, and keeps the dtype.",
        .example = JSON({"x": [-1.5, 0.2, 2.7]}),
    },
    {
        ARITHMETIC("round", ARITHMETIC_ROUND, run_rounding),
        ONE_OPERAND,
        .summary = "Rounds to the nearest whole number, ties to even, and keeps the dtype.",
        .example = JSON({"x": [0.5, 1.5, 2.5, 2.7]}),
    },
};

const Family arithmetic_family = {"Arithmetic", ops, COUNT_OF(ops)};
