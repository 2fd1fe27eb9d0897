/* The digits of a number, as Python's formats have them. */
#include "api/program/python/str.h"

#include "core/number/decimal.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_PRECISION = 6, MIN_PLAIN_EXPONENT = -4, MAX_PLAIN_DIGITS = 16 };

void print_integer(char out[MAX_DIGITS_LENGTH], uint128_t magnitude, unsigned base) {
    char digits[128];
    size_t start = sizeof digits;
    do
        digits[--start] = "0123456789abcdef"[magnitude % base];
    while (magnitude /= base);
    *(char *)mempcpy(out, digits + start, sizeof digits - start) = '\0';
}

/* A number is its digits, with a point after the first, times 10 ** exponent. */
typedef struct Significand {
    char digits[MAX_DIGITS_LENGTH];
    int count, exponent;
} Significand;

/* The fewest digits that read back as the same float. */
static void find_shortest(double magnitude, Significand *number) {
    Decimal decimal = magnitude == 0 ? (Decimal){0} : decimal_of_double(magnitude);
    print_integer(number->digits, decimal.digits, 10);
    number->count = (int)strlen(number->digits);
    number->exponent = decimal.exponent + number->count - 1;
}

static void find_rounded(double magnitude, int count, Significand *number) {
    snprintf(number->digits, sizeof number->digits, "%#.*e", count - 1, magnitude);
    number->count = count;
    number->exponent = (int)strtol(number->digits + count + 2, NULL, 10);
    memmove(number->digits + 1, number->digits + 2, (size_t)count - 1);
}

/* The type 'g', or none, which always shows that the number is a float. */
static void print_general(char *out, double magnitude, const Format *format) {
    Significand number;
    int plain_digits = MAX_PLAIN_DIGITS;
    if (!format->type && format->precision < 0) {
        find_shortest(magnitude, &number);
    } else {
        int count = format->precision < 0 ? DEFAULT_PRECISION
                    : format->precision   ? format->precision
                                          : 1;
        find_rounded(magnitude, count, &number);
        plain_digits = count - !format->type;
    }
    while (!format->is_alternate && number.count > 1 && number.digits[number.count - 1] == '0')
        number.count--;
    bool is_plain = number.exponent >= MIN_PLAIN_EXPONENT && number.exponent < plain_digits;
    int point = is_plain ? number.exponent + 1 : 1, least = point + (is_plain && !format->type);
    int end = number.count > least ? number.count : least;
    for (int i = point > 0 ? 0 : point - 1; i < end; i++) {
        *out++ = i >= 0 && i < number.count ? number.digits[i] : '0';
        if (i + 1 == point && (point < end || format->is_alternate))
            *out++ = '.';
    }
    *out = '\0';
    if (!is_plain)
        snprintf(out, sizeof "e+308", "e%+03d", number.exponent % 1000);
}

void print_real(char out[MAX_DIGITS_LENGTH], double magnitude, const Format *format) {
    int type = tolower(format->type),
        precision = format->precision < 0 ? DEFAULT_PRECISION : format->precision;
    if (!isfinite(magnitude))
        snprintf(out, MAX_DIGITS_LENGTH, isnan(magnitude) ? "nan" : "inf");
    else if (type == 'e')
        snprintf(out, MAX_DIGITS_LENGTH, format->is_alternate ? "%#.*e" : "%.*e", precision,
                 magnitude);
    else if (type == 'f' || type == '%')
        snprintf(out, MAX_DIGITS_LENGTH, format->is_alternate ? "%#.*f" : "%.*f", precision,
                 magnitude);
    else
        print_general(out, magnitude, format);
}
