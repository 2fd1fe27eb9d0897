#include "api/codec/kernels/decimals.h"

#include "core/base/half.h"

enum { MAX_WHOLE_DIGITS = 15, MAX_PLACES = 22 }; /* 10^22 is the last that a double holds */

#define POWERS_OF_TEN(sign)                                                                        \
    sign 1e0, sign 1e1, sign 1e2, sign 1e3, sign 1e4, sign 1e5, sign 1e6, sign 1e7, sign 1e8,      \
        sign 1e9, sign 1e10, sign 1e11, sign 1e12, sign 1e13, sign 1e14, sign 1e15, sign 1e16,     \
        sign 1e17, sign 1e18, sign 1e19, sign 1e20, sign 1e21, sign 1e22

/* What divides a token's digits: by its decimal places, plus NEGATIVE if it is. */
enum { REFUSED = MAX_PLACES + 1, NEGATIVE = 32 };
static const double divisors[] = {POWERS_OF_TEN(+), NAN, [NEGATIVE] = POWERS_OF_TEN(-), NAN};

/* With 15 digits at most, both sides of the division are exact, so it rounds correctly. */
static double read_one(const char *at, const char *end, const DecimalLimits *limits) {
    at += *at == ' ';
    bool negative = *at == '-';
    const char *first = at + negative, *point = end;
    if (end - first < 1 || end - first > MAX_WHOLE_DIGITS)
        return NAN;
    int64_t digits = 0;
    for (at = first; at < end; at++) {
        if (*at >= '0' && *at <= '9')
            digits = 10 * digits + (*at - '0');
        else if (*at == '.' && point == end && at > first && at + 1 < end)
            point = at;
        else
            return NAN;
    }
    double value =
        (double)digits / divisors[negative * NEGATIVE + (point < end ? end - point - 1 : 0)];
    uint64_t dropped = limits->dropped_bits;
    bool refused = (*first == '0' && point - first > 1) || fabs(value) > limits->largest ||
                   (value != 0 && fabs(value) < limits->smallest) ||
                   (double_bits(value) & dropped) == dropped / 2 + 1;
    return refused ? NAN : value;
}

#ifdef __AVX2__
#include <immintrin.h>

enum { WINDOW = 32 /* bytes that end with a token */, BLOCK = 64 };

typedef int32_t Eight __attribute__((vector_size(32)));

static inline __m256i load(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

/* All ones in the last `count` bytes. */
static inline __m256i last_bytes(size_t count) {
    _Alignas(64) static const int64_t ramp[8] = {0, 0, 0, 0, -1, -1, -1, -1};
    return load((const char *)ramp + count);
}

/* Each step below is a short loop over a block of tokens. As one loop they would be a chain of
 * dependent instructions too long for the CPU to overlap with the next token's. */
typedef struct Block {
    Eight heads[BLOCK / 8];       /* the first four bytes */
    Eight lengths[BLOCK / 8];     /* then: of the digits alone */
    Eight after_point[BLOCK / 8]; /* bytes after the window's last point; 32 if it has none */
    Eight divisors[BLOCK / 8];    /* positions in that table */
    __m256i groups[BLOCK / 2];    /* of 8 digits: the 1st and 3rd of four tokens, then the others */
} Block;

#define LANE(array, i) ((int32_t *)(array))[i]

static ALWAYS_INLINE void measure(Block *block, const char *text, const size_t *begins,
                                  const size_t *ends, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        __m256i points = _mm256_cmpeq_epi8(load(text + ends[i] - WINDOW), _mm256_set1_epi8('.'));
        LANE(block->after_point, i) = (int32_t)_lzcnt_u32((uint32_t)_mm256_movemask_epi8(points));
        LANE(block->lengths, i) = (int32_t)min_size(ends[i] - begins[i], 99);
        memcpy(&LANE(block->heads, i), text + begins[i], sizeof(int32_t));
    }
}

/* Checks all of the grammar but that the digits are digits. A comparison is -1 where it holds. */
static ALWAYS_INLINE void judge(Block *block, size_t count, int32_t longest) {
    for (size_t i = 0; i < count / 8; i++) {
        Eight head = block->heads[i], after_point = block->after_point[i];
        Eight spaced = (head & 0xFF) == ' ';
        head >>= spaced & 8;
        Eight negative = (head & 0xFF) == '-';
        head >>= negative & 8;
        Eight length = block->lengths[i] + spaced + negative, has_point = after_point < length;
        Eight digits = length + has_point, places = after_point & has_point,
              whole = digits - places;
        Eight bad = (length > longest) | (whole < 1) | (whole > MAX_WHOLE_DIGITS) |
                    (((head & 0xFF) == '0') & (whole > 1)) | (has_point & (places == 0)) |
                    (places > MAX_PLACES);
        block->lengths[i] = digits & ~bad;
        block->divisors[i] = (places & ~bad) | (REFUSED & bad) | (negative & NEGATIVE);
    }
}

/* The values of a token's digits, right-aligned and without the point. */
static ALWAYS_INLINE __m256i align_digits(const Block *block, const char *end, size_t i) {
    __m256i window = _mm256_blendv_epi8(load(end - WINDOW - 1), load(end - WINDOW),
                                        last_bytes((uint32_t)LANE(block->after_point, i)));
    return _mm256_sub_epi8(window, _mm256_set1_epi8('0')) &
           last_bytes((uint32_t)LANE(block->lengths, i));
}

/* Two tokens' digits as numbers of 8 digits: a0 a1 b0 b1 | a2 a3 b2 b3. */
static inline __m256 fold_digits(__m256i a, __m256i b) {
    __m256i tens = _mm256_set1_epi16(1 << 8 | 10), hundreds = _mm256_set1_epi32(1 << 16 | 100);
    a = _mm256_madd_epi16(_mm256_maddubs_epi16(a, tens), hundreds);
    b = _mm256_madd_epi16(_mm256_maddubs_epi16(b, tens), hundreds);
    return (__m256)_mm256_madd_epi16(_mm256_packus_epi32(a, b), _mm256_set1_epi32(1 << 16 | 10000));
}

/* The correctly rounded quotient of (upper * 10^8 + lower) and an exact divisor, or NaN.
 *
 * The dividend is held exactly, as high + low. A first quotient is within a few ulp, and the fused
 * remainder corrects it to about 2^-100 of its size. If both ends of a margin a thousand times as
 * wide round to the same double, then so does the true quotient, which lies between them. */
static inline __m256d divide_exactly(__m256d upper, __m256d lower, __m256d divisor) {
    __m256d shift = _mm256_set1_pd(1e8), product = upper * shift, high = product + lower;
    __m256d low = (lower - (high - product)) + _mm256_fmsub_pd(upper, shift, product);
    __m256d inverse = 1.0 / divisor, quotient = high * inverse;
    __m256d correction = (_mm256_fnmadd_pd(quotient, divisor, high) + low) * inverse;
    __m256d margin = quotient * 0x1p-90;
    __m256d outer = quotient + (correction + margin), inner = quotient + (correction - margin);
    return (__m256d)((__m256i)outer | (outer != inner) | (upper >= 1e15));
}

static ALWAYS_INLINE void fold(Block *block, const char *text, const size_t *ends, size_t count) {
    for (size_t i = 0; i < count; i += 4) {
        __m256i a = align_digits(block, text + ends[i], i);
        __m256i b = align_digits(block, text + ends[i + 1], i + 1);
        __m256i c = align_digits(block, text + ends[i + 2], i + 2);
        __m256i d = align_digits(block, text + ends[i + 3], i + 3);
        __m256i highest = _mm256_max_epu8(_mm256_max_epu8(a, b), _mm256_max_epu8(c, d));
        if (UNLIKELY(_mm256_movemask_epi8(_mm256_adds_epu8(highest, _mm256_set1_epi8(127 - 9)))))
            for (size_t j = i; j < i + 4; j++) /* one of them holds something else */
                LANE(block->divisors, j) = REFUSED;
        __m256 ab = fold_digits(a, b), cd = fold_digits(c, d);
        block->groups[i / 2] = (__m256i)_mm256_shuffle_ps(ab, cd, 0x88);
        block->groups[i / 2 + 1] = (__m256i)_mm256_shuffle_ps(ab, cd, 0xDD);
    }
}

static ALWAYS_INLINE void divide(double *values, const Block *block, size_t count) {
    const __m128i *groups = (const __m128i *)block->groups;
    for (size_t i = 0; i < count; i += 4) {
        const int32_t *at = &LANE(block->divisors, i);
        __m256d divisor = {divisors[at[0]], divisors[at[1]], divisors[at[2]], divisors[at[3]]};
        __m256d upper = _mm256_cvtepi32_pd(groups[i + 1]),
                lower = _mm256_cvtepi32_pd(groups[i + 3]);
        __m128i top = groups[i] | groups[i + 2];
        if (_mm_testz_si128(top, top) && _mm256_movemask_pd(upper - 9e7) == 0xF) {
            /* Below 2^53 the dividend is exact, so one division rounds correctly. */
            _mm256_storeu_pd(values + i, (upper * 1e8 + lower) / divisor);
        } else {
            upper += _mm256_cvtepi32_pd(groups[i]) * 1e16 + _mm256_cvtepi32_pd(groups[i + 2]) * 1e8;
            _mm256_storeu_pd(values + i, divide_exactly(upper, lower, divisor));
        }
    }
}

static ALWAYS_INLINE bool apply_limits(double *values, size_t count, DecimalLimits limits) {
    long long dropped = (long long)limits.dropped_bits;
    __m256i any = _mm256_setzero_si256();
    for (size_t i = 0; i < count; i += 4) {
        __m256i bits = load(values + i);
        __m256d size = (__m256d)(bits & INT64_MAX);
        __m256i refused = ~(size <= limits.largest) | ((size < limits.smallest) & (size != 0)) |
                          ((bits & dropped) == dropped / 2 + 1);
        _mm256_storeu_pd(values + i, (__m256d)(bits | refused));
        any |= refused;
    }
    return _mm256_testz_si256(any, any);
}

/* `count` is a multiple of 8. */
static bool read_block(double *values, const char *text, const size_t *begins, const size_t *ends,
                       size_t count, const DecimalLimits *limits) {
    Block block;
    measure(&block, text, begins, ends, count);
    judge(&block, count, (int32_t)limits->longest);
    fold(&block, text, ends, count);
    divide(values, &block, count);
    return apply_limits(values, count, *limits);
}
#endif

static bool read_each(double *values, Text text, const size_t *begins, const size_t *ends,
                      size_t first, size_t last, const DecimalLimits *limits) {
    bool complete = true;
    for (size_t i = first; i < last; i++) {
        values[i] = read_one(text.bytes + begins[i], text.bytes + ends[i], limits);
        complete &= !isnan(values[i]);
    }
    return complete;
}

static bool read_decimals(double *values, Text text, const size_t *begins, const size_t *ends,
                          size_t count, const DecimalLimits *limits) {
#ifdef __AVX2__
    /* The loads around a token must stay inside the text, so its first and last few go singly. */
    size_t first = 0, last = count;
    while (first < last && ends[first] <= WINDOW)
        first++;
    while (first < last && begins[last - 1] + sizeof(int32_t) > text.length)
        last--;
    if (last - first >= 8) {
        bool complete = read_each(values, text, begins, ends, 0, first, limits);
        for (size_t at = first, step; at < last; at += step) {
            at = min_size(at, last - 8); /* the last eight may overlap those before */
            step = min_size(BLOCK, (last - at) / 8 * 8);
            complete &= read_block(values + at, text.bytes, begins + at, ends + at, step, limits);
        }
        return read_each(values, text, begins, ends, last, count, limits) && complete;
    }
#endif
    return read_each(values, text, begins, ends, 0, count, limits);
}

const DecimalKernels THIS_ISA(decimal_kernels) = {read_decimals};
