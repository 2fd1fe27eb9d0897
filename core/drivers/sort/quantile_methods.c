/* A method gives a real rank. Rounding decides which element a whole rank picks, so each step
 * rounds as NumPy's does. */
#include "core/drivers/sort/quantile_methods.h"

#include "core/tensor/floats.h"

#include <math.h>

const char *const quantile_method_names[QUANTILE_METHOD_COUNT + 1] = {
    [QUANTILE_LINEAR] = "linear",
    [QUANTILE_MIDPOINT] = "midpoint",
    [QUANTILE_AVERAGED_INVERTED_CDF] = "averaged_inverted_cdf",
    [QUANTILE_INTERPOLATED_INVERTED_CDF] = "interpolated_inverted_cdf",
    [QUANTILE_HAZEN] = "hazen",
    [QUANTILE_WEIBULL] = "weibull",
    [QUANTILE_MEDIAN_UNBIASED] = "median_unbiased",
    [QUANTILE_NORMAL_UNBIASED] = "normal_unbiased",
    [QUANTILE_LOWER] = "lower",
    [QUANTILE_HIGHER] = "higher",
    [QUANTILE_NEAREST] = "nearest",
    [QUANTILE_INVERTED_CDF] = "inverted_cdf",
    [QUANTILE_CLOSEST_OBSERVATION] = "closest_observation",
};

static double rounded(DType precision, double value) {
    if (dtype_in(precision, DTYPES_HALF))
        return half_to_float(precision, half_from_double(precision, value));
    return precision == DTYPE_FLOAT32 ? (float)value : value;
}

static double product(DType precision, double a, double b) {
    return rounded(precision, rounded(precision, a) * b);
}

static double sum(DType precision, double a, double b) {
    return rounded(precision, rounded(precision, a) + b);
}

/* Hyndman and Fan's continuous methods differ only in alpha and beta. */
static double plotting_rank(DType precision, double q, double count, double alpha, double beta) {
    double shift = sum(precision, alpha, product(precision, 1 - alpha - beta, q));
    return sum(precision, sum(precision, product(precision, count, q), shift), -1);
}

/* An odd whole number stands, and any other number rises to the next whole one. */
static double odd_or_next(double rank) {
    return fmod(rank, 2) == 1 ? rank : floor(rank) + 1;
}

static double real_rank(QuantileRule rule, double q, double count) {
    DType precision = rule.precision;
    double linear = product(precision, count - 1, q);
    switch (rule.method) {
    case QUANTILE_MIDPOINT:
        return sum(precision, floor(linear), ceil(linear)) / 2;
    case QUANTILE_LOWER:
        return floor(linear);
    case QUANTILE_HIGHER:
        return ceil(linear);
    case QUANTILE_NEAREST:
        return nearbyint(linear);
    case QUANTILE_INTERPOLATED_INVERTED_CDF:
    case QUANTILE_AVERAGED_INVERTED_CDF:
        return plotting_rank(precision, q, count, 0, 1);
    case QUANTILE_INVERTED_CDF:
        return ceil(plotting_rank(precision, q, count, 0, 1));
    case QUANTILE_CLOSEST_OBSERVATION:
        return odd_or_next(sum(precision, plotting_rank(precision, q, count, 0, 1), -0.5));
    case QUANTILE_HAZEN:
        return plotting_rank(precision, q, count, 0.5, 0.5);
    case QUANTILE_WEIBULL:
        return plotting_rank(precision, q, count, 0, 0);
    case QUANTILE_MEDIAN_UNBIASED:
        return plotting_rank(precision, q, count, 1 / 3.0, 1 / 3.0);
    case QUANTILE_NORMAL_UNBIASED:
        return plotting_rank(precision, q, count, 3 / 8.0, 3 / 8.0);
    default:
        return linear;
    }
}

QuantilePlace quantile_place(QuantileRule rule, double q, size_t count) {
    assert(count > 0);
    double rank = real_rank(rule, q, (double)count);
    if (rank >= (double)(count - 1))
        return (QuantilePlace){count - 1, count - 1, 0};
    if (!(rank >= 0))
        return (QuantilePlace){0, 0, 0};
    size_t lower = (size_t)rank;
    double fraction = rank - (double)lower;
    if (rule.method == QUANTILE_AVERAGED_INVERTED_CDF)
        fraction = fraction == 0 ? 0.5 : 1;
    return (QuantilePlace){lower, lower + quantile_method_interpolates(rule.method), fraction};
}
