/* Which NaN comes of two differs between instruction sets. A result that must have the same bits on
 * each passes through `canonical`, which turns any NaN into the usual one. */
#pragma once

#include <math.h>

static inline double canonical_double(double value) {
    return isnan(value) ? NAN : value;
}

static inline float canonical_float(float value) {
    return isnan(value) ? NAN : value;
}

#define canonical(value)                                                                           \
    _Generic((value), double : canonical_double, float : canonical_float)(value)
