/* A statistic of each window of a vector of doubles. NaN is left out. */
#pragma once

#include "core/drivers/window/windows.h"
#include "core/kernels/reduce/partial.h"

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
    RollingRule rule;
    const double *input;
    double *output;
    Windows windows; /* measured */
    double q;
    Interpolation interpolation;
} Rolling;

/* Any statistic but a quantile, in linear time. */
bool rolling_summary(Rolling *rolling);

/* The time for each row is logarithmic in the length of its window. */
bool rolling_quantile(Rolling *rolling);
