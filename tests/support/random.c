#include "tests/support/random.h"

#include <string.h>

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed;
}

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_bits(void) {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

void random_bytes(void *bytes, size_t count) {
    for (size_t at = 0; at < count; at += sizeof(uint64_t))
        memcpy((char *)bytes + at, &(uint64_t){random_bits()},
               min_size(sizeof(uint64_t), count - at));
}

size_t random_below(size_t bound) {
    return (size_t)((uint128_t)random_bits() * bound >> 64);
}

double random_fraction(void) {
    return (double)(random_bits() >> 11) * 0x1p-53;
}
