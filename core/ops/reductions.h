/* What every op that reduces a set of axes has in common. */
#pragma once

#include "core/arguments/axes.h"
#include "core/op/op.h"

enum { REDUCTION_INPUT, REDUCTION_AXIS, REDUCTION_KEEP_DIMS, REDUCTION_SKIP_NAN };

#define REDUCTION_ARGUMENTS                                                                        \
    {"input", ARG_VALUE, .summary = "The tensor to reduce"},                                       \
        {"axis", ARG_INTEGERS, "The axis or axes to reduce; [] reduces nothing",                   \
         .absent = "every axis", .check = check_distinct_axes},                                    \
    {                                                                                              \
        "keep_dims", ARG_FLAG, "Keep each reduced axis, with size 1", .fallback = DEFAULT(false)   \
    }

#define SKIP_NAN_ARGUMENT                                                                          \
    { "skip_nan", ARG_FLAG, "Leave NaNs out", .fallback = DEFAULT(false) }

/* Reads that argument. Only a float can be NaN. */
static inline bool call_skips_nan(const Call *call, int argument) {
    return call_flag(call, argument) && dtype_in(call->dtype, DTYPES_FLOAT | DTYPES_TIME);
}

/* The `infer` of an op whose arguments start with REDUCTION_ARGUMENTS. It takes unknown ranks. */
bool infer_reduction(Call *call);

/* The `takes_chain` of such an op, if it hands the call's chain to reduce_chain. */
bool reduction_takes_chain(Call *call);
