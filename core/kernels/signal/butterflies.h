/* Forward Fourier transforms that fit in the cache, several at once: each has one lane of a vector,
 * so the width of the vectors cannot change a result. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

enum { FFT_LANES = 8, FFT_MAX_RADIX = 1021, FFT_MAX_PASSES = 40 };

/* A length as a product of radices, each 2, 4 or an odd prime. */
typedef struct Passes {
    size_t length, count;
    uint16_t radices[FFT_MAX_PASSES];
    const Complex128 *roots; /* exp(-2 pi i k / length), for each k below the length */
} Passes;

/* Element j of line i is at `first[i * gap + j * step]`. */
typedef struct ComplexLines {
    Complex128 *first;
    size_t gap, step;
} ComplexLines;

static inline size_t butterfly_scratch_size(const Passes *passes) {
    return (2 * passes->length + 1) * FFT_LANES * sizeof(Complex128);
}

typedef struct ButterflyKernels {
    /* `to` may be `from`. The scratch needs no alignment. */
    void (*transform)(const Passes *passes, ComplexLines to, ComplexLines from, size_t lines,
                      void *scratch);
} ButterflyKernels;

DECLARE_KERNELS(ButterflyKernels, butterfly_kernels)
