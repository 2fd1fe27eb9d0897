/* Which NaN comes of two differs between instruction sets. A result that must have the same bits on
 * each passes through one of these, which turn any NaN into the usual one. */
#pragma once

#include <math.h>

static inline double canonical(double value) {
    return isnan(value) ? NAN : value;
}

static inline float canonicalf(float value) {
    return isnan(value) ? NAN : value;
}
