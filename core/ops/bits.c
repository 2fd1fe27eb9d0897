/* Elementwise ops on the bits of integers, which are in two's complement. */
#include "core/kernels/elementwise/arithmetic.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"

static BlockPlan bits_block(const Call *call) {
    return (BlockPlan){arithmetic_kernels()->of[call->dtype][call->op->variant], 1};
}

#define BITWISE(op_name, kernel)                                                                   \
    .name = (op_name), .variant = (kernel), .block = bits_block, .run = run_block,                 \
    .dtypes = DTYPES_INTEGER

static const Op ops[] = {
    {
        BITWISE("bitwise_and", ARITHMETIC_AND),
        TWO_OPERANDS,
        .summary = "The bits that are set in both x and y.",
        .example = JSON({"x" : [ 12, 255, -1 ], "y" : 10, "dtype" : "int32"}),
    },
    {
        BITWISE("bitwise_or", ARITHMETIC_OR),
        TWO_OPERANDS,
        .summary = "The bits that are set in x or y, or both.",
        .example = JSON({"x" : [ 12, 255, -1 ], "y" : 10, "dtype" : "int32"}),
    },
    {
        BITWISE("bitwise_xor", ARITHMETIC_XOR),
        TWO_OPERANDS,
        .summary = "The bits that are set in just one of x and y.",
        .example = JSON({"x" : [ 12, 255, -1 ], "y" : 10, "dtype" : "int32"}),
    },
    {
        BITWISE("left_shift", ARITHMETIC_LEFT_SHIFT),
        TWO_OPERANDS,
        .summary = "x times 2 to the power y, wrapping. A negative y shifts every bit out.",
        .example = JSON({"x" : [ 1, 5, -3 ], "y" : 4, "dtype" : "int32"}),
    },
    {
        BITWISE("right_shift", ARITHMETIC_RIGHT_SHIFT),
        TWO_OPERANDS,
        .summary = "x over 2 to the power y, rounded down. A negative y shifts every bit out.",
        .example = JSON({"x" : [ 16, 255, -3 ], "y" : 4, "dtype" : "int32"}),
    },
    {
        BITWISE("invert", ARITHMETIC_INVERT),
        ONE_OPERAND,
        .summary = "x with each bit flipped.",
        .example = JSON({"x" : [ 0, 15 ], "dtype" : "uint8"}),
    },
};

const Family bits_family = {"Bits", ops, COUNT_OF(ops)};
