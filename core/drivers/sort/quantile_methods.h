/* Where a quantile lies among sorted elements, by each of NumPy's methods. */
#pragma once

#include "core/tensor/dtype.h"

typedef enum QuantileMethod {
    /* These interpolate. */
    QUANTILE_LINEAR,
    QUANTILE_MIDPOINT,
    QUANTILE_AVERAGED_INVERTED_CDF,
    QUANTILE_INTERPOLATED_INVERTED_CDF,
    QUANTILE_HAZEN,
    QUANTILE_WEIBULL,
    QUANTILE_MEDIAN_UNBIASED,
    QUANTILE_NORMAL_UNBIASED,

    /* These pick one element. */
    QUANTILE_LOWER,
    QUANTILE_HIGHER,
    QUANTILE_NEAREST,
    QUANTILE_INVERTED_CDF,
    QUANTILE_CLOSEST_OBSERVATION,

    QUANTILE_METHOD_COUNT
} QuantileMethod;

extern const char *const quantile_method_names[QUANTILE_METHOD_COUNT + 1]; /* ends with NULL */

static inline bool quantile_method_interpolates(QuantileMethod method) {
    return method < QUANTILE_LOWER;
}

typedef struct QuantileRule {
    QuantileMethod method;
    DType precision; /* the float that ranks are worked out in; float64 if it is not given */
} QuantileRule;

/* Two ranks, the same or neighbours, and how far from the lower to the upper. */
typedef struct QuantilePlace {
    size_t lower, upper;
    double fraction;
} QuantilePlace;

/* There is at least one element. Neither rank ever falls as `q` rises from 0 to 1. */
QuantilePlace quantile_place(QuantileRule rule, double q, size_t count);
