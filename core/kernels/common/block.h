/* The contract between an elementwise op's kernel and core/drivers/elementwise/chain.h. */
#pragma once

#include "core/tensor/dtype.h"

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

/* A table's row for each numeric dtype, from the macros INTEGER(type, twin) and FLOAT(type) of the
 * file that uses it. An integer's twin is the unsigned type whose kernels serve it where the bits
 * agree. */
#define ROWS_OF_NUMBERS                                                                            \
    EACH_SIGNED(SIGNED_ROW)                                                                        \
    EACH_UNSIGNED(UNSIGNED_ROW) EACH_HALF(HALF_ROW) EACH_C_FLOAT(C_FLOAT_ROW)
#define SIGNED_ROW(type, dtype, ...) [dtype] = {INTEGER(type, u##type)},
#define UNSIGNED_ROW(type, dtype, ...) [dtype] = {INTEGER(type, type)},
#define HALF_ROW(type, dtype, ...) [dtype] = {FLOAT(float32)},
#define C_FLOAT_ROW(type, dtype, ...) [dtype] = {FLOAT(type)},
