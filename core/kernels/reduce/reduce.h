/* The plain reductions, for each dtype that they take. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/fold.h"
#include "core/tensor/dtype.h"

typedef enum Reduction {
    REDUCE_SUM,
    REDUCE_MEAN,
    REDUCE_PROD,
    REDUCE_MIN,           /* `all`, on booleans */
    REDUCE_MAX,           /* `any`, on booleans */
    REDUCE_COUNT_NONZERO, /* its results are int64 */
    REDUCTION_COUNT
} Reduction;

typedef struct ReduceKernels {
    /* By dtype, then by whether NaNs are left out. */
    const Reducer *of[DTYPE_COUNT][2][REDUCTION_COUNT];

    /* Of integers and booleans. Their results have 64 bits, and wrap. */
    const Reducer *wrapping_sums[DTYPE_COUNT];
} ReduceKernels;

DECLARE_KERNELS(ReduceKernels, reduce_kernels)
