/* Discrete Fourier transforms along an axis, in O(n log n) at every length.
 *
 * They compute in float64, and give the same bits on any number of threads and on each instruction
 * set. */
#pragma once

#include "core/tensor/tensor.h"

#define FFT_MAX_LENGTH MAX_ELEMENTS

typedef enum FftKind {
    FFT_FORWARD,
    FFT_INVERSE,
    FFT_REAL_FORWARD, /* from a real signal to its length / 2 + 1 lowest frequencies */
    FFT_REAL_INVERSE, /* and back */
} FftKind;

typedef struct Fft {
    FftKind kind;
    int axis;
    size_t length; /* of the signal, from 1 up. The input is cut, or padded with zeros, to suit. */
    double scale;  /* multiplies the result: 1 / length makes an inverse undo a forward transform */
} Fft;

static inline bool fft_is_inverse(FftKind kind) {
    return kind == FFT_INVERSE || kind == FFT_REAL_INVERSE;
}

static inline DType fft_result_dtype(FftKind kind, DType input) {
    return kind == FFT_REAL_INVERSE ? dtype_real(input) : dtype_complex(input);
}

/* The result's size along the axis. */
static inline size_t fft_result_length(FftKind kind, size_t length) {
    return kind == FFT_REAL_FORWARD ? length / 2 + 1 : length;
}

/* The input is float32, float64 or, but for FFT_REAL_FORWARD, complex. The output gets its shape, a
 * dtype of the same precision and its elements. The caller releases it, after a failure too. */
bool fft(Task *task, Fft transform, const Tensor *input, Tensor *output);

/* The first length from `least` on with no prime factor above 5. These are the fastest. */
size_t fft_fast_length(size_t least);
