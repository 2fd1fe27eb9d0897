/* Runs of float16 to float32 and back. No compiler finds x86's instructions for that by itself. The
 * plain loops finish what they leave, with the same bits. */
#pragma once

#include "core/base/half.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

static ALWAYS_INLINE void widen_float16(void *restrict to, const void *restrict from,
                                        size_t count) {
    float *floats = to;
    const uint16_t *halves = from;
#ifdef __AVX512F__
    for (; count >= 16; count -= 16, floats += 16, halves += 16)
        _mm512_storeu_ps(floats, _mm512_cvtph_ps(_mm256_loadu_si256((const void *)halves)));
#elif defined(__F16C__)
    for (; count >= 8; count -= 8, floats += 8, halves += 8)
        _mm256_storeu_ps(floats, _mm256_cvtph_ps(_mm_loadu_si128((const void *)halves)));
#endif
    for (size_t i = 0; i < count; i++)
        floats[i] = float16_to_float(halves[i]);
}

static inline void narrow_to_float16(void *restrict to, const void *restrict from, size_t count) {
    uint16_t *halves = to;
    const float *floats = from;
#ifdef __F16C__
    for (; count >= 8; count -= 8, floats += 8, halves += 8)
        _mm_storeu_si128((void *)halves,
                         _mm256_cvtps_ph(_mm256_loadu_ps(floats), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (size_t i = 0; i < count; i++)
        halves[i] = float16_from_float(floats[i]);
}
