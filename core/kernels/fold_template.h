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
#include "core/kernels/fold.h"

#ifndef FOLD_RUN_LANES
#define FOLD_RUN_LANES 32     /* accumulators that share one long run */
#define FOLD_COLUMN_LANES 128 /* accumulators that share a few narrow columns */
#define FOLD_ROWS_AT_ONCE 4   /* rows for each load and store of an accumulator */
#endif

#define Accumulator FOLD(Accumulator)
_Static_assert(sizeof(Accumulator) <= MAX_ACCUMULATOR_SIZE, "drivers keep these on the stack");

static void FOLD(start)(void *accumulators, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Accumulator *)accumulators)[i] = FOLD(empty)();
}

__attribute__((noinline)) static void FOLD(merge)(void *restrict accumulators,
                                                  const void *restrict others, size_t count) {
    Accumulator *into = accumulators;
    for (size_t i = 0; i < count; i++)
        into[i] = FOLD(join)(into[i], ((const Accumulator *)others)[i]);
}

__attribute__((noinline)) static void FOLD(take_rows)(Accumulator *restrict into,
                                                      const Stored *restrict data, size_t rows,
                                                      size_t stride, size_t width) {
    size_t row = 0;
    for (; row + FOLD_ROWS_AT_ONCE <= rows; row += FOLD_ROWS_AT_ONCE) {
        for (size_t j = 0; j < width; j++) {
            Accumulator column = into[j];
            for (size_t r = 0; r < FOLD_ROWS_AT_ONCE; r++)
                column = FOLD(step)(column, LOAD(data[(row + r) * stride + j]));
            into[j] = column;
        }
    }
    for (; row < rows; row++)
        for (size_t j = 0; j < width; j++)
            into[j] = FOLD(step)(into[j], LOAD(data[row * stride + j]));
}

static void FOLD(columns)(void *accumulators, const void *elements, size_t rows, size_t stride,
                          size_t width) {
    const Stored *data = elements;
    if (stride != width || 2 * width > FOLD_COLUMN_LANES || rows * width < 4 * FOLD_COLUMN_LANES) {
        FOLD(take_rows)(accumulators, data, rows, stride, width);
        return;
    }
    /* Narrow rows would leave vectors part empty, so several are taken as one wide row. */
    size_t group = 2;
    while (2 * group * width <= FOLD_COLUMN_LANES)
        group *= 2;
    size_t wide = group * width, rest = rows % group * width;
    Accumulator lanes[FOLD_COLUMN_LANES];
    FOLD(start)(lanes, wide);
    FOLD(take_rows)(lanes, data, rows / group, wide, wide);
    FOLD(take_rows)(lanes, data + rows * width - rest, 1, wide, rest);
    for (wide /= 2; wide >= width && group > 1; wide /= 2, group /= 2)
        FOLD(merge)(lanes, lanes + wide, wide);
    FOLD(merge)(accumulators, lanes, width);
}

static ALWAYS_INLINE void FOLD(take_short_runs)(Accumulator *restrict into,
                                                const Stored *restrict data, size_t count,
                                                size_t stride, size_t length) {
    for (size_t i = 0; i < count; i++) {
        Accumulator run = into[i];
        for (size_t j = 0; j < length; j++)
            run = FOLD(step)(run, LOAD(data[i * stride + j]));
        into[i] = run;
    }
}

static void FOLD(take_long_run)(Accumulator *into, const Stored *restrict data, size_t length) {
    Accumulator lanes[FOLD_RUN_LANES];
    FOLD(start)(lanes, FOLD_RUN_LANES);
    size_t done = 0;
    for (; done + FOLD_RUN_LANES <= length; done += FOLD_RUN_LANES) {
#pragma GCC unroll 1 /* unrolled first, the lanes would no longer look like a vector */
        for (size_t j = 0; j < FOLD_RUN_LANES; j++)
            lanes[j] = FOLD(step)(lanes[j], LOAD(data[done + j]));
    }
    FOLD(take_rows)(lanes, data + done, 1, 0, length - done);
    for (size_t half = FOLD_RUN_LANES / 2; half > 0; half /= 2)
        FOLD(merge)(lanes, lanes + half, half);
    *into = FOLD(join)(*into, lanes[0]);
}

static void FOLD(runs)(void *accumulators, const void *elements, size_t count, size_t stride,
                       size_t length) {
    Accumulator *into = accumulators;
    const Stored *data = elements;
    if (length >= 2 * FOLD_RUN_LANES) {
        for (size_t i = 0; i < count; i++)
            FOLD(take_long_run)(&into[i], data + i * stride, length);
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
