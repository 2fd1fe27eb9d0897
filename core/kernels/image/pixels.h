/* Arithmetic on an image's samples, which are held as doubles whatever its dtype. */
#pragma once

#include "core/base/isa.h"

typedef struct PixelKernels {
    /* One sample for each pixel of three or four channels. */
    void (*luminance)(double *restrict to, const double *restrict pixels, size_t count,
                      size_t channels);

    void (*add_weighted)(double *restrict sums, const double *restrict samples, size_t count,
                         double weight);
    void (*divide)(double *samples, size_t count, double divisor);
    void (*round)(double *samples, size_t count); /* ties go to the even integer */
} PixelKernels;

DECLARE_KERNELS(PixelKernels, pixel_kernels)
