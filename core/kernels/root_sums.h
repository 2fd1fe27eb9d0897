/* A sum divided by the square root of how many elements it has, for each float dtype. */
#pragma once

#include "core/dtype.h"
#include "core/isa.h"
#include "core/kernels/fold.h"

typedef struct RootSumKernels {
    /* By dtype, then by whether NaNs are left out. */
    Reducer of[DTYPE_COUNT][2];
} RootSumKernels;

DECLARE_KERNELS(RootSumKernels, root_sum_kernels)
