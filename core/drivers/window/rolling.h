/* A statistic of each window of a vector of doubles. NaN is left out. */
#pragma once

#include "core/drivers/window/windows.h"

typedef enum RollingStatistic {
    ROLLING_SUM,
    ROLLING_MEAN,
    ROLLING_MIN,
    ROLLING_MAX,
    ROLLING_VARIANCE,
    ROLLING_STD,
    ROLLING_QUANTILE,
} RollingStatistic;

/* What a quantile is when it lies between two elements. */
typedef enum Interpolation {
    INTERPOLATION_LINEAR,
    INTERPOLATION_LOWER,
    INTERPOLATION_HIGHER,
    INTERPOLATION_MIDPOINT,
    INTERPOLATION_NEAREST,
} Interpolation;

typedef struct Rolling {
    Task *task;
    RollingStatistic statistic;
    const double *input;
    double *output;
    Windows windows;  /* measured */
    double min_count; /* a window with fewer numbers gives NaN */
    double ddof;
    double q;
    Interpolation interpolation;
} Rolling;

/* Any statistic but a quantile, in linear time. */
bool rolling_summary(Rolling *rolling);

/* The time for each row is logarithmic in the length of its window. */
bool rolling_quantile(Rolling *rolling);
