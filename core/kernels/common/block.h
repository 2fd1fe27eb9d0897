/* The contract between an elementwise op's kernel and core/drivers/elementwise/chain.h. */
#pragma once

#include "core/base/base.h"

enum { MAX_OPERANDS = 3 };

/* Makes `count` results from as many contiguous elements of each operand. Halves come and go as
 * float32. False if some element has no result, as with an integer divided by zero. */
typedef bool BlockKernel(void *restrict results, const void *const operands[], size_t count);

/* In a template, the C library's function for a Value. */
#define MATHS(function) _Generic((Value)0, float : function##f, double : (function))

/* Defines the BlockKernel `name` from an expression in x, y and z. */
#define UNARY_KERNEL(name, To, From, expression)                                                   \
    BLOCK_KERNEL(name, To, From, 1, expression, x = xs[i])
#define BINARY_KERNEL(name, To, From, expression)                                                  \
    BLOCK_KERNEL(name, To, From, 2, expression, x = xs[i], y = ys[i])
#define TERNARY_KERNEL(name, To, From, expression)                                                 \
    BLOCK_KERNEL(name, To, From, 3, expression, x = xs[i], y = ys[i], z = zs[i])

#define BLOCK_KERNEL(name, To, From, arity, expression, ...)                                       \
    static bool name(void *restrict results, const void *const operands[], size_t count) {         \
        __attribute__((unused)) const From *xs = operands[0], *ys = operands[(arity) > 1],         \
                                           *zs = operands[(arity)-1];                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            From __VA_ARGS__;                                                                      \
            ((To *)results)[i] = __extension__(To)(expression);                                    \
        }                                                                                          \
        return true;                                                                               \
    }

/* A table's row for each numeric dtype. An integer's row also learns the name of its unsigned twin,
 * whose kernels serve it where the bits agree. */
#define ROWS_OF_NUMBERS(INTEGER, FLOAT)                                                            \
    [DTYPE_INT8] = {INTEGER(int8, uint8)}, [DTYPE_INT16] = {INTEGER(int16, uint16)},               \
    [DTYPE_INT32] = {INTEGER(int32, uint32)}, [DTYPE_INT64] = {INTEGER(int64, uint64)},            \
    [DTYPE_UINT8] = {INTEGER(uint8, uint8)}, [DTYPE_UINT16] = {INTEGER(uint16, uint16)},           \
    [DTYPE_UINT32] = {INTEGER(uint32, uint32)}, [DTYPE_UINT64] = {INTEGER(uint64, uint64)},        \
    [DTYPE_FLOAT16] = {FLOAT(float32)}, [DTYPE_BFLOAT16] = {FLOAT(float32)},                       \
    [DTYPE_FLOAT32] = {FLOAT(float32)}, [DTYPE_FLOAT64] = {FLOAT(float64)}
