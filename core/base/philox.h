/* Philox4x64-10, the counter-based generator of Salmon, Moraes, Dror and Shaw. Any part of a stream
 * is a function of the key and a counter, so threads share no state. It is not for secrets. */
#pragma once

#include "core/base/base.h"

enum { PHILOX_WORDS = 4, PHILOX_ROUNDS = 10 };

typedef struct PhiloxKey {
    uint64_t low, high;
} PhiloxKey;

/* The words for one counter, of whose 256 bits the caller chooses the lower half. */
static inline void philox(PhiloxKey key, uint64_t low, uint64_t high,
                          uint64_t words[PHILOX_WORDS]) {
    uint64_t a = low, b = high, c = 0, d = 0;
#pragma GCC unroll 10
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        uint128_t first = (uint128_t)a * 0xD2E7470EE14C6C93;
        uint128_t second = (uint128_t)c * 0xCA5A826395121157;
        a = (uint64_t)(second >> 64) ^ b ^ key.low;
        b = (uint64_t)second;
        c = (uint64_t)(first >> 64) ^ d ^ key.high;
        d = (uint64_t)first;
        key.low += 0x9E3779B97F4A7C15;
        key.high += 0xBB67AE8584CAA73B;
    }
    words[0] = a;
    words[1] = b;
    words[2] = c;
    words[3] = d;
}

/* The words of a key's stream from `first`, a multiple of PHILOX_WORDS, with `count` rounded up to
 * one. The counter starts at 1, so this is the stream of NumPy's `Philox(key=...)`. */
static inline void philox_stream(PhiloxKey key, size_t first, size_t count, uint64_t *words) {
    for (size_t i = 0; i < count; i += PHILOX_WORDS)
        philox(key, (first + i) / PHILOX_WORDS + 1, 0, words + i);
}
