/* Elementary functions of doubles, as series without branches. They inline into loops that
 * vectorise, and unlike a maths library's their last bits are the same on every CPU. */
#pragma once

#include "core/base/half.h"

enum { FRACTION_BITS = 52 };

/* The first `count` terms, at least 2. The even and the odd ones are worked out side by side. */
static ALWAYS_INLINE double polynomial(const double *terms, int count, double x) {
    double last = terms[count - 1], other = terms[count - 2];
#pragma GCC unroll 16
    for (int i = count - 3; i >= 0; i--) {
        double next = last * (x * x) + terms[i];
        last = other;
        other = next;
    }
    return last * x + other;
}

/* Within an eighth of a turn of 0. Nine terms are good to about 1e-15. */
static ALWAYS_INLINE double sine_series(double x, int count) {
    static const double terms[] = {1.0,
                                   -1.0 / 6,
                                   1.0 / 120,
                                   -1.0 / 5040,
                                   1.0 / 362880,
                                   -1.0 / 39916800,
                                   1.0 / 6227020800,
                                   -1.0 / 1307674368000,
                                   1.0 / 355687428096000};
    return x * polynomial(terms, count, x * x);
}

/* atanh(x) / x of `square` = x * x, and so atan(x) / x of its negative. */
static ALWAYS_INLINE double atanh_ratio(double square, int count) {
    static const double terms[] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7,  1.0 / 9,
                                   1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19};
    return polynomial(terms, count, square);
}

/* For a positive normal x, which is split into a mantissa within a factor of sqrt(2) of 1, and
 * 2^-shift. Six terms are good to 5e-11, and nine to about 1e-15. */
static ALWAYS_INLINE double log_series(double x, int count) {
    const uint64_t bias = 1024; /* keeps the shift positive */
    uint64_t biased =
        (double_bits(M_SQRT2) + (bias << FRACTION_BITS) - double_bits(x)) >> FRACTION_BITS;
    double mantissa = double_from_bits(double_bits(x) + ((biased - bias) << FRACTION_BITS));
    double shift = double_from_bits(double_bits(0x1p52) | biased) - (0x1p52 + (double)bias);
    double ratio = (mantissa - 1) / (mantissa + 1);
    return 2 * ratio * atanh_ratio(ratio * ratio, count) - shift * M_LN2;
}
