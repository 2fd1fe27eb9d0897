#include "core/kernels/move/move.h"
#include "core/kernels/common/for_width.h"

#include "core/base/text.h"
#include "core/kernels/common/cache.h"

/* Two moves that may overlap cover any width from `part` to twice that. */
static ALWAYS_INLINE void move_ends(char *to, const char *from, size_t width, size_t part) {
    memcpy(to, from, part);
    memcpy(to + width - part, from + width - part, part);
}

/* Copies 32 bytes or more. On an AMD Zen 4 glibc's memcpy takes over four times as long as this
 * when `to` lies just past `from` within its page, which a small roll or pad makes certain. */
static ALWAYS_INLINE void move_long(char *to, const char *from, size_t width) {
    typedef char Bytes32
        __attribute__((vector_size(32), aligned(1), may_alias)); /* memcpy's is 16 */
#pragma GCC unroll 4
    for (size_t done = 0; done + 32 < width; done += 32)
        *(Bytes32 *)(to + done) = *(const Bytes32 *)(from + done);
    *(Bytes32 *)(to + width - 32) = *(const Bytes32 *)(from + width - 32);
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

static ALWAYS_INLINE void spread_items(char *restrict to, const char *restrict from,
                                       const uint16_t *offsets, size_t count, size_t size,
                                       size_t width) {
    for (size_t i = 0; i < count; i++, to += width)
        move_item(to, from + offsets[i] * size, width);
}

static void spread(void *to, const void *from, const uint16_t *offsets, size_t count, size_t run,
                   size_t size) {
    FOR_WIDTH(run * size, spread_items, to, from, offsets, count, size);
}

/* Writes whole stamps, so a short run is one store. The next run overwrites what is too much. */
static ALWAYS_INLINE void repeat_items(char *restrict to, const char *restrict from,
                                       const uint16_t *offsets, size_t count, size_t run,
                                       size_t size) {
    for (size_t i = 0; i < count; i++, to += run * size) {
        char stamp[SPREAD_OVERRUN];
#pragma GCC unroll 32
        for (size_t at = 0; at < sizeof stamp; at += size)
            memcpy(stamp + at, from + offsets[i] * size, size);
        for (size_t at = 0; at < run * size; at += sizeof stamp)
            memcpy(to + at, stamp, sizeof stamp);
    }
}

static void repeat(void *to, const void *from, const uint16_t *offsets, size_t count, size_t run,
                   size_t size) {
    FOR_WIDTH(size, repeat_items, to, from, offsets, count, run);
}

/* Every item is written, and an unwanted one is then overwritten, so nothing is mispredicted. */
static ALWAYS_INLINE void compress_items(char *restrict to, size_t count, const char *restrict from,
                                         const uint8_t *mask, size_t width) {
    enum { GROUP = 8, AHEAD = 2048 /* bytes */ };
    size_t kept = 0, i = 0;
    for (; kept + GROUP <= count; i += GROUP) {
        prefetch_near(from + i * width, AHEAD, GROUP * width);
#pragma GCC unroll 8
        for (size_t j = 0; j < GROUP; kept += mask[i + j++])
            move_item(to + kept * width, from + (i + j) * width, width);
    }
    for (; kept < count; kept += mask[i++])
        move_item(to + kept * width, from + i * width, width);
}

static void compress(char *to, size_t count, const char *from, const uint8_t *mask, size_t width) {
    FOR_WIDTH(width, compress_items, to, count, from, mask);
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

/* The compiler chooses between two of these without a branch, as it does not between unions. */
typedef struct TwoWords {
    uint64_t low, high;
} TwoWords;

CHOOSE_KERNEL(choose_1, uint8_t)
CHOOSE_KERNEL(choose_2, uint16_t)
CHOOSE_KERNEL(choose_4, uint32_t)
CHOOSE_KERNEL(choose_8, uint64_t)
CHOOSE_KERNEL(choose_16, TwoWords)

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
    .stream = stream_copy,
    .gather = gather,
    .spread = spread,
    .repeat = repeat,
    .compress = compress,
    .choose = {choose_1, choose_2, choose_4, choose_8, choose_16},
    .count_true = count_true,
    .are_below = are_below,
};
