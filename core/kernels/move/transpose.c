#include "core/kernels/move/transpose.h"

#include "core/kernels/common/cache.h"

#include <assert.h>

/* So much of each row of the result is gathered, and then written whole. */
enum { STRIP_BYTES = 512, SHORT_STRIP_BYTES = 128 };

typedef uint8_t Lanes1 __attribute__((vector_size(SQUARE_BYTES)));
typedef uint16_t Lanes2 __attribute__((vector_size(SQUARE_BYTES)));
typedef uint32_t Lanes4 __attribute__((vector_size(SQUARE_BYTES)));
typedef uint64_t Lanes8 __attribute__((vector_size(SQUARE_BYTES)));

#define SHUFFLE(Lanes, a, b, ...)                                                                  \
    ((Lanes1)__builtin_shufflevector((Lanes)(a), (Lanes)(b), __VA_ARGS__))

/* Takes items from `a` and `b` in turn, to fill both vectors of `pair`. */
static ALWAYS_INLINE void interleave(Lanes1 pair[2], Lanes1 a, Lanes1 b, size_t width) {
    if (width == 1) {
        pair[0] = SHUFFLE(Lanes1, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        pair[1] =
            SHUFFLE(Lanes1, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (width == 2) {
        pair[0] = SHUFFLE(Lanes2, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        pair[1] = SHUFFLE(Lanes2, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (width == 4) {
        pair[0] = SHUFFLE(Lanes4, a, b, 0, 4, 1, 5);
        pair[1] = SHUFFLE(Lanes4, a, b, 2, 6, 3, 7);
    } else {
        pair[0] = SHUFFLE(Lanes8, a, b, 0, 2);
        pair[1] = SHUFFLE(Lanes8, a, b, 1, 3);
    }
}

/* Interleaving the upper rows with the lower rotates the bits of each item's position by one, so
 * log2(side) rounds swap its row and column. Unrolled, the square stays in registers. */
static ALWAYS_INLINE void transpose_square(char *to, ptrdiff_t to_step, const char *from,
                                           ptrdiff_t from_step, size_t width) {
    const int side = SQUARE_BYTES / (int)width, rounds = __builtin_ctz(side);
    Lanes1 rows[5][SQUARE_BYTES];
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        memcpy(&rows[0][i], from + i * from_step, SQUARE_BYTES);
#pragma GCC unroll 4
    for (int round = 0; round < rounds; round++)
#pragma GCC unroll 8
        for (int i = 0; i < side; i += 2)
            interleave(&rows[round + 1][i], rows[round][i / 2], rows[round][(side + i) / 2], width);
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        memcpy(to + i * to_step, &rows[rounds][i], SQUARE_BYTES);
}

/* The last square each way overlaps the one before, so there is no ragged edge. */
static ALWAYS_INLINE void transpose_items(char *to, ptrdiff_t to_step, const char *from,
                                          ptrdiff_t from_step, size_t rows, size_t columns,
                                          size_t width) {
    size_t side = SQUARE_BYTES / width;
    for (size_t i = 0; i < rows; i += side) {
        for (size_t j = 0; j < columns; j += side) {
            size_t row = min_size(i, rows - side), column = min_size(j, columns - side);
            transpose_square(to + (ptrdiff_t)row * to_step + column * width, to_step,
                             from + (ptrdiff_t)column * from_step + row * width, from_step, width);
        }
    }
}

/* Long strips take 1.6 times as long as short ones on an Intel Xeon, and short ones 1.1 to 1.5
 * times as long as long ones on an AMD Zen 4. */
static bool prefers_short_strips(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

/* A short strip reads fewer rows at once. But where it would end within a line of the cache, that
 * line cannot be streamed, and the loss is the greater. */
static size_t strip_bytes(const char *to, ptrdiff_t to_step, bool streams) {
    bool splits_lines = ((uintptr_t)to | (uintptr_t)to_step) % CACHE_LINE != 0;
    return prefers_short_strips() && !(streams && splits_lines) ? SHORT_STRIP_BYTES : STRIP_BYTES;
}

/* Rows that lie a power of two apart evict one another from the cache. So each line of the source
 * is read at one visit, and each of the result written at one. */
static ALWAYS_INLINE void transpose_in_strips(char *to, ptrdiff_t to_step, const char *from,
                                              ptrdiff_t from_step, size_t rows, size_t columns,
                                              bool streams, size_t width) {
    _Alignas(CACHE_LINE) char strips[CACHE_LINE][STRIP_BYTES];
    size_t side = SQUARE_BYTES / width, height = CACHE_LINE / width;
    size_t length = min_size(strip_bytes(to, to_step, streams) / width, columns);
    for (size_t left = 0; left < columns; left += length) {
        size_t column = min_size(left, columns - side), count = min_size(length, columns - column);
        for (size_t top = 0; top < rows; top += height) {
            size_t row = min_size(top, rows - height);
            for (size_t next = 0; next < count; next += side) {
                size_t j = min_size(next, count - side);
                const char *lines = from + (ptrdiff_t)(column + j) * from_step + row * width;
                for (size_t i = 0; i < side; i++)
                    prefetch(lines, (ptrdiff_t)i * from_step + 2 * (ptrdiff_t)CACHE_LINE, 1);
#pragma GCC unroll 4
                for (size_t i = 0; i < height; i += side)
                    transpose_square(&strips[i][j * width], STRIP_BYTES, lines + i * width,
                                     from_step, width);
            }
            for (size_t i = 0; i < height; i++) {
                char *out = to + (ptrdiff_t)(row + i) * to_step + column * width;
                if (streams)
                    stream_copy(out, strips[i], count * width);
                else
                    memcpy(out, strips[i], count * width);
            }
        }
    }
}

static ALWAYS_INLINE void transpose_sized(char *to, ptrdiff_t to_step, const char *from,
                                          ptrdiff_t from_step, size_t rows, size_t columns,
                                          bool streams, size_t width) {
    if (rows * width >= CACHE_LINE && columns * width >= STRIP_BYTES / 2)
        transpose_in_strips(to, to_step, from, from_step, rows, columns, streams, width);
    else
        transpose_items(to, to_step, from, from_step, rows, columns, width);
}

static void transpose(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      size_t rows, size_t columns, size_t width, bool streams) {
    assert(width == 1 || width == 2 || width == 4 || width == 8);
    assert(rows * width >= SQUARE_BYTES && columns * width >= SQUARE_BYTES);
    if (width == 1)
        transpose_sized(to, to_step, from, from_step, rows, columns, streams, 1);
    else if (width == 2)
        transpose_sized(to, to_step, from, from_step, rows, columns, streams, 2);
    else if (width == 4)
        transpose_sized(to, to_step, from, from_step, rows, columns, streams, 4);
    else
        transpose_sized(to, to_step, from, from_step, rows, columns, streams, 8);
    if (streams)
        stream_finish();
}

const TransposeKernels THIS_ISA(transpose_kernels) = {transpose};
