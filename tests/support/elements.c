#include "tests/support/elements.h"

#include "tests/support/random.h"

#include <math.h>

typedef struct HalfFormat {
    int fraction_bits, least_exponent;
    unsigned infinity;
} HalfFormat;

static HalfFormat format_of(DType dtype) {
    return dtype == DTYPE_FLOAT16 ? (HalfFormat){10, -14, 0x7C00} : (HalfFormat){7, -126, 0x7F80};
}

static double half_magnitude(HalfFormat format, unsigned bits) {
    if (bits >= format.infinity)
        return bits == format.infinity ? INFINITY : NAN;
    unsigned binade = bits >> format.fraction_bits;
    binade -= binade > 0;
    return ldexp(bits - (binade << format.fraction_bits),
                 (int)binade + format.least_exponent - format.fraction_bits);
}

static unsigned half_bits(HalfFormat format, long double magnitude) {
    if (!(magnitude < 0x1p130L))
        return format.infinity + (isnan(magnitude) != 0);
    int exponent = magnitude == 0 ? format.least_exponent : ilogbl(magnitude);
    exponent = exponent < format.least_exponent ? format.least_exponent : exponent;
    unsigned bits = ((unsigned)(exponent - format.least_exponent) << format.fraction_bits) +
                    (unsigned)llrintl(ldexpl(magnitude, format.fraction_bits - exponent));
    return bits < format.infinity ? bits : format.infinity;
}

long double element_load(DType dtype, const void *elements, size_t at) {
    if (dtype == DTYPE_FLOAT64)
        return ((const double *)elements)[at];
    if (dtype == DTYPE_FLOAT32)
        return ((const float *)elements)[at];
    size_t size = dtype_size(dtype);
    uint64_t bits = size == 1   ? ((const uint8_t *)elements)[at]
                    : size == 2 ? ((const uint16_t *)elements)[at]
                    : size == 4 ? ((const uint32_t *)elements)[at]
                                : ((const uint64_t *)elements)[at];
    if (dtype_in(dtype, DTYPES_HALF))
        return copysign(half_magnitude(format_of(dtype), bits & 0x7FFF), bits >> 15 ? -1 : 1);
    uint64_t highest = dtype_traits[dtype].highest;
    bool is_negative = dtype_in(dtype, DTYPES_SIGNED) && bits > highest;
    return is_negative ? bits - 2.0L * highest - 2 : bits;
}

void element_store(DType dtype, void *elements, size_t at, long double value) {
    if (dtype == DTYPE_FLOAT64) {
        ((double *)elements)[at] = (double)value;
    } else if (dtype == DTYPE_FLOAT32) {
        ((float *)elements)[at] = (float)value;
    } else {
        uint64_t bits = dtype_in(dtype, DTYPES_HALF) ? half_bits(format_of(dtype), fabsl(value)) |
                                                           (signbit(value) ? 0x8000 : 0)
                        : value < 0 ? (uint64_t)(int64_t)value
                                    : (uint64_t)value;
        memcpy((char *)elements + at * dtype_size(dtype), &bits, dtype_size(dtype));
    }
}

bool elements_match(DType dtype, const void *first, const void *second, size_t at) {
    size_t size = dtype_size(dtype);
    return memcmp((const char *)first + at * size, (const char *)second + at * size, size) == 0 ||
           (isnan(element_load(dtype, first, at)) && isnan(element_load(dtype, second, at)));
}

void elements_randomise(DType dtype, void *elements, size_t count) {
    size_t size = dtype_size(dtype);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = random_bits();
        if (dtype == DTYPE_BOOL)
            bits &= 1;
        else if (dtype_in(dtype, DTYPES_INTEGER))
            bits = bits >> (63 - random_below(8 * size)) ^ (one_in(2) ? UINT64_MAX : 0);
        memcpy((char *)elements + i * size, &bits, size);
    }
}
