/* Turning random bits into normally distributed numbers. */
#pragma once

#include "core/base/isa.h"

typedef struct NormalKernels {
    /* Makes two independent numbers of each pair of words. */
    void (*transform)(double *restrict to, const uint64_t *restrict words, size_t pairs,
                      double mean, double stddev);
} NormalKernels;

DECLARE_KERNELS(NormalKernels, normal_kernels)
