/* The softmax of rows of float32, each done while it is in the cache. */
#pragma once

#include "core/base/isa.h"

enum { SOFTMAX_MIN_ROW = 32, SOFTMAX_MAX_ROW = 1 << 16 };

typedef struct SoftmaxKernels {
    /* There is at least one row. If it `streams`, it writes past the cache. */
    void (*of_rows)(float *results, const float *logits, size_t rows, size_t length, bool streams);
} SoftmaxKernels;

DECLARE_KERNELS(SoftmaxKernels, softmax_kernels)
