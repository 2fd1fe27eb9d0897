#include "core/kernels/image/pixels.h"

#include <math.h>

/* The weights of ITU-R BT.601, as TensorFlow has them. */
static ALWAYS_INLINE void weigh_colours(double *restrict to, const double *restrict pixel,
                                        size_t count, size_t channels) {
    for (size_t i = 0; i < count; i++, pixel += channels)
        to[i] = 0.2989 * pixel[0] + 0.5870 * pixel[1] + 0.1140 * pixel[2];
}

static void luminance(double *restrict to, const double *restrict pixels, size_t count,
                      size_t channels) {
    if (channels == 3)
        weigh_colours(to, pixels, count, 3);
    else
        weigh_colours(to, pixels, count, 4);
}

static void add_weighted(double *restrict sums, const double *restrict samples, size_t count,
                         double weight) {
    for (size_t i = 0; i < count; i++)
        sums[i] += weight * samples[i];
}

static void divide(double *samples, size_t count, double divisor) {
    for (size_t i = 0; i < count; i++)
        samples[i] /= divisor;
}

static void round_to_even(double *samples, size_t count) {
    for (size_t i = 0; i < count; i++)
        samples[i] = rint(samples[i]);
}

const PixelKernels THIS_ISA(pixel_kernels) = {luminance, add_weighted, divide, round_to_even};
