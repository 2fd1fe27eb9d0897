/* Products of a vector and a matrix of floats whose stored rows are short, as a table of a few
 * features has. OpenBLAS spends more on going from row to row there than on the arithmetic. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

enum { MIN_NARROW_WIDTH = 2, MAX_NARROW_WIDTH = 8 };

/* y += matrix[height, width] * x, or if `is_transposed`, y += x * matrix. All are contiguous. */
typedef void NarrowKernel(void *y, const void *matrix, size_t height, size_t width,
                          bool is_transposed, const void *x);

typedef struct NarrowKernels {
    NarrowKernel *of[DTYPE_COUNT]; /* float32 and float64 have one */
} NarrowKernels;

DECLARE_KERNELS(NarrowKernels, narrow_kernels)
