/* A sum of doubles that also carries its rounding errors, and so has about twice their precision.
 */
#pragma once

#include <math.h>

typedef struct Compensated {
    double sum, error;
} Compensated;

/* Knuth's two-sum: the rounding error of an addition is itself a double, and can be recovered. */
static inline Compensated compensated_add(Compensated total, double value) {
    double sum = total.sum + value, arrived = sum - total.sum;
    double lost = (total.sum - (sum - arrived)) + (value - arrived);
    return (Compensated){sum, total.error + lost};
}

static inline Compensated compensated_join(Compensated a, Compensated b) {
    return compensated_add((Compensated){a.sum, a.error + b.error}, b.sum);
}

/* Once the sum is infinite its error is NaN, and means nothing. */
static inline double compensated_value(Compensated total) {
    return isfinite(total.sum) ? total.sum + total.error : total.sum;
}

/* The remainder of the first division corrects it, so the mean of equal values is that value. */
static inline double compensated_divide(Compensated total, double divisor) {
    double quotient = total.sum / divisor;
    double remainder = fma(-quotient, divisor, total.sum) + total.error;
    return isfinite(quotient) ? quotient + remainder / divisor : quotient;
}
