/* Elementwise ops that answer in bool: comparisons, logic, and tests of floats. */
#include "core/kernels/elementwise/logic.h"
#include "core/drivers/common/text_order.h"
#include "core/kernels/elementwise/complex.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"

static inline uint64_t word_at(const char *bytes, size_t width) {
    uint64_t word = 0;
    memcpy(&word, bytes, width);
    return word;
}

/* Whether the first and the last `width` bytes agree, of texts with one length. It has no branch,
 * since the answer is seldom predictable. */
static inline bool ends_agree(Text a, Text b, size_t width) {
    size_t last = a.length - width;
    return ((word_at(a.bytes, width) ^ word_at(b.bytes, width)) |
            (word_at(a.bytes + last, width) ^ word_at(b.bytes + last, width))) == 0;
}

/* text_equals, with no call for a short text: two words that may overlap cover all of it. */
static inline bool are_equal(Text a, Text b) {
    if (a.length != b.length)
        return false;
    if (a.length < 4)
        return a.length >= 2 ? ends_agree(a, b, 2) : a.length == 0 || *a.bytes == *b.bytes;
    if (a.length <= 16)
        return a.length < 8 ? ends_agree(a, b, 4) : ends_agree(a, b, 8);
    return memcmp(a.bytes, b.bytes, a.length) == 0;
}

BINARY_KERNEL(equal_text, uint8_t, Text, are_equal(x, y))
BINARY_KERNEL(not_equal_text, uint8_t, Text, !are_equal(x, y))
BINARY_KERNEL(less_text, uint8_t, Text, text_compare(x, y) < 0)
BINARY_KERNEL(less_equal_text, uint8_t, Text, text_compare(x, y) <= 0)

static BlockKernel *const text_kernels[LOGIC_COUNT] = {
    [LOGIC_EQUAL] = equal_text,
    [LOGIC_NOT_EQUAL] = not_equal_text,
    [LOGIC_LESS] = less_text,
    [LOGIC_LESS_EQUAL] = less_equal_text,
};

static BlockPlan in_order(const Call *call) {
    if (dtype_in(call->dtype, DTYPES_COMPLEX))
        return (BlockPlan){complex_kernels()->of[call->dtype]->logic[call->op->variant], 1};
    return (BlockPlan){logic_kernels()->of[call->dtype][call->op->variant], 1};
}

static BlockPlan swapped(const Call *call) {
    return (BlockPlan){in_order(call).kernel, 1, .swaps = true};
}

static bool run_predicate(Call *call) {
    BlockPlan block = call->op->block(call);
    if (call->dtype == DTYPE_STRING)
        block = (BlockPlan){text_kernels[call->op->variant], cost_of_comparing_texts(call),
                            block.swaps};
    return run_elementwise(call, block);
}

#define PREDICATE(op_name, logic, plan, taken)                                                     \
    .name = (op_name), .variant = (logic), .block = (plan), .run = run_predicate,                  \
    .dtypes = (taken), .outputs = {{.dtype = DTYPE_BOOL}}

static const Op ops[] = {
    {
        PREDICATE("equal", LOGIC_EQUAL, in_order, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x equals y. NaN equals nothing.",
        .example = JSON({"x" : [ "a", "b", "a" ], "y" : "a"}),
    },
    {
        PREDICATE("not_equal", LOGIC_NOT_EQUAL, in_order, DTYPES_ALL),
        TWO_OPERANDS,
        .summary = "Whether x differs from y. NaN differs from everything.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("less", LOGIC_LESS, in_order, DTYPES_ORDERED),
        TWO_OPERANDS,
        .summary = "Whether x < y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("less_equal", LOGIC_LESS_EQUAL, in_order, DTYPES_ORDERED),
        TWO_OPERANDS,
        .summary = "Whether x <= y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("greater", LOGIC_LESS, swapped, DTYPES_ORDERED),
        TWO_OPERANDS,
        .summary = "Whether x > y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ 1, 2, 3 ], "y" : 2}),
    },
    {
        PREDICATE("greater_equal", LOGIC_LESS_EQUAL, swapped, DTYPES_ORDERED),
        TWO_OPERANDS,
        .summary = "Whether x >= y. Strings compare by code point, and NaN gives false.",
        .example = JSON({"x" : [ "2024-01-31", "2024-02-01" ], "y" : "2024-02"}),
    },
    {
        PREDICATE("logical_and", LOGIC_AND, in_order, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether both x and y are true.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_or", LOGIC_OR, in_order, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether x or y is true, or both.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_xor", LOGIC_NOT_EQUAL, in_order, DTYPES_BOOL),
        TWO_OPERANDS,
        .summary = "Whether just one of x and y is true.",
        .example = JSON({"x" : [ true, true, false ], "y" : [ true, false, false ]}),
    },
    {
        PREDICATE("logical_not", LOGIC_NOT, in_order, DTYPES_BOOL),
        ONE_OPERAND,
        .summary = "Whether x is false.",
        .example = JSON({"x" : [ true, false ]}),
    },
    {
        PREDICATE("is_nan", LOGIC_IS_NAN, in_order, DTYPES_TIME | DTYPES_NUMBER | DTYPES_COMPLEX),
        ONE_OPERAND,
        .summary = "Whether x is NaN or NaT. No integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
    {
        PREDICATE("is_inf", LOGIC_IS_INF, in_order, DTYPES_NUMBER | DTYPES_COMPLEX),
        ONE_OPERAND,
        .summary = "Whether x is Infinity or -Infinity. No integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
    {
        PREDICATE("is_finite", LOGIC_IS_FINITE, in_order, DTYPES_NUMBER | DTYPES_COMPLEX),
        ONE_OPERAND,
        .summary = "Whether x is neither NaN nor infinite. Every integer is.",
        .example = JSON({"x" : [ 1, "NaN", "-Infinity" ]}),
    },
    {
        PREDICATE("signbit", LOGIC_SIGNBIT, in_order, DTYPES_FLOAT),
        .promotes = true,
        ONE_OPERAND,
        .summary = "Whether x has a minus sign, as -0.0 does.",
        .example = JSON({"x" : [ -2.5, -0.0, 0, 3 ]}),
    },
};

const Family logic_family = {"Comparison and logic", ops, COUNT_OF(ops)};
