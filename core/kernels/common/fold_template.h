/* Builds the Fold named FOLD(fold). The includer defines FOLD(name) to make names of its own, and:
 *
 *   FOLD(Accumulator)                 a type
 *   FOLD(empty)()                     one that has taken nothing
 *   FOLD(step)(accumulator, value)    one that has taken a Value more
 *   FOLD(join)(a, b)                  one that has taken what both have
 *
 * It may define FOLD_UNROLLS_SHORT_RUNS, which buys speed on runs of 2 to 15 with code size, and
 * FOLD_SPLITS_LANES, for medium runs (fold_split_lanes.h). If it can take four values for
 * less than four steps, it defines FOLD_STEPS_BY_FOUR and:
 *
 *   FOLD(step_four)(accumulator, a, b, c, d)
 *
 * Independent lanes are written out, so the compiler vectorises without reordering anything, and
 * every instruction set gives the same bits. */
#include "core/kernels/common/cache.h"
#include "core/kernels/common/float16.h"
#include "core/kernels/common/fold.h"

#ifndef FOLD_OUT_OF_LINE
/* Inlining these loops into one another would triple the build time and gain nothing. */
#define FOLD_OUT_OF_LINE __attribute__((noinline)) static

enum {
    FOLD_LANES = 256,             /* accumulators that share a few narrow columns */
    FOLD_ROWS_AT_ONCE = 4,        /* which take_four is written for */
    FOLD_FEW_LANES = 8,           /* that share a run too short for round_robin */
    FOLD_STRIP = 256,             /* bytes of a row, between requests for the rows to come */
    FOLD_SHORTEST_STREAM = 16384, /* bytes, for the CPU to notice it and read ahead */
    FOLD_AHEAD = 4096,            /* bytes that are on their way from memory, at least */
};

/* As many rows as the lanes hold, while each lane has enough to take to repay merging it. */
static inline size_t fold_group(size_t rows, size_t width) {
    size_t group = 1;
    while (2 * group * width <= FOLD_LANES && 2 * group * (group < 16 ? 4 : 32) <= rows)
        group *= 2;
    return rows * width < 96 || (width >= FOLD_WAYS && rows < FOLD_LANES) ? 1 : group;
}
#endif

#define Accumulator FOLD(Accumulator)
_Static_assert(sizeof(Accumulator) <= MAX_ACCUMULATOR_SIZE, "drivers keep these on the stack");

#ifndef FOLD_STEPS_BY_FOUR
static ALWAYS_INLINE Accumulator FOLD(step_four)(Accumulator into, Value a, Value b, Value c,
                                                 Value d) {
    return FOLD(step)(FOLD(step)(FOLD(step)(FOLD(step)(into, a), b), c), d);
}
#endif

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

/* Takes four rows, of FOLD_LANES elements at most, for one load and store of each accumulator. */
static ALWAYS_INLINE void FOLD(take_four)(Accumulator *restrict into, const Stored *restrict data,
                                          size_t stride, size_t width) {
    if ((DType)DTYPE == DTYPE_FLOAT16) {
        _Alignas(CACHE_LINE) float rows[4][FOLD_LANES];
#pragma GCC unroll 4
        for (size_t r = 0; r < 4; r++)
            widen_float16(rows[r], data + r * stride, width);
#pragma GCC unroll 1
        for (size_t j = 0; j < width; j++)
            into[j] = FOLD(step_four)(into[j], (Value)rows[0][j], (Value)rows[1][j],
                                      (Value)rows[2][j], (Value)rows[3][j]);
        return;
    }
#pragma GCC unroll 1
    for (size_t j = 0; j < width; j++)
        into[j] = FOLD(step_four)(into[j], LOAD(data[j]), LOAD(data[stride + j]),
                                  LOAD(data[2 * stride + j]), LOAD(data[3 * stride + j]));
}

/* As it reads, it asks for what lies `ahead` bytes further on, unless that is 0. */
FOLD_OUT_OF_LINE void FOLD(take_rows)(Accumulator *restrict into, const Stored *restrict data,
                                      size_t rows, size_t stride, size_t width, size_t ahead) {
    size_t strip = ahead ? FOLD_STRIP / sizeof *data : FOLD_LANES;
    for (; rows >= FOLD_ROWS_AT_ONCE;
         rows -= FOLD_ROWS_AT_ONCE, data += FOLD_ROWS_AT_ONCE * stride) {
        for (size_t left = 0, right; left < width; left = right) {
            right = min_size(left + strip, width);
            for (size_t r = 0; ahead && r < FOLD_ROWS_AT_ONCE; r++)
                prefetch(data + r * stride + left, (ptrdiff_t)ahead, (right - left) * sizeof *data);
            FOLD(take_four)(into + left, data + left, stride, right - left);
        }
    }
    for (size_t row = 0; row < rows; row++)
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
    size_t ahead = stream * sizeof *data < FOLD_SHORTEST_STREAM ? done * sizeof *data : 0;
    FOLD(start)(lanes, wide);
    for (size_t at = 0; at < stream; at += wide)
        FOLD(take_rows)(lanes, data + at, FOLD_ROWS_AT_ONCE, stream, wide, ahead);
    for (; done < rows * width; done += wide)
        FOLD(take_rows)(lanes, data + done, 1, 0, min_size(wide, rows * width - done), 0);
    for (; wide > width; wide /= 2)
        FOLD(merge)(lanes, lanes + wide / 2, wide / 2);
    FOLD(merge)(into, lanes, width);
}

static void FOLD(columns)(void *accumulators, const void *data, size_t rows, size_t stride,
                          size_t width) {
    size_t ahead = max_size(FOLD_ROWS_AT_ONCE * stride * sizeof(Stored), FOLD_AHEAD);
    size_t group = stride == width ? fold_group(rows, width) : 1;
    if (group > 1)
        FOLD(take_grouped_rows)(accumulators, data, rows, width, group);
    else
        FOLD(take_rows)(accumulators, data, rows, stride, width, ahead);
}

static ALWAYS_INLINE void FOLD(take_short_runs)(Accumulator *restrict into,
                                                const Stored *restrict data, size_t count,
                                                size_t stride, size_t length) {
    for (size_t first = 0, last; first < count; first = last) {
        last = min_size(first + FOLD_WAYS, count);
        prefetch_near(data + first * stride, FOLD_AHEAD, (last - first) * length * sizeof *data);
        for (size_t i = first; i < last; i++) {
            Accumulator run = into[i];
#pragma GCC unroll 4
            for (size_t j = 0; j < length; j++)
                run = FOLD(step)(run, LOAD(data[i * stride + j]));
            into[i] = run;
        }
    }
}

#ifdef FOLD_UNROLLS_SHORT_RUNS
/* Each lane of a vector takes a run of its own, in order, so no step waits for the one before. */
FOLD_OUT_OF_LINE void FOLD(take_runs_abreast)(Accumulator *restrict into,
                                              const Stored *restrict data, size_t count,
                                              size_t stride, size_t length) {
    for (size_t first = 0, last; first < count; first = last) {
        size_t j = 0;
        last = min_size(first + FOLD_WAYS, count);
        prefetch_near(data + first * stride, FOLD_AHEAD, (last - first) * length * sizeof *data);
        for (; j + 4 <= length; j += 4) {
            for (size_t i = first; i < last; i++) {
                const Stored *run = data + i * stride + j;
                into[i] = FOLD(step_four)(into[i], LOAD(run[0]), LOAD(run[1]), LOAD(run[2]),
                                          LOAD(run[3]));
            }
        }
        for (; j < length; j++)
            for (size_t i = first; i < last; i++)
                into[i] = FOLD(step)(into[i], LOAD(data[i * stride + j]));
    }
}
#endif

/* The lanes are copied so that they stay in registers. */
FOLD_OUT_OF_LINE void FOLD(round_robin)(void *accumulators, const void *elements, size_t length) {
    const size_t width = FOLD_WAYS;
    const Stored *data = elements;
    Accumulator lanes[FOLD_WAYS];
    memcpy(lanes, accumulators, sizeof lanes);
    for (; length >= 4 * width; length -= 4 * width, data += 4 * width) {
        prefetch_near(data, FOLD_AHEAD, 4 * width * sizeof *data);
        FOLD(take_four)(lanes, data, width, width);
    }
    memcpy(accumulators, lanes, sizeof lanes);
    for (size_t at = 0; at < length; at += width)
        FOLD(take_rows)(accumulators, data + at, 1, 0, min_size(width, length - at), 0);
}

static ALWAYS_INLINE Accumulator FOLD(of_lanes)(Accumulator *lanes, size_t width) {
#pragma GCC unroll 5
    for (size_t half = width / 2; half > 0; half /= 2)
        for (size_t j = 0; j < half; j++)
            lanes[j] = FOLD(join)(lanes[j], lanes[half + j]);
    return lanes[0];
}

static ALWAYS_INLINE Accumulator FOLD(of_long_run)(const Stored *data, size_t length) {
    Accumulator lanes[FOLD_WAYS];
    for (size_t j = 0; j < FOLD_WAYS; j++)
        lanes[j] = FOLD(empty)();
    FOLD(round_robin)(lanes, data, length);
    return FOLD(of_lanes)(lanes, FOLD_WAYS);
}

#ifdef FOLD_SPLITS_LANES
#include "core/kernels/common/fold_split_lanes.h"
#else
static ALWAYS_INLINE Accumulator FOLD(of_run)(const Stored *data, size_t length, ptrdiff_t ahead) {
    Accumulator lanes[FOLD_FEW_LANES], rest = FOLD(empty)();
    size_t at = 0;
    for (size_t j = 0; j < FOLD_FEW_LANES; j++)
        lanes[j] = FOLD(empty)();
    /* GCC leaves the loop below scalar when an accumulator has several parts. */
    if (sizeof(Accumulator) > sizeof(double) && length >= FOLD_WAYS) {
        at = length - length % FOLD_FEW_LANES;
        prefetch_near(data, ahead, length * sizeof *data);
        FOLD(take_rows)(lanes, data, length / FOLD_FEW_LANES, FOLD_FEW_LANES, FOLD_FEW_LANES, 0);
    }
    for (; at + FOLD_FEW_LANES <= length; at += FOLD_FEW_LANES) {
        prefetch_near(data + at, ahead, FOLD_FEW_LANES * sizeof *data);
#pragma GCC unroll 1
        for (size_t j = 0; j < FOLD_FEW_LANES; j++)
            lanes[j] = FOLD(step)(lanes[j], LOAD(data[at + j]));
    }
    for (; at < length; at++)
        rest = FOLD(step)(rest, LOAD(data[at]));
    return FOLD(join)(FOLD(of_lanes)(lanes, FOLD_FEW_LANES), rest);
}
#endif

static void FOLD(runs)(void *accumulators, const void *elements, size_t count, size_t stride,
                       size_t length) {
    Accumulator *into = accumulators;
    const Stored *data = elements;
    if (length >= FOLD_LONG_RUN) {
        for (size_t i = 0; i < count; i++)
            into[i] = FOLD(join)(into[i], FOLD(of_long_run)(data + i * stride, length));
    } else if (length >= FOLD_MEDIUM_RUN) {
        for (size_t i = 0; i < count; i++)
            into[i] = FOLD(join)(into[i], FOLD(of_run)(data + i * stride, length, FOLD_AHEAD));
#ifdef FOLD_UNROLLS_SHORT_RUNS
    } else if (stride == 2 && length == 2) {
        FOLD(take_short_runs)(into, data, count, 2, 2);
    } else if (stride == 3 && length == 3) {
        FOLD(take_short_runs)(into, data, count, 3, 3);
    } else if (stride == 4 && length == 4) {
        FOLD(take_short_runs)(into, data, count, 4, 4);
    } else if (count >= FOLD_FEW_LANES) {
        FOLD(take_runs_abreast)(into, data, count, stride, length);
#endif
    } else {
        FOLD(take_short_runs)(into, data, count, stride, length);
    }
}

static void FOLD(scattered_runs)(void *accumulators, const void *elements, const size_t *starts,
                                 size_t count, size_t length, ptrdiff_t ahead) {
    Accumulator *into = accumulators;
    const Stored *data = elements;
    for (size_t i = 0; i < count; i++)
        into[i] = FOLD(join)(into[i], FOLD(of_run)(data + starts[i], length, ahead));
}

static const Fold FOLD(fold) = {sizeof(Accumulator), FOLD(start), FOLD(columns),
                                FOLD(runs),          FOLD(merge), FOLD(round_robin),
                                FOLD(scattered_runs)};

#undef Accumulator
#undef FOLD_SPLITS_LANES
#undef FOLD_STEPS_BY_FOUR
#undef FOLD_UNROLLS_SHORT_RUNS
