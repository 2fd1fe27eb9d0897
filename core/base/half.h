/* float16 and bfloat16, stored as uint16_t. Conversions round to nearest even, and are written
 * without branches so that loops over them vectorise. A NaN keeps its sign and the top of its
 * payload. float16's also come out quiet, so that they are the bits that x86's F16C gives. */
#pragma once

#include "core/base/base.h"

#include <math.h>
#include <string.h>

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float float16_to_float(uint16_t half) {
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = (uint32_t)(half & 0x7FFF) << 13;
    uint32_t normal = magnitude + ((127U - 15) << 23);
    /* A subnormal is given a leading one, which the subtraction takes away again. */
    uint32_t subnormal = float_bits(float_from_bits(normal + (1U << 23)) - 0x1p-14F);
    uint32_t bits = magnitude < (1U << 23) ? subnormal : normal;
    bits |= magnitude >= (31U << 23) ? 0x7F800000U : 0;
    return float_from_bits(sign | bits | (magnitude > (31U << 23) ? 0x400000U : 0));
}

static inline uint16_t float16_from_float(float value) {
    uint32_t sign = float_bits(value) >> 16 & 0x8000, magnitude = float_bits(value) & 0x7FFFFFFF;
    uint32_t normal = (magnitude - ((127U - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    /* Beside 0.5 a float's last place is 2^-24, so the addition rounds to a subnormal's. */
    uint32_t subnormal = float_bits(float_from_bits(magnitude) + 0.5F) - float_bits(0.5F);
    uint32_t bits = magnitude < float_bits(0x1p-14F) ? subnormal : normal;
    bits = magnitude >= float_bits(0x1p16F) ? 0x7C00 : bits;
    return (uint16_t)(sign | (magnitude > 0x7F800000 ? 0x7E00 | (magnitude >> 13 & 0x1FF) : bits));
}

static inline float bfloat16_to_float(uint16_t half) {
    return float_from_bits((uint32_t)half << 16);
}

static inline uint16_t bfloat16_from_float(float value) {
    uint32_t bits = float_bits(value), rounded = bits + 0x7FFF + (bits >> 16 & 1);
    return (uint16_t)((isnan(value) ? bits | 0x400000 : rounded) >> 16);
}

/* Truncates, and sets the last bit if anything was lost. Rounding that to a half gives what
 * rounding the double would, where going through the nearest float can round twice. */
static inline float float_rounded_to_odd(double value) {
    float nearest = (float)value;
    uint32_t truncated = float_bits(nearest) - (fabs((double)nearest) > fabs(value));
    return float_from_bits(truncated | ((double)nearest != value));
}

static inline uint16_t float16_from_double(double value) {
    return float16_from_float(float_rounded_to_odd(value));
}

static inline uint16_t bfloat16_from_double(double value) {
    return bfloat16_from_float(float_rounded_to_odd(value));
}
