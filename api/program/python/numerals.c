/* Reading numbers as Python spells them, for literals and for int() and float(). */
#include "api/program/python/str.h"

#include "core/number/decimal.h"

#include <ctype.h>

enum { NO_DIGIT = 99, STEPS_PER_FLOAT = 8 };

static int digit_value(char character) {
    int letter = tolower((unsigned char)character);
    return isdigit(letter)                  ? letter - '0'
           : letter >= 'a' && letter <= 'z' ? letter - 'a' + 10
                                            : NO_DIGIT;
}

/* Moves past digits, which single underscores may part, and says whether there were any. */
static bool skip_digits(Text text, size_t *at, int base) {
    size_t start = *at;
    for (size_t i = start; i < text.length; i++) {
        if (digit_value(text.bytes[i]) < base)
            *at = i + 1;
        else if (text.bytes[i] != '_' || i == start || i != *at)
            break;
    }
    return *at > start;
}

static bool skip_one_of(Text text, size_t *at, char a, char b) {
    bool is_there = *at < text.length && (text.bytes[*at] == a || text.bytes[*at] == b);
    *at += is_there;
    return is_there;
}

int base_of_prefix(Text digits) {
    int letter =
        digits.length >= 2 && digits.bytes[0] == '0' ? tolower((unsigned char)digits.bytes[1]) : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

Value int_from_digits(Python *py, Text digits, int base) {
    size_t start = 0;
    if (base != 10 && base_of_prefix(digits) == base) {
        start = 2;
        skip_one_of(digits, &start, '_', '_');
    }
    size_t end = start;
    if (!python_spend(py, digits.length) || !skip_digits(digits, &end, base) || end < digits.length)
        return NO_VALUE;
    uint128_t number = 0;
    for (size_t i = start; i < end; i++)
        if (digits.bytes[i] != '_' &&
            (__builtin_mul_overflow(number, (uint128_t)base, &number) || number > MAX_INT ||
             (number += (uint128_t)digit_value(digits.bytes[i])) > MAX_INT))
            return refuse_large_int(py);
    return int_value((int128_t)number);
}

static bool is_float_numeral(Text text) {
    size_t at = 0;
    bool has_digits = skip_digits(text, &at, 10);
    if (skip_one_of(text, &at, '.', '.'))
        has_digits |= skip_digits(text, &at, 10);
    if (skip_one_of(text, &at, 'e', 'E')) {
        skip_one_of(text, &at, '+', '-');
        has_digits &= skip_digits(text, &at, 10);
    }
    return has_digits && at == text.length;
}

Value float_from_digits(Python *py, Text digits) {
    if (!python_spend(py, STEPS_PER_FLOAT + digits.length) || !is_float_numeral(digits))
        return NO_VALUE;
    if (!memchr(digits.bytes, '_', digits.length))
        return float_value(decimal_to_double(digits.bytes, digits.length));
    char *plain = python_allocate(py, digits.length, 1);
    if (!plain)
        return NO_VALUE;
    size_t length = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (digits.bytes[i] != '_')
            plain[length++] = digits.bytes[i];
    return float_value(decimal_to_double(plain, length));
}
