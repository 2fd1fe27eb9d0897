/* The exponential of a float32, the commonest function of all, in forms that inline into a loop.
 * Each is within 1 ulp. */
#pragma once

#include "core/base/half.h"

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define HAS_FMA true
#else
#define HAS_FMA false
#endif

/* Unfused, this rounds twice. That changes no result here, as trying every float up to
 * EXPONENTIAL_RANGE shows: see tests/unit/core/kernels/exponential.c. */
static ALWAYS_INLINE float multiply_add(float a, float b, float c, bool fuses) {
    return fuses ? fmaf(a, b, c) : (float)((double)a * b + c);
}

#define EXPONENTIAL_RANGE 1024.0F

/* exp(x) as mantissa * 2^n. */
typedef struct Exponential {
    float mantissa;
    uint32_t n; /* in its last ten bits */
} Exponential;

/* x is n ln(2) + r, and a minimax polynomial gives exp(r). */
static ALWAYS_INLINE Exponential exponential_parts(float x, bool fuses) {
    static const float terms[] = {
        1, 1, 0x1.fffffcp-2F, 0x1.55549p-3F, 0x1.5558f4p-5F, 0x1.123a36p-7F};
    /* Adding this leaves the nearest whole number in the last bits. */
    const float rounder = 0x1.8p23F;
    const float ln2_high = 0x1.62e43p-1F, ln2_low = -0x1.05c61p-29F;
    float rounded = multiply_add(x, (float)M_LOG2E, rounder, fuses), n = rounded - rounder;
    float r = multiply_add(n, -ln2_low, multiply_add(n, -ln2_high, x, fuses), fuses),
          sum = 0x1.6a23a8p-10F;
#pragma GCC unroll 6
    for (size_t i = COUNT_OF(terms); i-- > 0;)
        sum = multiply_add(sum, r, terms[i], fuses);
    return (Exponential){sum, float_bits(rounded)};
}

/* exp(x) / 2^shift, which must be NaN or a normal float. */
static ALWAYS_INLINE float exponential_shifted(float x, uint32_t shift) {
    Exponential parts = exponential_parts(x, HAS_FMA);
    return parts.mantissa * float_from_bits((parts.n + (127 - shift)) << 23);
}

/* exp(x) for any x. 2^n itself may be out of range, so it is applied in two halves. */
static ALWAYS_INLINE float exponential(float x) {
    Exponential parts = exponential_parts(x > 89 ? 89 : x < -104 ? -104 : x, HAS_FMA);
    uint32_t half = parts.n >> 1 << 23, rest = (parts.n << 23) - half;
    float result =
        float_from_bits(float_bits(parts.mantissa) + half) * float_from_bits(float_bits(1) + rest);
    return isnan(x) ? NAN : result;
}

/* The bits of `exponential`, at twice the speed, for an x within 87 of 0. */
static ALWAYS_INLINE float exponential_of_modest(float x) {
    Exponential parts = exponential_parts(x, HAS_FMA);
    return float_from_bits(float_bits(parts.mantissa) + (parts.n << 23));
}

/* Magnitudes order as their bits do, and a NaN's is above them all. */
static ALWAYS_INLINE uint32_t larger_magnitude(uint32_t bits, float x) {
    return float_bits(fabsf(x)) > bits ? float_bits(fabsf(x)) : bits;
}

static inline void exponentials(float *restrict results, const float *x, size_t count) {
    uint32_t largest = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        results[i] = exponential_of_modest(x[i]);
        largest = larger_magnitude(largest, x[i]);
    }
    for (size_t i = 0; largest > float_bits(87) && i < count; i++)
        results[i] = exponential(x[i]);
}
