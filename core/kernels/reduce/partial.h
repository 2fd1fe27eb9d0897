/* The summary of some numbers, from which a rolling statistic follows. It can take in a number or
 * another summary. The functions have no branches, so that loops over them vectorise. */
#pragma once

#include "core/base/base.h"
#include "core/kernels/common/compensated.h"

typedef enum RollingStatistic {
    ROLLING_SUM,
    ROLLING_MEAN,
    ROLLING_MIN,
    ROLLING_MAX,
    ROLLING_VARIANCE,
    ROLLING_STD,
    ROLLING_QUANTILE,
} RollingStatistic;

typedef struct RollingRule {
    RollingStatistic statistic;
    double min_count; /* a window with fewer numbers gives NaN */
    double ddof;
} RollingRule;

/* All zeros is that of no numbers. */
typedef struct Partial {
    double count;
    double value;   /* the sum, the extreme, or for a variance the mean less `origin` */
    double residue; /* the sum's rounding error, or the sum of squared deviations */
    double origin;  /* one of the numbers: measuring from it keeps the digits that differ */
} Partial;

static ALWAYS_INLINE Partial partial_either(bool is_first, Partial a, Partial b) {
    return (Partial){is_first ? a.count : b.count, is_first ? a.value : b.value,
                     is_first ? a.residue : b.residue, is_first ? a.origin : b.origin};
}

static ALWAYS_INLINE double rolling_extreme(RollingStatistic statistic, double a, double b) {
    return statistic == ROLLING_MIN ? (a < b ? a : b) : (a > b ? a : b);
}

/* NaN is left out. A variance grows by Welford's update. */
static ALWAYS_INLINE Partial partial_add(RollingStatistic statistic, Partial part, double x) {
    Partial next = {part.count + 1};
    if (statistic <= ROLLING_MEAN) {
        Compensated total = compensated_add((Compensated){part.value, part.residue}, x);
        next.value = total.sum;
        next.residue = total.error;
    } else if (statistic <= ROLLING_MAX) {
        next.value = part.count == 0 ? x : rolling_extreme(statistic, part.value, x);
    } else {
        next.origin = part.count == 0 ? x : part.origin;
        double deviation = (x - next.origin) - part.value, step = deviation * (1 / next.count);
        next.value = part.value + step;
        next.residue = part.residue + deviation * (deviation - step);
    }
    return partial_either(isnan(x), part, next);
}

/* It sets only what partial_result reads. Variances join by Chan's formula. */
static ALWAYS_INLINE Partial partial_join(RollingStatistic statistic, Partial a, Partial b) {
    Partial both = {a.count + b.count};
    if (statistic <= ROLLING_MEAN) {
        Compensated total =
            compensated_join((Compensated){a.value, a.residue}, (Compensated){b.value, b.residue});
        return (Partial){both.count, total.sum, total.error};
    }
    if (statistic <= ROLLING_MAX) {
        both.value = rolling_extreme(statistic, a.value, b.value);
    } else {
        double gap = (b.origin - a.origin) + (b.value - a.value);
        both.residue = a.residue + b.residue + gap * gap * (a.count * b.count / both.count);
    }
    return partial_either(a.count == 0, b, partial_either(b.count == 0, a, both));
}

static ALWAYS_INLINE double partial_result(RollingStatistic statistic, RollingRule rule,
                                           Partial part) {
    Compensated total = {part.value, part.residue};
    double result = statistic == ROLLING_SUM    ? compensated_value(total)
                    : statistic == ROLLING_MEAN ? compensated_divide(total, part.count)
                    : statistic <= ROLLING_MAX  ? part.value
                                                : part.residue / (part.count - rule.ddof);
    if (statistic == ROLLING_STD)
        result = sqrt(result);
    double least = statistic == ROLLING_SUM ? 0 : rule.ddof + 1;
    return part.count < (least > rule.min_count ? least : rule.min_count) ? NAN : result;
}

/* Calls an ALWAYS_INLINE function with the statistic as a constant, so each gets its own loop. */
#define WITH_STATISTIC(statistic, function, ...)                                                   \
    ((statistic) == ROLLING_SUM        ? function(ROLLING_SUM, __VA_ARGS__)                        \
     : (statistic) == ROLLING_MEAN     ? function(ROLLING_MEAN, __VA_ARGS__)                       \
     : (statistic) == ROLLING_MIN      ? function(ROLLING_MIN, __VA_ARGS__)                        \
     : (statistic) == ROLLING_MAX      ? function(ROLLING_MAX, __VA_ARGS__)                        \
     : (statistic) == ROLLING_VARIANCE ? function(ROLLING_VARIANCE, __VA_ARGS__)                   \
                                       : function(ROLLING_STD, __VA_ARGS__))
