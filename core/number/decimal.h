/* Decimal to binary and back, by fast_float and Dragonbox. decimal.cpp is the only C++ here. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* digits * 10^exponent */
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

/* The nearest value to a well-formed number: 0 if it is too small, and infinite if too large. */
double decimal_to_double(const char *text, size_t length);
float decimal_to_float(const char *text, size_t length);

/* The fewest digits that read back as the magnitude of a finite value other than 0. */
Decimal decimal_of_double(double value);
Decimal decimal_of_float(float value);

#ifdef __cplusplus
}
#endif
