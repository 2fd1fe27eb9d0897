/* One seeded stream of random numbers, the same on every machine. It restarts with each test. */
#pragma once

#include "core/base/base.h"

void random_seed(uint64_t seed);
uint64_t random_bits(void);
void random_bytes(void *bytes, size_t count);

/* From 0 up to, and not including, `bound`, or 1. */
size_t random_below(size_t bound);
double random_fraction(void);

static inline int random_between(int lowest, int highest) {
    return lowest + (int)random_below((size_t)(highest - lowest) + 1);
}

static inline bool one_in(size_t times) {
    return random_below(times) == 0;
}

#define RANDOM_ITEM(array) ((array)[random_below(COUNT_OF(array))])
