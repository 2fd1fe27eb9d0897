/* Scale a float32 by the power of ten that brings the gap between it and its neighbours to between
 * 1 and 10. The decimals that read back as it then include a whole number, and at most one multiple
 * of ten. That multiple, or else the nearest whole number, has the fewest digits.
 *
 * From 2^-16 up to 2^23 the power is at most 10^12, so doubles hold every step of this exactly. */
#include "api/codec/kernels/digits.h"

#ifdef __AVX2__
#include <immintrin.h>

enum { BLOCK = 64, WIDTH = 16, LEAST_EXPONENT = 127 - 16, MOST_EXPONENT = 127 + 22 };

typedef int32_t Four __attribute__((vector_size(16)));

typedef struct Block {
    uint32_t places[BLOCK]; /* digits after the point; 0 for a value that is not covered */
    Four upper[BLOCK / 4], lower[BLOCK / 4];
    _Alignas(32) char digits[BLOCK + 1][WIDTH]; /* right-aligned, with a 0 for the point */
} Block;

static inline __m256d nearest_whole(__m256d value) {
    return _mm256_round_pd(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

static inline __m256d widened(Four bits) {
    return _mm256_cvtps_pd((__m128)bits);
}

static ALWAYS_INLINE void find_digits(Block *block, const float *values, size_t count) {
    static const double powers[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    for (size_t i = 0; i < count; i += 4) {
        Four bits = (Four)_mm_loadu_ps(values + i) & INT32_MAX, exponent = bits >> 23;
        Four covered = (exponent >= LEAST_EXPONENT) & (exponent <= MOST_EXPONENT);
        Four places = ((((150 - exponent) * 1233 >> 12) + 1) & covered) | ((bits == 0) & 1);
        bits &= covered;
        __m256d scale = {powers[places[0]], powers[places[1]], powers[places[2]],
                         powers[places[3]]};
        __m256d value = widened(bits), scaled = value * scale;

        /* The bounds are odd multiples of a power of two below 1, so neither is a multiple of ten.
         */
        __m256d above = (value + widened(bits + 1)) * 0.5 * scale;
        __m256d below = (value + widened(bits + covered)) * 0.5 * scale;
        __m256d tens = _mm256_floor_pd(above * 0.1) * 10, whole = nearest_whole(scaled);
        whole += (__m256d)((whole < below) & (__m256i)_mm256_set1_pd(1));
        __m256d digits = _mm256_blendv_pd(whole, tens, (__m256d)(tens > below));

        /* Nine more times the whole part moves it one place left, and opens a 0 for the point. */
        digits += _mm256_floor_pd(value) * 9 * scale;
        __m256d upper = _mm256_floor_pd((digits + 0.5) * 1e-8);
        memcpy(&block->places[i], &places, sizeof places);
        block->upper[i / 4] = (Four)_mm256_cvtpd_epi32(upper);
        block->lower[i / 4] = (Four)_mm256_cvtpd_epi32(digits - upper * 1e8);
    }
}

/* Four numbers of 8 digits, each split in two, then in two again, and again. */
static inline __m256i characters_of(__m128i numbers) {
    __m256i eights = _mm256_cvtepu32_epi64(numbers), ten_thousand = _mm256_set1_epi64x(10000);
    __m256i high = _mm256_srli_epi64(_mm256_mul_epu32(eights, _mm256_set1_epi64x(109951163)), 40);
    __m256i fours = high | (eights - _mm256_mul_epu32(high, ten_thousand)) << 32;
    high = _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)), 3);
    __m256i twos = high | (fours - _mm256_mullo_epi16(high, _mm256_set1_epi16(100))) << 16;
    high = _mm256_mulhi_epu16(twos, _mm256_set1_epi16(6554));
    __m256i ones = high | (twos - _mm256_mullo_epi16(high, _mm256_set1_epi16(10))) << 8;
    return ones | _mm256_set1_epi8('0');
}

static ALWAYS_INLINE void spell_digits(Block *block, size_t count) {
    for (size_t i = 0; i < count; i += 4) {
        __m128i upper = (__m128i)block->upper[i / 4], lower = (__m128i)block->lower[i / 4];
        __m256i *rows = (__m256i *)block->digits[i];
        rows[0] = characters_of(_mm_unpacklo_epi32(upper, lower));
        rows[1] = characters_of(_mm_unpackhi_epi32(upper, lower));
    }
}

/* Copies each row from its first digit to its last, and one on each side of the point at least. */
static ALWAYS_INLINE char *join_digits(char *out, const Block *block, const float *values,
                                       size_t count, NumberStyle style) {
    for (size_t i = 0; i < count; i++) {
        uint32_t places = block->places[i], point = WIDTH - 1 - places, bits;
        if (UNLIKELY(places == 0)) {
            out = float32_print_singly(out, values + i, 1, style);
            continue;
        }
        __m128i row = _mm_load_si128((const __m128i *)block->digits[i]);
        uint32_t shown = (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(row, _mm_set1_epi8('0')));
        shown |= 5U << point >> 1;
        uint32_t first = _tzcnt_u32(shown), length = 32 - _lzcnt_u32(shown) - first;
        memcpy(&bits, values + i, sizeof bits);
        *out = '-';
        out += bits >> 31;
        memcpy(out, (const char *)block->digits + i * WIDTH + first, WIDTH);
        out[point - first] = '.';
        out[length] = ',';
        out += length + 1;
    }
    return out;
}
#endif

static char *print_float32(char *out, const float *values, size_t count, NumberStyle style) {
#ifdef __AVX2__
    for (size_t step; count >= 4; values += step, count -= step) {
        Block block;
        step = min_size(BLOCK, count / 4 * 4);
        find_digits(&block, values, step);
        spell_digits(&block, step);
        out = join_digits(out, &block, values, step, style);
    }
#endif
    return float32_print_singly(out, values, count, style);
}

const DigitKernels THIS_ISA(digit_kernels) = {print_float32};
