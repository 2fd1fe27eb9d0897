#include "core/kernels/logic.h"
#include "core/drivers/elementwise.h"
#include "core/drivers/text_order.h"
#include "core/ops/catalogue.h"

BINARY_KERNEL(equal_text, uint8_t, Text, text_equals(x, y))
BINARY_KERNEL(not_equal_text, uint8_t, Text, !text_equals(x, y))
BINARY_KERNEL(less_text, uint8_t, Text, text_compare(x, y) < 0)
BINARY_KERNEL(less_equal_text, uint8_t, Text, text_compare(x, y) <= 0)

static BlockKernel *const text_kernels[LOGIC_COUNT] = {
    [LOGIC_EQUAL] = equal_text,
    [LOGIC_NOT_EQUAL] = not_equal_text,
    [LOGIC_LESS] = less_text,
    [LOGIC_LESS_EQUAL] = less_equal_text,
};

static bool compare(Call *call, const Tensor *left, const Tensor *right) {
    int logic = call->op->variant;
    Mapping mapping = {logic_kernels()->of[call->dtype][logic], 1, {left, right}, call->outputs};
    if (call->dtype == DTYPE_STRING) {
        mapping.kernel = text_kernels[logic];
        mapping.cost = cost_of_comparing_texts(&mapping);
    }
    return call_allocate(call, 0) && map_elements(call->task, &mapping);
}

static bool run_comparison(Call *call) {
    return compare(call, call_tensor(call, 0), call_tensor(call, 1));
}

static bool run_swapped_comparison(Call *call) {
    return compare(call, call_tensor(call, 1), call_tensor(call, 0));
}

static bool run_logic(Call *call) {
    return run_elementwise(call, logic_kernels()->of[call->dtype][call->op->variant], 1);
}

#define PREDICATE(op_name, logic, runner, taken)                                                   \
    .name = (op_name), .variant = (logic), .run = (runner), .dtypes = (taken),                     \
    .outputs = {{.dtype = DTYPE_BOOL}}

static const Op ops[] = {
    {
        PREDICATE("equal", LOGIC_EQUAL, run_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x equals y. NaN equals nothing.",
        .example = JSON({"x" : [ "a", "b", "a" ], "y" : "a"}),
    },
    {
        PREDICATE("not_equal", LOGIC_NOT_EQUAL, run_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x differs from y. NaN differs from everything.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("less", LOGIC_LESS, run_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x < y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("less_equal", LOGIC_LESS_EQUAL, run_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x <= y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("greater", LOGIC_LESS, run_swapped_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x > y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("greater_equal", LOGIC_LESS_EQUAL, run_swapped_comparison, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x >= y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ "2024-01-31", "2024-02-01" ], "y" : "2024-02"}),
    },
    {
        PREDICATE("logical_and", LOGIC_AND, run_logic, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether both x and y are true.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_or", LOGIC_OR, run_logic, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether x or y is true, or both.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_xor", LOGIC_NOT_EQUAL, run_logic, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether just one of x and y is true.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_not", LOGIC_NOT, run_logic, DTYPES_BOOL),
        ONE_OPERAND,
        .summary = "Whether x is false.",
        .example = JSON({"x" : [ true, false ]}),
    },
    {
        PREDICATE("is_nan", LOGIC_IS_NAN, run_logic, DTYPES_NUMBER),
        ONE_OPERAND,
        .summary = "Whether x is NaN. No integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
    {
        PREDICATE("is_inf", LOGIC_IS_INF, run_logic, DTYPES_NUMBER),
        ONE_OPERAND,
        .summary = "Whether x is Infinity or -Infinity. No integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
    {
        PREDICATE("is_finite", LOGIC_IS_FINITE, run_logic, DTYPES_NUMBER),
        ONE_OPERAND,
        .summary = "Whether x is neither NaN nor infinite. Every integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
};

const Family logic_family = {"Comparison and logic", ops, COUNT_OF(ops)};
