/* A float of any dtype, by its bits: a sign, an exponent and a fraction, as in IEEE 754. */
#pragma once

#include "core/base/half.h"
#include "core/tensor/dtype.h"

#include <assert.h>

static inline uint64_t float_sign_bit(DType dtype) {
    assert(dtype_size(dtype) <= sizeof(uint64_t));
    return (uint64_t)1 << (8 * dtype_size(dtype) - 1);
}

/* The bits of positive infinity. One less are those of the largest finite value. */
static inline uint64_t float_infinity_bits(DType dtype) {
    return float_sign_bit(dtype) - ((uint64_t)1 << dtype_traits[dtype].fraction_bits);
}

#define HALF_TO_FLOAT(name, constant, ...) dtype == (constant) ? name##_to_float(bits):
#define HALF_FROM_DOUBLE(name, constant, ...) dtype == (constant) ? name##_from_double(value):

static inline float half_to_float(DType dtype, uint16_t bits) {
    return EACH_HALF(HALF_TO_FLOAT) NAN;
}

/* The bits of the nearest half of that dtype. */
static inline uint16_t half_from_double(DType dtype, double value) {
    return EACH_HALF(HALF_FROM_DOUBLE) 0;
}

static inline double float_value(DType dtype, uint64_t bits) {
    return dtype == DTYPE_FLOAT64   ? double_from_bits(bits)
           : dtype == DTYPE_FLOAT32 ? float_from_bits((uint32_t)bits)
                                    : half_to_float(dtype, (uint16_t)bits);
}

static inline double float_largest(DType dtype) {
    return float_value(dtype, float_infinity_bits(dtype) - 1);
}

static inline double float_least_normal(DType dtype) {
    return float_value(dtype, (uint64_t)1 << dtype_traits[dtype].fraction_bits);
}
