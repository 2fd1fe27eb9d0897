/* One row of a sparse matrix times some columns of a dense one. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

enum { SPARSE_ROW_TILE = 512 }; /* columns */

typedef struct SparseRow {
    const void *values;
    const int64_t *offsets; /* less `start`, the columns of the values */
    size_t entries;
    int64_t start;
} SparseRow;

/* results[j] becomes the sum of value * dense[column * stride + j], for each j below `width`, which
 * is SPARSE_ROW_TILE at most. Floats accumulate wider than their dtype, and integers wrap. */
typedef void SparseRowKernel(void *results, const SparseRow *row, const void *dense, size_t stride,
                             size_t width);

typedef struct SparseRowKernels {
    SparseRowKernel *of[DTYPE_COUNT];
} SparseRowKernels;

DECLARE_KERNELS(SparseRowKernels, sparse_row_kernels)
