/* Counting values in bins. */
#pragma once

#include "core/base/isa.h"

/* Bin i has the values that reach bounds[i] and not bounds[i + 1]. The bounds ascend from minus
 * infinity, and end with NaN, which nothing reaches. A NaN among the values goes in bin 0. */
typedef struct Bins {
    const double *bounds; /* one more than the bins */
    size_t count;
    double origin, scale; /* the likeliest bin is 1 + (value - origin) * scale */
} Bins;

typedef struct BinKernels {
    /* Adds 1 to the count of each value's bin. */
    void (*count)(const Bins *bins, int64_t *counts, const double *values, size_t length);
} BinKernels;

DECLARE_KERNELS(BinKernels, bin_kernels)
