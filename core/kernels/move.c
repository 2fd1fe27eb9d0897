#include "core/kernels/move.h"

#include "core/text.h"

/* Inlines `loop` for each width of an element, so that there its moves are single instructions. */
#define FOR_WIDTH(width, loop, ...)                                                                \
    ((width) == 1    ? loop(__VA_ARGS__, 1)                                                        \
     : (width) == 2  ? loop(__VA_ARGS__, 2)                                                        \
     : (width) == 4  ? loop(__VA_ARGS__, 4)                                                        \
     : (width) == 8  ? loop(__VA_ARGS__, 8)                                                        \
     : (width) == 16 ? loop(__VA_ARGS__, 16)                                                       \
                     : loop(__VA_ARGS__, width))

/* Two moves that may overlap cover any width from `part` to twice that. */
static ALWAYS_INLINE void move_ends(char *to, const char *from, size_t width, size_t part) {
    memcpy(to, from, part);
    memcpy(to + width - part, from + width - part, part);
}

/* For 32 bytes or more. On some AMD processors glibc's memcpy is several times slower than this
 * when `to` lies just past `from` within its page, which a small roll or pad makes certain. */
static ALWAYS_INLINE void move_long(char *to, const char *from, size_t width) {
    typedef char Chunk __attribute__((vector_size(32), aligned(1), may_alias)); /* memcpy's is 16 */
#pragma GCC unroll 4
    for (size_t done = 0; done + 32 < width; done += 32)
        *(Chunk *)(to + done) = *(const Chunk *)(from + done);
    *(Chunk *)(to + width - 32) = *(const Chunk *)(from + width - 32);
}

/* A call of memcpy would cost more than moving a narrow item. */
static ALWAYS_INLINE void move_item(char *to, const char *from, size_t width) {
    if (__builtin_constant_p(width) || width == 1)
        memcpy(to, from, width);
    else if (width > 32)
        move_long(to, from, width);
    else if (width > 16)
        move_ends(to, from, width, 16);
    else if (width > 8)
        move_ends(to, from, width, 8);
    else if (width > 4)
        move_ends(to, from, width, 4);
    else
        move_ends(to, from, width, 2);
}

static ALWAYS_INLINE void copy_steps(char *restrict to, ptrdiff_t to_step,
                                     const char *restrict from, ptrdiff_t from_step, size_t count,
                                     size_t width) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        move_item(to + i * to_step, from + i * from_step, width);
}

/* Where each item is one scalar move, counting them would cost as much again. */
static ALWAYS_INLINE void copy_four_at_a_time(char *to, ptrdiff_t to_step, const char *from,
                                              ptrdiff_t from_step, size_t count, size_t width) {
    ptrdiff_t done = 0;
    for (; __builtin_constant_p(width) && done + 4 <= (ptrdiff_t)count; done += 4)
#pragma GCC unroll 4
        for (ptrdiff_t i = done; i < done + 4; i++)
            move_item(to + i * to_step, from + i * from_step, width);
    for (; done < (ptrdiff_t)count; done++)
        move_item(to + done * to_step, from + done * from_step, width);
}

/* Repeating, reversing and halving vectorise once the compiler sees their steps. */
static ALWAYS_INLINE void copy_items(char *to, ptrdiff_t to_step, const char *from,
                                     ptrdiff_t from_step, size_t count, size_t width) {
    ptrdiff_t next = (ptrdiff_t)width;
    bool is_dense = __builtin_constant_p(width) && to_step == next;
    if (is_dense && from_step == 0)
        copy_steps(to, next, from, 0, count, width);
    else if (is_dense && from_step == -next)
        copy_steps(to, next, from, -next, count, width);
    else if (is_dense && from_step == 2 * next)
        copy_steps(to, next, from, 2 * next, count, width);
    else
        copy_four_at_a_time(to, to_step, from, from_step, count, width);
}

static void copy(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count,
                 size_t width) {
    if (to_step == (ptrdiff_t)width && from_step == to_step)
        move_item(to, from, count * width);
    else
        FOR_WIDTH(width, copy_items, to, to_step, from, from_step, count);
}

static ALWAYS_INLINE void gather_items(char *restrict to, const char *restrict from, size_t tables,
                                       size_t table_step, const int64_t *positions, size_t count,
                                       size_t width) {
    for (size_t table = 0; table < tables; table++)
        for (size_t i = 0; i < count; i++, to += width)
            move_item(to, from + table * table_step + (size_t)positions[i] * width, width);
}

static void gather(char *to, const char *from, size_t tables, size_t table_step,
                   const int64_t *positions, size_t count, size_t width) {
    FOR_WIDTH(width, gather_items, to, from, tables, table_step, positions, count);
}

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

static void transpose(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      size_t rows, size_t columns, size_t width) {
    /* The squares read down the source, which the CPU cannot foresee. Ask for it along its rows. */
    for (size_t j = 0; rows * width >= 256 && j < columns; j++)
        for (size_t at = 0; at < rows * width; at += 64)
            __builtin_prefetch(from + (ptrdiff_t)j * from_step + at, 0, 2);
    if (width == 1)
        transpose_items(to, to_step, from, from_step, rows, columns, 1);
    else if (width == 2)
        transpose_items(to, to_step, from, from_step, rows, columns, 2);
    else if (width == 4)
        transpose_items(to, to_step, from, from_step, rows, columns, 4);
    else
        transpose_items(to, to_step, from, from_step, rows, columns, 8);
}

/* Loading both operands first leaves no branch. */
#define CHOOSE_KERNEL(name, Item)                                                                  \
    static bool name(void *restrict results, const void *const operands[], size_t count) {         \
        const uint8_t *conditions = operands[0];                                                   \
        const Item *xs = operands[1], *ys = operands[2];                                           \
        for (size_t i = 0; i < count; i++) {                                                       \
            Item x = xs[i], y = ys[i];                                                             \
            ((Item *)results)[i] = conditions[i] ? x : y;                                          \
        }                                                                                          \
        return true;                                                                               \
    }

CHOOSE_KERNEL(choose_1, uint8_t)
CHOOSE_KERNEL(choose_2, uint16_t)
CHOOSE_KERNEL(choose_4, uint32_t)
CHOOSE_KERNEL(choose_8, uint64_t)
CHOOSE_KERNEL(choose_text, Text)

static size_t count_true(const uint8_t *mask, size_t length) {
    uint32_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += mask[i];
    return count;
}

static bool are_below(const int64_t *indices, const int64_t *limits, size_t count) {
    uint64_t signs = 0;
    for (size_t i = 0; i < count; i++)
        signs |= (uint64_t)indices[i] | ((uint64_t)limits[i] - 1 - (uint64_t)indices[i]);
    return signs >> 63 == 0;
}

const MoveKernels THIS_ISA(move_kernels) = {
    .copy = copy,
    .transpose = transpose,
    .gather = gather,
    .choose = {choose_1, choose_2, choose_4, choose_8, choose_text},
    .count_true = count_true,
    .are_below = are_below,
};
