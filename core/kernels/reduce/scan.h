/* Running sums, products and extremes. Floats are carried wider than their dtype, and integers
 * wrap. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/fold.h"
#include "core/tensor/dtype.h"

typedef enum ScanKind { SCAN_SUM, SCAN_PRODUCT, SCAN_MIN, SCAN_MAX, SCAN_KIND_COUNT } ScanKind;

enum { MAX_CARRY_SIZE = 16 };

typedef struct Scanner {
    size_t carry_size;

    /* Empties `count` carries. */
    void (*start)(void *carries, size_t count);

    /* Carry j takes from[r * stride + j] for each r below `rows`. The same place in `to` gets its
     * value after that, or before if `exclusive`. */
    void (*scan)(void *carries, void *to, const void *from, size_t rows, ptrdiff_t stride,
                 size_t width, bool exclusive);

    /* For sums only: a fold whose accumulators are carries, and a test that none is infinite or
     * NaN. */
    const Fold *totals;
    bool (*are_finite)(const void *carries, size_t count);
} Scanner;

typedef struct ScanKernels {
    const Scanner *of[DTYPE_COUNT][SCAN_KIND_COUNT];
} ScanKernels;

DECLARE_KERNELS(ScanKernels, scan_kernels)
