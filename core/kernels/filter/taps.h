/* The inner loops of filters. Result i is made from the samples at i plus each tap's offset. */
#pragma once

#include "core/base/isa.h"

typedef struct Taps {
    size_t count;
    size_t *offsets;
    void *weights; /* of the samples' type */

    /* If it is 1 or -1, the taps after the first come in pairs. The second sample of a pair is
     * added to the first, or taken from it, and the two share the first one's weight. */
    int pairing;
} Taps;

enum { MAX_EXCHANGED_TAPS = 128 };

typedef struct TapKernels {
    /* Each sum takes its terms in the taps' order. */
    void (*sum_reals)(double *restrict sums, const double *samples, size_t count, const Taps *taps);
    void (*sum_integers)(uint64_t *restrict sums, const uint64_t *samples, size_t count,
                         const Taps *taps);

    /* The sample that is at `rank` once they are sorted, for up to MAX_EXCHANGED_TAPS. */
    void (*select)(double *restrict results, const double *samples, size_t count, const Taps *taps,
                   size_t rank);
} TapKernels;

DECLARE_KERNELS(TapKernels, tap_kernels)
