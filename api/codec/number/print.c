#include "api/codec/number/print.h"

#include "api/codec/kernels/digits.h"
#include "api/codec/number/half_digits.h"
#include "core/drivers/common/convert.h"
#include "core/tensor/floats.h"
#include "core/tensor/time.h"

static const uint64_t powers_of_ten[20] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

/* 1233 / 4096 is just over log10(2), so the bit length gives the count or one less. */
static inline int count_digits(uint64_t value) {
    int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= powers_of_ten[guess]);
}

/* Eight characters, the first in the lowest byte. Each step splits every lane in two at once. */
static inline uint64_t eight_digits(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000F;
    return tens | (twos - 10 * tens) << 8 | 0x3030303030303030;
}

static inline char *put_group(char *out, uint64_t group, int width) {
    uint64_t characters = eight_digits(group) >> 8 * (8 - width);
    memcpy(out, &characters, sizeof characters);
    return out + width;
}

/* Exactly `width` digits, 24 at most, with zeros in front. */
static ALWAYS_INLINE char *put_digits(char *out, uint64_t value, int width) {
    const uint64_t group = 100000000;
    if (width <= 8)
        return put_group(out, value, width);
    if (width <= 16)
        return put_group(put_group(out, value / group, width - 8), value % group, 8);
    out = put_group(out, value / group / group, width - 16);
    return put_group(put_group(out, value / group % group, 8), value % group, 8);
}

static inline char *put_word(char *out, const char *word) {
    return __builtin_mempcpy(out, word, strlen(word)); /* strict C11 would make it a call */
}

static char *put_scientific(char *out, Decimal decimal, int count) {
    char *end = put_digits(out + 1, decimal.digits, count);
    out[0] = out[1];
    out[1] = '.';
    end -= count == 1;
    int exponent = decimal.exponent + count - 1;
    end = put_word(end, exponent < 0 ? "e-" : "e");
    uint64_t magnitude = (uint64_t)(exponent < 0 ? -exponent : exponent);
    return put_group(end, magnitude, count_digits(magnitude));
}

static ALWAYS_INLINE char *put_finite(char *out, double value, Decimal decimal) {
    *out = '-';
    out += signbit(value) != 0;
    int count = count_digits(decimal.digits), whole = count + decimal.exponent;
    if (UNLIKELY(whole < -4 || whole > 16))
        return put_scientific(out, decimal, count);
    if (decimal.exponent >= 0)
        return put_word(put_digits(out, decimal.digits * powers_of_ten[decimal.exponent], whole),
                        ".0");

    /* Nine more times the whole part moves it one place left, and opens a 0 for the point. */
    int places = -decimal.exponent;
    uint64_t whole_part = (uint64_t)(int64_t)fabs(value);
    uint64_t spread = decimal.digits + 9 * whole_part * powers_of_ten[places < 19 ? places : 19];
    whole = whole < 1 ? 1 : whole;
    char *end = put_digits(out, spread, whole + 1 + places);
    out[whole] = '.';
    return end;
}

static char *put_digitless(char *out, double value, NumberStyle style) {
    if (value == 0)
        return signbit(value) ? put_word(out, "-0.0") : put_word(out, "0.0");
    return put_word(out, style.non_finite_as_null ? "null"
                         : isnan(value)           ? "\"NaN\""
                         : value > 0              ? "\"Infinity\""
                                                  : "\"-Infinity\"");
}

static ALWAYS_INLINE char *print_floats(char *out, const void *elements, DType dtype, size_t count,
                                        NumberStyle style) {
    const uint16_t *halves = elements;
    for (size_t i = 0; i < count; i++) {
        double value = dtype == DTYPE_FLOAT64   ? ((const double *)elements)[i]
                       : dtype == DTYPE_FLOAT32 ? ((const float *)elements)[i]
                                                : half_to_float(dtype, halves[i]);
        if (UNLIKELY(value == 0 || !isfinite(value)))
            out = put_digitless(out, value, style);
        else
            out = put_finite(out, value,
                             dtype == DTYPE_FLOAT64   ? decimal_of_double(value)
                             : dtype == DTYPE_FLOAT32 ? decimal_of_float((float)value)
                                                      : decimal_of_half(halves[i], dtype));
        *out++ = ',';
    }
    return out;
}

static bool is_quoted(DType dtype, NumberStyle style) {
    return style.quotes_int64 && (dtype == DTYPE_INT64 || dtype == DTYPE_UINT64);
}

static char *print_integers(char *out, const char *elements, DType dtype, size_t count,
                            NumberStyle style) {
    enum { BLOCK = 256 };
    bool quoted = is_quoted(dtype, style);
    for (size_t done = 0; done < count; done += BLOCK) {
        uint64_t block[BLOCK];
        size_t step = min_size(BLOCK, count - done);
        convert_elements(block, DTYPE_INT64, elements + done * dtype_size(dtype), dtype, step);
        for (size_t i = 0; i < step; i++) {
            bool negative = (dtype != DTYPE_UINT64) & (block[i] > INT64_MAX);
            uint64_t magnitude = negative ? -block[i] : block[i];
            *out = '"';
            out += quoted;
            *out = '-';
            out = put_digits(out + negative, magnitude, count_digits(magnitude));
            *out = '"';
            out += quoted;
            *out++ = ',';
        }
    }
    return out;
}

/* A time is ISO 8601, and a duration the count of its unit. */
static char *print_times(char *out, const int64_t *ticks, DType dtype, size_t count,
                         NumberStyle style) {
    for (size_t i = 0; i < count; i++) {
        if (ticks[i] == NAT && style.non_finite_as_null) {
            out = stpcpy(out, "null,");
        } else if (ticks[i] == NAT || dtype_in(dtype, DTYPES_DATETIME)) {
            *out = '"';
            out = stpcpy(time_print(out + 1, ticks[i], time_unit(dtype)), "\",");
        } else {
            out = print_integers(out, (const char *)&ticks[i], DTYPE_INT64, 1, style);
        }
    }
    return out;
}

char *numbers_print_singly(char *out, const void *elements, DType dtype, size_t count,
                           NumberStyle style) {
    if (dtype == DTYPE_FLOAT64)
        return print_floats(out, elements, DTYPE_FLOAT64, count, style);
    if (dtype == DTYPE_FLOAT32)
        return print_floats(out, elements, DTYPE_FLOAT32, count, style);
    if (dtype_in(dtype, DTYPES_HALF))
        return print_floats(out, elements, dtype, count, style);
    if (dtype_in(dtype, DTYPES_TIME))
        return print_times(out, elements, dtype, count, style);
    if (dtype != DTYPE_BOOL)
        return print_integers(out, elements, dtype, count, style);
    for (size_t i = 0; i < count; i++) {
        bool value = ((const uint8_t *)elements)[i];
        memcpy(out, value ? "true," : "false,", 6);
        out += 6 - value;
    }
    return out;
}

bool numbers_use_vectors(DType dtype, NumberStyle style) {
    return digit_kernels()->print && dtype_in(dtype, DTYPES_NUMBER) &&
           !dtype_in(dtype, DTYPES_HALF) && !is_quoted(dtype, style);
}

char *numbers_print(char *out, const void *elements, DType dtype, size_t count, NumberStyle style) {
    enum { MIN_WORTH_A_VECTOR = 4 };
    return count >= MIN_WORTH_A_VECTOR && numbers_use_vectors(dtype, style)
               ? digit_kernels()->print(out, elements, dtype, count, style, numbers_print_singly)
               : numbers_print_singly(out, elements, dtype, count, style);
}
