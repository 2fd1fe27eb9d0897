/* Dividing many integers by one positive divisor, with a multiplication in place of a division. */
#pragma once

#include "core/base/base.h"

typedef struct Divisor {
    uint64_t value, reciprocal; /* the second in units of 2^-64, rounded down */
} Divisor;

static inline Divisor divisor_of(int64_t value) {
    return (Divisor){(uint64_t)value, UINT64_MAX / (uint64_t)value};
}

/* The quotient, rounded down. That of a negative number is the complement of its complement's.
 * Below 2^63 the estimate is short by less than 1, so one correction makes it exact. */
static inline int64_t divide_down(int64_t dividend, Divisor divisor) {
    uint64_t sign = dividend < 0 ? UINT64_MAX : 0, size = (uint64_t)dividend ^ sign;
    uint64_t quotient = (uint64_t)((uint128_t)size * divisor.reciprocal >> 64);
    quotient += size - quotient * divisor.value >= divisor.value;
    return (int64_t)(quotient ^ sign);
}
