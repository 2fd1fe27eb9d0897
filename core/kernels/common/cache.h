/* Hints for loops that are as fast as memory lets them be. */
#pragma once

#include "core/base/base.h"

#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { CACHE_LINE = 64 };

/* A result this large would not stay in the cache, so it is written past it. */
static inline bool exceeds_cache(size_t bytes) {
    return bytes >= 16 * MIB;
}

/* As a pointer, a sum past the end of the data would be undefined. */
static inline const void *address_past(const void *data, uintptr_t bytes) {
    return (const void *)((uintptr_t)data + bytes); // NOLINT(performance-no-int-to-ptr)
}

/* Asks for bytes that will probably be read soon. They need not exist. */
static inline void prefetch(const void *data, ptrdiff_t offset, size_t length) {
#pragma GCC unroll 4
    for (size_t at = 0; at < length; at += CACHE_LINE)
        __builtin_prefetch(address_past(data, (uintptr_t)offset + at), 0, 2);
}

/* Prefetches into the first-level cache, for a loop that reads one stream a little at a time. */
static inline void prefetch_near(const void *data, ptrdiff_t offset, size_t length) {
#pragma GCC unroll 8
    for (size_t at = 0; at < length; at += CACHE_LINE)
        __builtin_prefetch(address_past(data, (uintptr_t)offset + at));
}

static inline void stream_line(char *to, const char *from) {
#if defined(__AVX512F__)
    _mm512_stream_si512((void *)to, _mm512_loadu_si512(from));
#elif defined(__AVX__)
    __m256i first = _mm256_loadu_si256((const void *)from),
            second = _mm256_loadu_si256((const void *)(from + sizeof first));
    _mm256_stream_si256((void *)to, first);
    _mm256_stream_si256((void *)(to + sizeof first), second);
#elif defined(__SSE2__)
#pragma GCC unroll 4
    for (size_t at = 0; at < CACHE_LINE; at += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
#else
    memcpy(to, from, CACHE_LINE);
#endif
}

/* Copies without first reading what it overwrites. Call stream_finish before another thread looks.
 */
static inline void stream_copy(char *to, const char *from, size_t length) {
    size_t done = min_size(-(uintptr_t)to % CACHE_LINE, length);
    if (done > 0)
        memcpy(to, from, done);
#pragma GCC unroll 4
    for (; done + CACHE_LINE <= length; done += CACHE_LINE)
        stream_line(to + done, from + done);
    if (done < length)
        memcpy(to + done, from + done, length - done);
}

static inline void stream_finish(void) {
#ifdef __SSE2__
    _mm_sfence();
#endif
}
