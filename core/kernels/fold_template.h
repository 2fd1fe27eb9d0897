/* Builds the Fold named FOLD(fold). The includer defines FOLD(name) to make names of its own, and:
 *
 *   FOLD(Accumulator)                 a type
 *   FOLD(empty)()                     one that has taken nothing
 *   FOLD(step)(accumulator, value)    one that has taken a Value more
 *   FOLD(join)(a, b)                  one that has taken what both have
 *
 * It may define FOLD_UNROLLS_SHORT_RUNS, which buys speed on runs of 2 to 4 with code size.
 *
 * Independent lanes are written out, so the compiler vectorises without reordering anything, and
 * every instruction set gives the same bits. */
#include "core/kernels/cache.h"
#include "core/kernels/fold.h"

#ifndef FOLD_OUT_OF_LINE
/* Inlining these loops into one another would triple the build time and gain nothing. */
#define FOLD_OUT_OF_LINE __attribute__((noinline)) static

enum {
    FOLD_LANES = 256,      /* accumulators that share a long run, or a few narrow columns */
    FOLD_ROWS_AT_ONCE = 4, /* for each load and store of an accumulator */
    FOLD_SHORTEST_GROUPED_RUN = 96,
    FOLD_SHORTEST_STREAM = 16384, /* bytes, for the CPU to notice it and read ahead */
};

/* As many rows as the lanes hold, while each lane has enough to take to repay merging it. */
static inline size_t fold_group(size_t rows, size_t width) {
    size_t group = 1;
    while (2 * group * width <= FOLD_LANES && 2 * group * (group < 16 ? 4 : 32) <= rows)
        group *= 2;
    return rows * width < FOLD_SHORTEST_GROUPED_RUN ? 1 : group;
}
#endif

#define Accumulator FOLD(Accumulator)
_Static_assert(sizeof(Accumulator) <= MAX_ACCUMULATOR_SIZE, "drivers keep these on the stack");

FOLD_OUT_OF_LINE void FOLD(start)(void *accumulators, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Accumulator *)accumulators)[i] = FOLD(empty)();
}

FOLD_OUT_OF_LINE void FOLD(merge)(void *restrict accumulators, const void *restrict others,
                                  size_t count) {
    Accumulator *into = accumulators;
    for (size_t i = 0; i < count; i++)
        into[i] = FOLD(join)(into[i], ((const Accumulator *)others)[i]);
}

FOLD_OUT_OF_LINE void FOLD(take_rows)(Accumulator *restrict into, const Stored *restrict data,
                                      size_t rows, size_t stride, size_t width) {
    size_t row = 0;
    for (; row + FOLD_ROWS_AT_ONCE <= rows; row += FOLD_ROWS_AT_ONCE) {
        for (size_t j = 0; j < width; j++) {
            Accumulator column = into[j];
#pragma GCC unroll 4
            for (size_t r = 0; r < FOLD_ROWS_AT_ONCE; r++)
                column = FOLD(step)(column, LOAD(data[(row + r) * stride + j]));
            into[j] = column;
        }
    }
    for (; row < rows; row++)
        for (size_t j = 0; j < width; j++)
            into[j] = FOLD(step)(into[j], LOAD(data[row * stride + j]));
}

/* Narrow rows would leave vectors part empty, so `group` of them, a power of two, are taken as one
 * wide row. The data is read as a few distant streams, which keeps more of it in flight. */
FOLD_OUT_OF_LINE void FOLD(take_grouped_rows)(Accumulator *into, const Stored *data, size_t rows,
                                              size_t width, size_t group) {
    Accumulator lanes[FOLD_LANES];
    size_t wide = group * width, wide_rows = rows >> __builtin_ctzll(group);
    size_t stream = wide_rows / FOLD_ROWS_AT_ONCE * wide, done = FOLD_ROWS_AT_ONCE * stream;
    FOLD(start)(lanes, wide);
    for (size_t at = 0; at < stream; at += wide) {
        if (stream * sizeof *data < FOLD_SHORTEST_STREAM)
            prefetch(data, (ptrdiff_t)((done + FOLD_ROWS_AT_ONCE * at) * sizeof *data),
                     FOLD_ROWS_AT_ONCE * wide * sizeof *data);
        FOLD(take_rows)(lanes, data + at, FOLD_ROWS_AT_ONCE, stream, wide);
    }
    for (; done < rows * width; done += wide)
        FOLD(take_rows)(lanes, data + done, 1, 0, min_size(wide, rows * width - done));
    for (; wide > width; wide /= 2)
        FOLD(merge)(lanes, lanes + wide / 2, wide / 2);
    FOLD(merge)(into, lanes, width);
}

static void FOLD(columns)(void *accumulators, const void *data, size_t rows, size_t stride,
                          size_t width) {
    size_t group = stride == width ? fold_group(rows, width) : 1;
    if (group > 1)
        FOLD(take_grouped_rows)(accumulators, data, rows, width, group);
    else
        FOLD(take_rows)(accumulators, data, rows, stride, width);
}

static ALWAYS_INLINE void FOLD(take_short_runs)(Accumulator *restrict into,
                                                const Stored *restrict data, size_t count,
                                                size_t stride, size_t length) {
    for (size_t i = 0; i < count; i++) {
        Accumulator run = into[i];
#pragma GCC unroll 4
        for (size_t j = 0; j < length; j++)
            run = FOLD(step)(run, LOAD(data[i * stride + j]));
        into[i] = run;
    }
}

static void FOLD(runs)(void *accumulators, const void *elements, size_t count, size_t stride,
                       size_t length) {
    Accumulator *into = accumulators;
    const Stored *data = elements;
    if (length >= FOLD_SHORTEST_GROUPED_RUN) {
        size_t group = fold_group(length, 1);
        for (size_t i = 0; i < count; i++)
            FOLD(take_grouped_rows)(&into[i], data + i * stride, length, 1, group);
#ifdef FOLD_UNROLLS_SHORT_RUNS
    } else if (stride == 2 && length == 2) {
        FOLD(take_short_runs)(into, data, count, 2, 2);
    } else if (stride == 3 && length == 3) {
        FOLD(take_short_runs)(into, data, count, 3, 3);
    } else if (stride == 4 && length == 4) {
        FOLD(take_short_runs)(into, data, count, 4, 4);
#endif
    } else {
        FOLD(take_short_runs)(into, data, count, stride, length);
    }
}

static const Fold FOLD(fold) = {sizeof(Accumulator), FOLD(start), FOLD(columns), FOLD(runs),
                                FOLD(merge)};

#undef Accumulator
#undef FOLD_UNROLLS_SHORT_RUNS
