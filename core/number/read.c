#include "core/number/read.h"
#include "core/tensor/floats.h"

#include "core/drivers/common/convert.h"
#include "core/number/decimal.h"

#include <stdio.h>

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* A number's magnitude as 0.DIGITS * 10^scale, with no zero at either end of the digits. A point
 * may stand among them. */
typedef struct Digits {
    const char *first, *end;
    int64_t scale;
    bool is_written_as_integer;
} Digits;

static bool parse_exponent(const char *at, const char *end, int64_t *exponent) {
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || skip_digits(at, end) != end)
        return false;
    for (; at < end && *exponent < INT64_MAX / 100; at++) /* far past any range, so it may stop */
        *exponent = 10 * *exponent + (*at - '0');
    *exponent = negative ? -*exponent : *exponent;
    return true;
}

static bool parse_digits(Text text, Digits *digits) {
    const char *end = text.bytes + text.length;
    const char *first = text.bytes + (text.length > 0 && text.bytes[0] == '-');
    const char *point = skip_digits(first, end), *last = point;
    if (point == first || (*first == '0' && point - first > 1))
        return false;
    if (point < end && *point == '.') {
        last = skip_digits(point + 1, end);
        if (last == point + 1)
            return false;
    }
    int64_t exponent = 0;
    if (last < end && ((*last | 0x20) != 'e' || !parse_exponent(last + 1, end, &exponent)))
        return false;

    while (first < last && (*first == '0' || *first == '.'))
        first++;
    while (first < last && (last[-1] == '0' || last[-1] == '.'))
        last--;
    int64_t scale = first == last ? 0 : exponent + (point - first) + (first > point);
    *digits = (Digits){first, last, scale, point == end};
    return true;
}

/* The next digit, or -1 after the last. */
static int take_digit(Digits *digits) {
    if (digits->first == digits->end)
        return -1;
    digits->first += *digits->first == '.';
    return *digits->first++ - '0';
}

/* Compares magnitudes, neither of them 0, as strcmp does. */
static int compare_digits(Digits a, const char *number) {
    Digits b = {0};
    parse_digits(text_of(number), &b);
    if (a.scale != b.scale)
        return a.scale < b.scale ? -1 : 1;
    for (;;) {
        int x = take_digit(&a), y = take_digit(&b);
        if (x != y || x < 0)
            return x - y;
    }
}

/* For a double that is an integer or lies between two halves: those have few enough digits. */
static int compare_with_double(Digits digits, double value) {
    char exact[330];
    snprintf(exact, sizeof exact, fabs(value) < 0x1p53 ? "%.100e" : "%.0f", value);
    return compare_digits(digits, exact);
}

bool number_is_well_formed(Text text) {
    Digits digits;
    return parse_digits(text, &digits);
}

bool number_is_non_finite(Text text, double *value) {
    *value = text_is(text, "Infinity") ? INFINITY : text_is(text, "-Infinity") ? -INFINITY : NAN;
    return !isnan(*value) || text_is(text, "NaN");
}

static Fit read_integer(void *element, DType dtype, Digits digits, bool negative) {
    if (digits.scale > 20)
        return FIT_OUT_OF_RANGE;
    int128_t value = 0;
    for (int64_t i = 0; i < digits.scale; i++) {
        int digit = take_digit(&digits);
        value = 10 * value + (digit < 0 ? 0 : digit);
    }
    if (take_digit(&digits) >= 0)
        return FIT_NOT_WHOLE;
    value = negative ? -value : value;
    if (value < dtype_traits[dtype].lowest || value > dtype_traits[dtype].highest)
        return FIT_OUT_OF_RANGE;
    memcpy(element, &value, dtype_size(dtype)); /* little-endian */
    return FITS;
}

static Fit read_float64(double *element, Text text, Digits digits, bool is_guess) {
    *element = decimal_to_double(text.bytes, text.length);
    if (isinf(*element))
        return FIT_OUT_OF_RANGE;
    if (!is_guess || !digits.is_written_as_integer || fabs(*element) < 0x1p53)
        return FITS;
    char printed[32];
    Decimal shortest = decimal_of_double(*element);
    snprintf(printed, sizeof printed, "%" PRIu64 "e%d", shortest.digits, shortest.exponent);
    return compare_digits(digits, printed) == 0 || compare_with_double(digits, *element) == 0
               ? FITS
               : FIT_LOSES_DIGITS;
}

/* The nearest double decides, unless it lies exactly between two halves: then the digits do. */
static Fit read_half(uint16_t *element, DType dtype, Text text, Digits digits) {
    double value = decimal_to_double(text.bytes, text.length);
    uint16_t inner = half_from_double(dtype, value * (1 - 0x1p-53));
    uint16_t outer = half_from_double(dtype, value * (1 + 0x1p-52));
    *element = half_from_double(dtype, value);
    /* Two decimals of 15 digits or fewer are never nearest to the same double. */
    bool is_exact = text.length <= 15 && fabs(value) < 1e7 && value * 256 == trunc(value * 256);
    if (inner != outer && !is_exact && (double_bits(value) & 0xFFFF) == 0) {
        int side = compare_with_double(digits, value);
        *element = side < 0 ? inner : side > 0 ? outer : *element;
    }
    return (*element & 0x7FFF) == float_infinity_bits(dtype) ? FIT_OUT_OF_RANGE : FITS;
}

Fit number_read(void *element, DType dtype, Text text, bool is_guess) {
    Digits digits;
    if (!parse_digits(text, &digits)) {
        double value;
        if (!number_is_non_finite(text, &value))
            return FIT_NOT_A_NUMBER;
        convert_elements(element, dtype, &value, DTYPE_FLOAT64, 1);
        return dtype_in(dtype, DTYPES_FLOAT) ? FITS : FIT_NOT_WHOLE;
    }
    if (dtype == DTYPE_FLOAT64)
        return read_float64(element, text, digits, is_guess);
    if (dtype == DTYPE_FLOAT32) {
        *(float *)element = decimal_to_float(text.bytes, text.length);
        return isinf(*(float *)element) ? FIT_OUT_OF_RANGE : FITS;
    }
    if (dtype_in(dtype, DTYPES_HALF))
        return read_half(element, dtype, text, digits);
    return read_integer(element, dtype, digits, text.bytes[0] == '-');
}
