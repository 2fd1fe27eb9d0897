/* Each loop takes a strip of neighbouring results through all the taps, so that it stays in
 * registers. */
#include "core/kernels/filter/taps.h"

#include <string.h>

#if defined(__AVX512F__)
enum { WIDTH = 8 };
#elif defined(__AVX2__)
enum { WIDTH = 4 };
#else
enum { WIDTH = 2 };
#endif

enum { VECTORS = 8, STRIP = VECTORS * WIDTH };

typedef double Reals __attribute__((vector_size(WIDTH * sizeof(double))));

static inline Reals load(const double *samples) {
    Reals reals;
    memcpy(&reals, samples, sizeof reals);
    return reals;
}

static void sum_strip(double *restrict results, const double *samples, const Taps *taps) {
    const double *weights = taps->weights;
    size_t singles = taps->pairing ? 1 : taps->count;
    Reals sums[VECTORS] = {0};
    for (size_t t = 0; t < singles; t++)
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] += load(samples + taps->offsets[t] + v * WIDTH) * weights[t];
    for (size_t t = singles; t < taps->count; t += 2) {
        const double *first = samples + taps->offsets[t], *second = samples + taps->offsets[t + 1];
        if (taps->pairing > 0) {
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] += (load(first + v * WIDTH) + load(second + v * WIDTH)) * weights[t];
        } else {
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] += (load(first + v * WIDTH) - load(second + v * WIDTH)) * weights[t];
        }
    }
#pragma GCC unroll 8
    for (size_t v = 0; v < VECTORS; v++) {
        Reals sum = sums[v];
        memcpy(results + v * WIDTH, &sum, sizeof sum);
    }
}

static double sum_one(const double *samples, const Taps *taps) {
    const double *weights = taps->weights;
    size_t singles = taps->pairing ? 1 : taps->count;
    double sum = 0;
    for (size_t t = 0; t < singles; t++)
        sum += samples[taps->offsets[t]] * weights[t];
    for (size_t t = singles; t < taps->count; t += 2)
        sum += (samples[taps->offsets[t]] + taps->pairing * samples[taps->offsets[t + 1]]) *
               weights[t];
    return sum;
}

/* The last strip overlaps the one before it. */
static void sum_reals(double *restrict sums, const double *samples, size_t count,
                      const Taps *taps) {
    for (size_t i = 0; count < STRIP && i < count; i++)
        sums[i] = sum_one(samples + i, taps);
    for (size_t i = 0; count >= STRIP && i < count; i += STRIP) {
        size_t start = min_size(i, count - STRIP);
        sum_strip(sums + start, samples + start, taps);
    }
}

static void sum_integers(uint64_t *restrict sums, const uint64_t *samples, size_t count,
                         const Taps *taps) {
    const uint64_t *weights = taps->weights;
    memset(sums, 0, count * sizeof *sums);
    for (size_t t = 0; t < taps->count; t++)
        for (size_t i = 0; i < count; i++)
            sums[i] += samples[taps->offsets[t] + i] * weights[t];
}

static inline void exchange(double *restrict lows, double *restrict highs) {
#pragma GCC unroll 1
    for (size_t i = 0; i < STRIP; i++) {
        double low = lows[i], high = highs[i];
        lows[i] = high < low ? high : low;
        highs[i] = low > high ? low : high;
    }
}

/* A selection sort of each column, which stops at the row that is wanted. */
static void select_by_exchanges(double *restrict results, const double *samples, size_t count,
                                const Taps *taps, size_t rank) {
    double rows[MAX_EXCHANGED_TAPS][STRIP];
    memset(rows, 0, taps->count * sizeof *rows);
    for (size_t i = 0; i < count; i += STRIP) {
        size_t bytes = min_size(STRIP, count - i) * sizeof *samples;
        for (size_t t = 0; t < taps->count; t++)
            memcpy(rows[t], samples + i + taps->offsets[t], bytes);
        for (size_t row = 0; row <= rank; row++)
            for (size_t t = row + 1; t < taps->count; t++)
                exchange(rows[row], rows[t]);
        memcpy(results + i, rows[rank], bytes);
    }
}

const TapKernels THIS_ISA(tap_kernels) = {sum_reals, sum_integers, select_by_exchanges};
