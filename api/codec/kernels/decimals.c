#include "api/codec/kernels/decimals.h"

#include "core/half.h"

enum { MOST_WHOLE_DIGITS = 15, MOST_PLACES = 22 }; /* 10^22 is the last that a double holds */

#define POWERS_OF_TEN(sign)                                                                        \
    sign 1e0, sign 1e1, sign 1e2, sign 1e3, sign 1e4, sign 1e5, sign 1e6, sign 1e7, sign 1e8,      \
        sign 1e9, sign 1e10, sign 1e11, sign 1e12, sign 1e13, sign 1e14, sign 1e15, sign 1e16,     \
        sign 1e17, sign 1e18, sign 1e19, sign 1e20, sign 1e21, sign 1e22

/* What divides a token's digits: by its sign, then by its decimal places. */
enum { REFUSED = MOST_PLACES + 1 };
static const double divisors[2][32] = {{POWERS_OF_TEN(+), NAN}, {POWERS_OF_TEN(-), NAN}};

/* With 15 digits at most, both sides of the division are exact, so it rounds correctly. */
static double read_one(const char *at, const char *end, const DecimalLimits *limits) {
    bool negative = *at == '-';
    const char *first = at + negative, *point = end;
    if (end - first < 1 || end - first > MOST_WHOLE_DIGITS)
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
    double value = (double)digits / divisors[negative][point < end ? end - point - 1 : 0];
    uint64_t dropped = limits->dropped_bits;
    bool refused = (*first == '0' && point - first > 1) || fabs(value) > limits->largest ||
                   (value != 0 && fabs(value) < limits->smallest) ||
                   (double_bits(value) & dropped) == dropped / 2 + 1;
    return refused ? NAN : value;
}

#ifdef __AVX2__
#include <immintrin.h>

enum { WINDOW = 32 };

static inline __m256i load(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

/* All ones in the last `count` bytes. */
static inline __m256i last_bytes(size_t count) {
    _Alignas(64) static const int64_t ramp[8] = {0, 0, 0, 0, -1, -1, -1, -1};
    return load((const char *)ramp + count);
}

/* The values of a token's digits, right-aligned and without the point. Anything else in the token
 * comes out above 9, and any other fault makes the divisor NaN. */
static ALWAYS_INLINE __m256i align_digits(const char *begin, const char *end, size_t longest,
                                          const double **divisor) {
    size_t negative = *begin == '-', length = (size_t)(end - begin) - negative;
    __m256i window = load(end - WINDOW);
    __m256i points = _mm256_cmpeq_epi8(window, _mm256_set1_epi8('.'));
    size_t after_point = _lzcnt_u32((uint32_t)_mm256_movemask_epi8(points));
    size_t has_point = after_point < length, digits = length - has_point;
    size_t places = after_point & -has_point;

    /* Signs, zeros and lengths are as good as random, so none of this may branch. */
    size_t most_whole = MOST_WHOLE_DIGITS >> 3 * (begin[negative] == '0');
    size_t bad = (digits - places - 1 >= most_whole) | (length > longest) | (places < has_point);
    *divisor = &divisors[negative][min_size(places | -bad, REFUSED)];

    window = _mm256_blendv_epi8(load(end - WINDOW - 1), window, last_bytes(after_point));
    window = _mm256_sub_epi8(window, _mm256_set1_epi8('0'));
    return _mm256_and_si256(window, last_bytes(min_size(digits, WINDOW)));
}

/* Two tokens' digits as numbers of 8 digits: a0 a1 b0 b1 | a2 a3 b2 b3. */
static inline __m256 fold_digits(__m256i a, __m256i b) {
    __m256i tens = _mm256_set1_epi16(1 << 8 | 10), hundreds = _mm256_set1_epi32(1 << 16 | 100);
    a = _mm256_madd_epi16(_mm256_maddubs_epi16(a, tens), hundreds);
    b = _mm256_madd_epi16(_mm256_maddubs_epi16(b, tens), hundreds);
    return (__m256)_mm256_madd_epi16(_mm256_packus_epi32(a, b), _mm256_set1_epi32(1 << 16 | 10000));
}

#define HALF_AS_DOUBLES(groups, half) _mm256_cvtepi32_pd(_mm256_extracti128_si256(groups, half))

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

static ALWAYS_INLINE __m256d read_four(const char *text, const size_t *begins, const size_t *ends,
                                       const DecimalLimits *limits) {
    const double *divisor[4];
    __m256i a = align_digits(text + begins[0], text + ends[0], limits->longest, &divisor[0]);
    __m256i b = align_digits(text + begins[1], text + ends[1], limits->longest, &divisor[1]);
    __m256i c = align_digits(text + begins[2], text + ends[2], limits->longest, &divisor[2]);
    __m256i d = align_digits(text + begins[3], text + ends[3], limits->longest, &divisor[3]);
    __m256i highest = _mm256_max_epu8(_mm256_max_epu8(a, b), _mm256_max_epu8(c, d));
    if (UNLIKELY(_mm256_movemask_epi8(_mm256_adds_epu8(highest, _mm256_set1_epi8(127 - 9)))))
        return _mm256_set1_pd(NAN);

    __m256 ab = fold_digits(a, b), cd = fold_digits(c, d);
    __m256i even = (__m256i)_mm256_shuffle_ps(ab, cd, 0x88);
    __m256i odd = (__m256i)_mm256_shuffle_ps(ab, cd, 0xDD);
    __m256d upper =
        (HALF_AS_DOUBLES(even, 0) * 1e8 + HALF_AS_DOUBLES(odd, 0)) * 1e8 + HALF_AS_DOUBLES(even, 1);
    __m256d values = divide_exactly(upper, HALF_AS_DOUBLES(odd, 1),
                                    (__m256d){*divisor[0], *divisor[1], *divisor[2], *divisor[3]});

    __m256i bits = (__m256i)values;
    __m256d size = (__m256d)(bits & INT64_MAX);
    long long dropped = (long long)limits->dropped_bits;
    return (__m256d)(bits | (size > limits->largest) | ((size < limits->smallest) & (size != 0)) |
                     ((bits & dropped) == dropped / 2 + 1));
}
#endif

static bool read_decimals(double *restrict values, const char *text, const size_t *begins,
                          const size_t *ends, size_t count, const DecimalLimits *limits) {
    size_t scalar_count = count;
    bool complete = true;
#ifdef __AVX2__
    /* A token's window starts before it, so the first few of a text have none. */
    size_t first = 0;
    while (first < count && ends[first] <= WINDOW)
        first++;
    if (count - first >= 4) {
        const DecimalLimits local = *limits;
        __m256i failed = _mm256_setzero_si256();
        for (size_t next = first; next < count; next += 4) {
            size_t i = min_size(next, count - 4); /* the last four may overlap those before */
            __m256d four = read_four(text, begins + i, ends + i, &local);
            failed |= (__m256i)_mm256_cmp_pd(four, four, _CMP_UNORD_Q);
            _mm256_storeu_pd(values + i, four);
        }
        complete = _mm256_testz_si256(failed, failed);
        scalar_count = first;
    }
#endif
    for (size_t i = 0; i < scalar_count; i++) {
        values[i] = read_one(text + begins[i], text + ends[i], limits);
        complete &= !isnan(values[i]);
    }
    return complete;
}

const DecimalKernels THIS_ISA(decimal_kernels) = {read_decimals};
