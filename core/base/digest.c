#include "core/base/digest.h"

#include <sys/random.h>

static inline uint64_t mix(uint64_t digest, uint64_t word) {
    uint128_t product = (uint128_t)(digest ^ word) * 0x9E3779B97F4A7C15;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + digest + 1;
}

uint64_t digest_add(uint64_t digest, Text text) {
    uint64_t word;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        digest = mix(digest, word);
    }
    for (word = 0; at < text.length; at++)
        word = word << 8 | (unsigned char)text.bytes[at];
    return mix(mix(digest, word), text.length);
}

void random_fill(void *bytes, size_t size) {
    while (getrandom(bytes, size, 0) != (ssize_t)size) /* only a signal can cut it short */
        continue;
}

uint64_t random_token(void) {
    uint64_t token = 0;
    random_fill(&token, sizeof token);
    return token;
}
