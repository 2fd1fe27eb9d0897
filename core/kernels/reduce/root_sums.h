/* Sums of floats that end with a square root. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/fold.h"
#include "core/tensor/dtype.h"

typedef struct RootSumKernels {
    /* A sum divided by the root of how many elements it has. By dtype, then by whether NaNs are
     * left out. */
    Reducer of[DTYPE_COUNT][2];

    /* The root of a sum of squares, as float64, for the floats whose squares a double holds. */
    Reducer norms[DTYPE_COUNT];
} RootSumKernels;

DECLARE_KERNELS(RootSumKernels, root_sum_kernels)
