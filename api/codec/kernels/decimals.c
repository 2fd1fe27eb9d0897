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
#include "api/codec/kernels/lanes.h"

/* Each lane reads one token. Its bytes are taken in words of eight, from its end backwards, and a
 * block of tokens takes only as many words as its longest needs. */
enum { MAX_WORDS = 4, WINDOW = 8 * MAX_WORDS, BLOCK = 128 };

typedef char Bytes __attribute__((vector_size(sizeof(Longs))));

/* Each step below is a short loop over a block. As one loop they would be a chain of dependent
 * instructions too long for the CPU to overlap with the next tokens'. */
typedef struct Tokens {
    Longs words[MAX_WORDS]; /* the last first: characters, then digits, then numbers of 8 digits */
    Longs head;             /* the first characters; then those after the sign */
    Longs length;           /* then: after the sign */
    Longs point;            /* the bytes from it to the end, or 0 if there is none */
    Longs places, sign, is_refused;
    Doubles size;
} Tokens;

static inline Longs load(const void *bytes) {
    Longs lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

/* The 16 bytes before the end of every other token. */
static inline Longs load_tails(const char *text, const size_t *ends) {
    __m256i low = _mm256_loadu2_m128i((const void *)(text + ends[2] - 16),
                                      (const void *)(text + ends[0] - 16));
#ifdef __AVX512F__
    __m256i high = _mm256_loadu2_m128i((const void *)(text + ends[6] - 16),
                                       (const void *)(text + ends[4] - 16));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#else
    return low;
#endif
}

/* All ones in the bytes of a word that come before the token's last `count`. */
static inline Longs before_last(Longs count, int word) {
    Longs bits = WIDE(subs_epu16)(count << 3, (Longs){0} + 64LL * word);
    return WIDE(srlv_epi64)(~(Longs){0}, bits);
}

static ALWAYS_INLINE void take(Tokens *tokens, const char *text, const size_t *begins,
                               const size_t *ends, int words) {
    Longs length = load(ends) - load(begins), head = {0};
#pragma GCC unroll 4
    for (int i = 0; i < words; i++) {
        const char *earlier = text - (ptrdiff_t)(i / 2 * 16);
        Longs even = load_tails(earlier, ends), odd = load_tails(earlier, ends + 1);
        Longs word = i % 2 ? WIDE(unpacklo_epi64)(even, odd) : WIDE(unpackhi_epi64)(even, odd);
        Longs spare = 64LL * (i + 1) - (length << 3); /* a shift that is out of range gives 0 */
        head |= WIDE(srlv_epi64)(word, spare) | WIDE(sllv_epi64)(word, -spare);
        tokens->words[i] = word;
    }
    tokens->head = head;
    tokens->length = length;
}

static inline void pass_sign(Tokens *tokens) {
    Longs head = tokens->head, is_spaced = (head & 0xFF) == ' ';
    Longs is_negative = ((head & 0xFF) == '-') | ((head & 0xFFFF) == ('-' << 8 | ' '));
    tokens->head = WIDE(srlv_epi64)(head, (is_spaced & 8) + (is_negative & 8));
    tokens->length += is_spaced + is_negative;
    tokens->sign = is_negative & INT64_MIN;
}

/* Also leaves each word with its digits' values, and zeros in place of what precedes them. */
static ALWAYS_INLINE void find_point(Tokens *tokens, int words) {
    Longs distances = {0};
#pragma GCC unroll 4
    for (int i = 0; i < words; i++) {
        Longs before = before_last(tokens->length, i);
        tokens->words[i] = (Longs)((Bytes)tokens->words[i] ^ '0') & ~before;
        Longs is_point = (Longs)((Bytes)tokens->words[i] == ('.' ^ '0'));
        distances |= is_point & (0x0102030405060708 + 0x0808080808080808 * i);
    }
    tokens->point = WIDE(sad_epu8)(distances, (Longs){0});
}

/* Moves the whole part over the point. Of two points, one stays at least. */
static ALWAYS_INLINE void drop_point(Tokens *tokens, int words) {
    Longs places = tokens->point - 1; /* vast if there is none, so that nothing moves */
#pragma GCC unroll 4
    for (int i = 0; i < words; i++) {
        Longs digits = tokens->words[i], moves = before_last(places, i);
        Longs moved = WIDE(slli_epi64)(digits, 8);
        if (i + 1 < words)
            moved |= WIDE(srli_epi64)(tokens->words[i + 1], 56);
        tokens->words[i] = (moved & moves) | (digits & ~moves);
    }
}

/* Checks the grammar. Each term of `faults` is negative where a rule is broken. */
static ALWAYS_INLINE void judge(Tokens *tokens, int words, long long longest) {
    Longs point = tokens->point, whole = tokens->length - point, highest = tokens->words[0];
#pragma GCC unroll 4
    for (int i = 1; i < words; i++)
        highest = WIDE(max_epu8)(highest, tokens->words[i]);
    Longs faults = (longest - tokens->length) | (whole - 1) | (MAX_WHOLE_DIGITS - whole) |
                   (MAX_PLACES + 1 - point) | (((tokens->head & 0xFF) == '0') & (1 - whole));
    tokens->is_refused =
        (faults < 0) | (point == 1) | (WIDE(subs_epu8)(highest, WIDE(set1_epi8)(9)) != 0);
    tokens->places = WIDE(subs_epu16)(point, (Longs){0} + 1) & ~tokens->is_refused;
}

static ALWAYS_INLINE void fold(Tokens *tokens, int words) {
#pragma GCC unroll 4
    for (int i = 0; i < words; i++) {
        Longs twos = WIDE(maddubs_epi16)(tokens->words[i], WIDE(set1_epi16)(1 << 8 | 10));
        Longs fours = WIDE(madd_epi16)(twos, WIDE(set1_epi32)(1 << 16 | 100));
        tokens->words[i] = WIDE(mul_epu32)(fours, (Longs){0} + 10000) + WIDE(srli_epi64)(fours, 32);
    }
}

/* The correctly rounded quotient of (upper * 10^8 + lower) and an exact divisor, or NaN.
 *
 * The dividend is held exactly, as high + low. A first quotient is within a few ulp, and the fused
 * remainder corrects it to about 2^-100 of its size. If both ends of a margin a thousand times as
 * wide round to the same double, then so does the true quotient, which lies between them. */
static inline Doubles divide_exactly(Doubles upper, Doubles lower, Doubles divisor) {
    Doubles shift = WIDE(set1_pd)(1e8), product = upper * shift, high = product + lower;
    Doubles low = (lower - (high - product)) + WIDE(fmsub_pd)(upper, shift, product);
    Doubles inverse = 1.0 / divisor, quotient = high * inverse;
    Doubles correction = (WIDE(fnmadd_pd)(quotient, divisor, high) + low) * inverse;
    Doubles margin = quotient * 0x1p-90;
    Doubles outer = quotient + (correction + margin), inner = quotient + (correction - margin);
    return (Doubles)((Longs)outer | (outer != inner) | (upper >= 1e15));
}

/* For a whole number below 2^52. */
static inline Doubles as_doubles(Longs number) {
    return (Doubles)(number | (Longs)WIDE(set1_pd)(0x1p52)) - 0x1p52;
}

/* The magnitudes. Two words hold at most 15 digits, for which one division rounds correctly. */
static ALWAYS_INLINE Doubles divide(const Tokens *tokens, int words) {
    Doubles divisor = power_of_ten(tokens->places), lower = as_doubles(tokens->words[0]);
    if (words == 1)
        return lower / divisor;
    Doubles upper = as_doubles(tokens->words[words - 1]);
#pragma GCC unroll 2
    for (int i = words - 2; i > 0; i--)
        upper = upper * 1e8 + as_doubles(tokens->words[i]);
    if (words == 2)
        return (upper * 1e8 + lower) / divisor;
    return divide_exactly(upper, lower, divisor);
}

static inline Longs is_outside(Doubles size, DecimalLimits limits) {
    long long dropped = (long long)limits.dropped_bits;
    return ~(size <= limits.largest) | ((size < limits.smallest) & (size != 0)) |
           (((Longs)size & dropped) == dropped / 2 + 1);
}

static ALWAYS_INLINE bool read_words(double *values, const char *text, const size_t *begins,
                                     const size_t *ends, size_t count, DecimalLimits limits,
                                     int words) {
    Tokens block[BLOCK / LANES];
    size_t vectors = count / LANES;
    for (size_t i = 0; i < vectors; i++)
        take(&block[i], text, begins + i * LANES, ends + i * LANES, words);
    for (size_t i = 0; i < vectors; i++)
        pass_sign(&block[i]);
    for (size_t i = 0; i < vectors; i++)
        find_point(&block[i], words);
    for (size_t i = 0; i < vectors; i++)
        drop_point(&block[i], words);
    for (size_t i = 0; i < vectors; i++) {
        judge(&block[i], words, (long long)limits.longest);
        fold(&block[i], words);
    }
    for (size_t i = 0; i < vectors; i++)
        block[i].size = divide(&block[i], words);
    Longs any_refused = {0};
    for (size_t i = 0; i < vectors; i++) {
        Longs is_refused = block[i].is_refused | is_outside(block[i].size, limits);
        Longs bits = (Longs)block[i].size | block[i].sign | is_refused;
        memcpy(values + i * LANES, &bits, sizeof bits);
        any_refused |= is_refused;
    }
    return is_all_zero(any_refused);
}

/* `count` is a multiple of LANES. */
static bool read_block(double *values, const char *text, const size_t *begins, const size_t *ends,
                       size_t count, const DecimalLimits *limits) {
    uint32_t longest = 0; /* a length that this cuts short is still refused by `judge` */
    for (size_t i = 0; i < count; i++) {
        uint32_t length = (uint32_t)(ends[i] - begins[i]);
        longest = length > longest ? length : longest;
    }
    return longest <= 8    ? read_words(values, text, begins, ends, count, *limits, 1)
           : longest <= 16 ? read_words(values, text, begins, ends, count, *limits, 2)
           : longest <= 24 ? read_words(values, text, begins, ends, count, *limits, 3)
                           : read_words(values, text, begins, ends, count, *limits, MAX_WORDS);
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
    /* The loads before a token's end must stay inside the text, so its first few go singly. */
    size_t first = 0;
    while (first < count && ends[first] < WINDOW)
        first++;
    if (count - first >= LANES) {
        bool complete = read_each(values, text, begins, ends, 0, first, limits);
        for (size_t at = first, step; at < count; at += step) {
            at = min_size(at, count - LANES); /* the last few may overlap those before */
            step = min_size(BLOCK, (count - at) / LANES * LANES);
            complete &= read_block(values + at, text.bytes, begins + at, ends + at, step, limits);
        }
        return complete;
    }
#endif
    return read_each(values, text, begins, ends, 0, count, limits);
}

const DecimalKernels THIS_ISA(decimal_kernels) = {read_decimals};
