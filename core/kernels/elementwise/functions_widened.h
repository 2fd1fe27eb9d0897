/* Functions of a float32, worked out in doubles to about 1e-9, so that rounding leaves them within
 * 0.6 ulp. SLEEF's reach 1 ulp with pairs of floats, which without FMA takes twice as long.
 */
#pragma once

#include "core/base/nan.h"
#include "core/kernels/common/series.h"

/* Adding this leaves the nearest whole number in the last bits. */
#define ROUNDER 0x1.8p52

/* x as n ln(2) + r, where |r| is at most ln(2) / 2. */
typedef struct Exponent {
    double up, down;        /* 2^n and 2^-n */
    double sinh, cosh_rest; /* sinh(r) and cosh(r) - 1 */
} Exponent;

static ALWAYS_INLINE Exponent exponent_of(double x) {
    static const double odd[] = {1.0, 1.0 / 6, 1.0 / 120, 1.0 / 5040};
    static const double even[] = {1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40320};
    x = x > 200 ? 200 : x; /* far outside a float32's range, and inside a double's */
    x = x < -200 ? -200 : x;
    double rounded = x * M_LOG2E + ROUNDER, r = x - (rounded - ROUNDER) * M_LN2;
    uint64_t n = double_bits(rounded) << FRACTION_BITS;
    return (Exponent){double_from_bits(double_bits(1) + n), double_from_bits(double_bits(1) - n),
                      r * polynomial(odd, 4, r * r), r * r * polynomial(even, 4, r * r)};
}

static ALWAYS_INLINE double widened_exp(double x) {
    Exponent e = exponent_of(x);
    return e.up * (1 + (e.sinh + e.cosh_rest));
}

static ALWAYS_INLINE double widened_exp2(double x) {
    return widened_exp(x * M_LN2);
}

static ALWAYS_INLINE double widened_expm1(double x) {
    Exponent e = exponent_of(x);
    return copysign(e.up * (e.sinh + e.cosh_rest) + (e.up - 1), x);
}

static ALWAYS_INLINE double widened_sinh(double x) {
    Exponent e = exponent_of(x);
    return 0.5 * ((e.up + e.down) * e.sinh - (e.down - e.up) * (1 + e.cosh_rest));
}

static ALWAYS_INLINE double widened_cosh(double x) {
    Exponent e = exponent_of(x);
    return 0.5 * ((e.up + e.down) * (1 + e.cosh_rest) + (e.up - e.down) * e.sinh);
}

static ALWAYS_INLINE double widened_log(double x) {
    double log = log_series(x, 6);
    log = x < (double)INFINITY ? log : x;
    return x > 0 ? log : x == 0 ? -(double)INFINITY : (double)NAN;
}

/* From 2^-26 up the sum is exact, or else too large for that to matter. */
static ALWAYS_INLINE double widened_log1p(double x) {
    double log = widened_log(1 + x);
    return fabs(x) < 0x1p-26 ? x : log;
}

static ALWAYS_INLINE double widened_log2(double x) {
    return widened_log(x) * M_LOG2E;
}

static ALWAYS_INLINE double widened_log10(double x) {
    return widened_log(x) * M_LOG10E;
}

static ALWAYS_INLINE double widened_cbrt(double x) {
    return copysign(widened_exp(widened_log(fabs(x)) * (1.0 / 3)), x);
}

/* Below 2^-13 this and atanh round to x, and their logarithms would lose its digits. */
static ALWAYS_INLINE double widened_asinh(double x) {
    double log = widened_log(fabs(x) + sqrt(x * x + 1));
    return fabs(x) < 0x1p-13 ? x : copysign(log, x);
}

static ALWAYS_INLINE double widened_atanh(double x) {
    double log = widened_log((1 + x) / (1 - x));
    return fabs(x) < 0x1p-13 ? x : 0.5 * log;
}

static ALWAYS_INLINE double widened_acosh(double x) {
    double log = widened_log(x + sqrt(x * x - 1));
    return x < 1 ? (double)NAN : log;
}

/* The distance to the nearest even number, for less than 2^52. */
static ALWAYS_INLINE double parity_of(double x) {
    return fabs(x - ((x + 2 * ROUNDER) - 2 * ROUNDER));
}

static ALWAYS_INLINE double widened_pow(double x, double y) {
    double log = widened_log(fabs(x)), parity = fabs(y) >= 0x1p24 ? 0 : parity_of(y);
    double power = widened_exp(y == 0 || log == 0 ? 0 : y * log);
    double unless_whole = x < 0 && x > -(double)INFINITY ? (double)NAN : power;
    return parity == 1 ? copysign(power, x) : parity == 0 ? power : unless_whole;
}

/* An infinity wins even over NaN. */
static ALWAYS_INLINE double widened_hypot(double x, double y) {
    double length = sqrt(x * x + y * y);
    return fabs(x) == (double)INFINITY || fabs(y) == (double)INFINITY ? (double)INFINITY : length;
}

/* The angle of a point with no negative or infinite coordinate. It is measured from the nearest
 * multiple of an eighth of a turn. */
static ALWAYS_INLINE double quadrant_angle(double y, double x) {
    double low = y > x ? x : y, high = y > x ? y : x;
    bool is_diagonal = low > (M_SQRT2 - 1) * high;
    double slope = (is_diagonal ? low - high : low) / (high + (is_diagonal ? low : 0x1p-1000));
    double angle = (is_diagonal ? M_PI_4 : 0) + slope * atanh_ratio(-slope * slope, 10);
    return y > x ? M_PI_2 - angle : angle;
}

static ALWAYS_INLINE double finite_magnitude(double x) {
    return fabs(x) > 0x1p300 ? 0x1p300 : fabs(x);
}

static ALWAYS_INLINE double widened_atan2(double y, double x) {
    double angle = quadrant_angle(finite_magnitude(y), finite_magnitude(x));
    return copysign(copysign(1, x) < 0 ? M_PI - angle : angle, y);
}

static ALWAYS_INLINE double widened_atan(double x) {
    return widened_atan2(x, 1);
}

/* Infinite from 2^20 up, where two parts of pi / 2 no longer give the remainder. */
static ALWAYS_INLINE double widened_tan(double x) {
    static const double cosine_terms[] = {1.0,        -1.0 / 2,    1.0 / 24,
                                          -1.0 / 720, 1.0 / 40320, -1.0 / 3628800};
    const double quarter_high = 0x1.921fb544p0, quarter_low = 0x1.0b4611a626331p-34;
    double quarters = (x * M_2_PI + ROUNDER) - ROUNDER;
    double r = (x - quarters * quarter_high) - quarters * quarter_low;
    double sine = sine_series(r, 5), cosine = polynomial(cosine_terms, 6, r * r);
    bool is_even = parity_of(quarters) == 0;
    double tangent = (is_even ? sine : -cosine) / (is_even ? cosine : sine);
    return fabs(x) >= 0x1p20 ? (double)INFINITY : tangent;
}

/* The terms interpolate erf(x) / x at the 18 Chebyshev points of x^2 from 0 to 16, in powers of
 * x^2 - 8. Past 4 the function rounds to 1. */
static ALWAYS_INLINE double widened_erf(double x) {
    static const double terms[] = {3.535309963370e-01,  -2.207202919454e-02, 2.057421947235e-03,
                                   -2.103718774483e-04, 2.202440816367e-05,  -2.280546944168e-06,
                                   2.283345431431e-07,  -2.181717575485e-08, 1.979761401064e-09,
                                   -1.678644179640e-10, 1.295718753091e-11,  -9.831345474273e-13,
                                   8.108326463040e-14,  -5.172918876762e-15, 1.409531677999e-16,
                                   -1.032388893788e-17, 2.115984247832e-18,  -1.054846499206e-19};
    x = x > 4 ? 4 : x;
    x = x < -4 ? -4 : x;
    return x * polynomial(terms, COUNT_OF(terms), x * x - 8);
}

/* Which NaN an operation passes on is the compiler's choice, so all become the usual one. */
static ALWAYS_INLINE float narrowed(double x) {
    return canonical((float)x);
}
