/* Scale a float by the power of ten that brings the gap between it and its neighbours to between 1
 * and 10. The decimals that read back as it then include a whole number, and at most one multiple
 * of ten. That multiple, or else the nearest whole number, has the fewest digits.
 *
 * This covers floats from 2^-16 up to where the gap is 1. The power is then at most 10^21, which a
 * double holds, and no step that decides a digit rounds:
 *
 * - A scaled float32 fits one double, and a scaled float64 two, by a fused multiply-add.
 * - Its distance from a multiple of ten is below 16, and a multiple of 2^-47.
 * - Half way to a neighbour is never a multiple of ten, so it does not matter whose that point is.
 * - The gap below a power of two is narrower, but changes none of these powers' digits. The tests
 *   try each. */
#include "api/codec/kernels/digits.h"

#ifdef __AVX2__
#include "api/codec/kernels/lanes.h"
#include "core/base/half.h"
#include "core/drivers/common/convert.h"

#include <float.h>

#define TO_NEAREST (_MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)

#ifdef __AVX512F__
#define NEAREST_WHOLE(value) _mm512_roundscale_pd(value, TO_NEAREST)
#else
#define NEAREST_WHOLE(value) _mm256_round_pd(value, TO_NEAREST)
#endif

enum { BLOCK = 128, ROW = 32 };

/* Each step is a short loop over a block, which the CPU overlaps better than one long one. They are
 * compiled for each `kind` of number: float32, float64, and int64 for any integer. */
typedef struct Block {
    Doubles values[BLOCK / LANES];
    Longs places[BLOCK / LANES];  /* digits after the point; 0 for a value that is not covered */
    Doubles lower[BLOCK / LANES]; /* the digits, less upper * 10^8 if it is a float64 */
    Doubles upper[BLOCK / LANES];
    char rows[BLOCK + 1][ROW]; /* right-aligned, with a 0 for the point */
} Block;

static inline Doubles only_where(Longs condition, Doubles value) {
    return (Doubles)((Longs)value & condition);
}

/* A product, exactly: upper * 10^8 + lower + rest. For a float64, the first two are whole. */
typedef struct ExactProduct {
    Doubles upper, lower, rest;
} ExactProduct;

static ALWAYS_INLINE ExactProduct multiply(Doubles a, Doubles b, DType kind) {
    Doubles rounded = a * b;
    if (kind == DTYPE_FLOAT32) /* which stays in one piece; adding -0.0 compiles to nothing */
        return (ExactProduct){{0}, rounded, -(Doubles){0}};
    Doubles upper = NEAREST_WHOLE(rounded * 1e-8);
    return (ExactProduct){upper, WIDE(fnmadd_pd)(upper, WIDE(set1_pd)(1e8), rounded),
                          WIDE(fmsub_pd)(a, b, rounded)};
}

static ALWAYS_INLINE void find_shortest(Block *block, size_t i, DType kind) {
    int fraction_bits = kind == DTYPE_FLOAT32 ? FLT_MANT_DIG - 1 : DBL_MANT_DIG - 1;
    double limit = (double)((int64_t)1 << fraction_bits);
    Doubles value = magnitude(block->values[i]);
    Longs covered = (value >= 0x1p-16) & (value < limit), zeros = value == 0;
    value = only_where(covered, value);

    /* 1233 / 4096 is close enough to log10(2). */
    Longs exponent = WIDE(srli_epi64)((Longs)value, 52);
    Longs places = WIDE(mul_epu32)(1023 + fraction_bits - exponent, (Longs){0} + 1233);
    places = ((WIDE(srli_epi64)(places, 12) + 1) & covered) | (zeros & 1);
    Doubles scale = power_of_ten(places);
    Doubles half_gap = (Doubles)(exponent << 52) * (0.5 / limit) * scale;

    ExactProduct scaled = multiply(value, scale, kind);
    Doubles tens = NEAREST_WHOLE((scaled.lower + scaled.rest) * 0.1) * 10;
    Doubles distance = (scaled.lower - tens) + scaled.rest;
    Doubles ones = only_where(magnitude(distance) > half_gap, NEAREST_WHOLE(distance));

    /* Nine more times the whole part moves it one place left, and opens a 0 for the point. */
    ExactProduct whole = multiply(WIDE(floor_pd)(value), scale, kind);
    if (kind == DTYPE_FLOAT64)
        block->upper[i] = scaled.upper + 9 * whole.upper;
    block->lower[i] = tens + ones + 9 * (whole.lower + whole.rest);
    block->places[i] = places;
}

static ALWAYS_INLINE void take_whole(Block *block, size_t i) {
    Doubles value = magnitude(block->values[i]);
    Longs covered = value < 1e15;
    block->lower[i] = only_where(covered, value);
    block->places[i] = covered & 1;
}

/* Leaves the last 8 digits of a whole number below 10^15, and returns those before them. */
static inline Doubles carry(Doubles *number) {
    Doubles carried = WIDE(floor_pd)((*number + 0.5) * 1e-8);
    *number = WIDE(fnmadd_pd)(carried, WIDE(set1_pd)(1e8), *number);
    return carried;
}

/* Numbers of 8 digits, each split in two, then in two again, and again. */
static inline Longs characters_of(Doubles numbers) {
    Longs eights = (Longs)(numbers + 0x1p52); /* in the lower half of each lane */
    Longs high = WIDE(srli_epi64)(WIDE(mul_epu32)(eights, (Longs){0} + 109951163), 40);
    Longs fours = high | WIDE(slli_epi64)(eights - WIDE(mul_epu32)(high, (Longs){0} + 10000), 32);
    high = WIDE(srli_epi16)(WIDE(mulhi_epu16)(fours, WIDE(set1_epi16)(5243)), 3);
    Longs twos = high | (fours - WIDE(maddubs_epi16)(high, WIDE(set1_epi16)(100))) << 16;
    high = WIDE(mulhi_epu16)(twos, WIDE(set1_epi16)(6554));
    Longs ones = high | (twos - WIDE(maddubs_epi16)(high, WIDE(set1_epi16)(10))) << 8;
    return ones | WIDE(set1_epi8)('0');
}

/* Writes 16 characters in each of LANES rows. */
static ALWAYS_INLINE void fill_columns(char (*rows)[ROW], size_t column, Longs left, Longs right) {
    Longs even = WIDE(unpacklo_epi64)(left, right), odd = WIDE(unpackhi_epi64)(left, right);
#pragma GCC unroll 4
    for (size_t i = 0; i < LANES; i += 2) {
        memcpy(rows[i] + column, (char *)&even + 8 * i, 16);
        memcpy(rows[i + 1] + column, (char *)&odd + 8 * i, 16);
    }
}

/* Only a float64 needs the left half of its row. */
static ALWAYS_INLINE void spell(Block *block, size_t i, DType kind) {
    Doubles lower = block->lower[i], upper = carry(&lower);
    if (kind == DTYPE_FLOAT64) {
        upper += block->upper[i];
        fill_columns(block->rows + i * LANES, 0, WIDE(set1_epi8)('0'),
                     characters_of(carry(&upper)));
    }
    fill_columns(block->rows + i * LANES, ROW / 2, characters_of(upper), characters_of(lower));
}

/* A bit for each digit of a row that is not 0. */
static ALWAYS_INLINE uint32_t nonzero_digits(const char *row, DType kind) {
    if (kind == DTYPE_FLOAT64)
        return (uint32_t)_mm256_movemask_epi8(
            _mm256_cmpgt_epi8(_mm256_loadu_si256((const void *)row), _mm256_set1_epi8('0')));
    __m128i right = _mm_loadu_si128((const void *)(row + ROW / 2));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(right, _mm_set1_epi8('0'))) << ROW / 2;
}

/* Copies a row from its first digit to its last, and one on each side of the point at least. */
static ALWAYS_INLINE char *put_row(char *out, const char *row, size_t places, DType kind) {
    size_t point = ROW - 1 - places;
    uint32_t shown =
        nonzero_digits(row, kind) | (kind == DTYPE_INT64 ? 1U << (ROW - 1) : 5U << (point - 1));
    size_t first = _tzcnt_u32(shown), length = ROW - _lzcnt_u32(shown) - first;
    memcpy(out, row + first, kind == DTYPE_FLOAT64 ? ROW : ROW / 2);
    if (kind != DTYPE_INT64)
        out[point - first] = '.';
    out[length] = ',';
    return out + length + 1;
}

static ALWAYS_INLINE char *print_block(char *out, const char *elements, DType dtype, size_t count,
                                       NumberStyle style, NumberPrinter *slow, DType kind) {
    Block block;
    size_t vectors = divide_up(count, LANES);
    block.values[vectors - 1] = (Doubles){0};
    convert_elements(block.values, DTYPE_FLOAT64, elements, dtype, count);
    Longs any_covered = {0};
    for (size_t i = 0; i < vectors; i++) {
        if (kind == DTYPE_INT64)
            take_whole(&block, i);
        else
            find_shortest(&block, i, kind);
        any_covered |= block.places[i];
    }
    if (is_all_zero(any_covered))
        return slow(out, elements, dtype, count, style);
    for (size_t i = 0; i < vectors; i++)
        spell(&block, i, kind);

    for (size_t i = 0; i < count; i++) {
        size_t places = (size_t)((const long long *)block.places)[i];
        if (UNLIKELY(places == 0)) {
            out = slow(out, elements + i * dtype_size(dtype), dtype, 1, style);
        } else {
            *out = '-';
            out += double_bits(((const double *)block.values)[i]) >> 63;
            out = put_row(out, (const char *)block.rows + i * ROW, places, kind);
        }
    }
    return out;
}

static char *print(char *out, const void *elements, DType dtype, size_t count, NumberStyle style,
                   NumberPrinter *slow) {
    for (size_t done = 0; done < count; done += BLOCK) {
        const char *at = (const char *)elements + done * dtype_size(dtype);
        size_t step = min_size(BLOCK, count - done);
        out = dtype == DTYPE_FLOAT64 ? print_block(out, at, dtype, step, style, slow, DTYPE_FLOAT64)
              : dtype == DTYPE_FLOAT32
                  ? print_block(out, at, dtype, step, style, slow, DTYPE_FLOAT32)
                  : print_block(out, at, dtype, step, style, slow, DTYPE_INT64);
    }
    return out;
}

const DigitKernels THIS_ISA(digit_kernels) = {print};
#else
const DigitKernels THIS_ISA(digit_kernels) = {NULL};
#endif
