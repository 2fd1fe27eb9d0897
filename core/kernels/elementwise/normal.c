/* The Box-Muller transform. Its logarithm and sine are series, good to about 1e-15, because a maths
 * library's last bits differ from one CPU to the next and a seed's values must not. */
#include "core/kernels/elementwise/normal.h"

#include "core/kernels/common/series.h"

enum { SERIES_TERMS = 9 };

/* Uniform in [1, 2), from the word's upper bits. */
static inline double between_one_and_two(uint64_t word) {
    return double_from_bits(double_bits(1) | word >> (64 - FRACTION_BITS));
}

static void transform(double *restrict to, const uint64_t *restrict words, size_t pairs,
                      double mean, double stddev) {
    for (size_t i = 0; i < pairs; i++) {
        uint64_t distance = words[2 * i], direction = words[2 * i + 1];
        double radius = sqrt(-2 * log_series(2 - between_one_and_two(distance), SERIES_TERMS));

        /* The angle is within an eighth of a turn of 0. Two spare bits reflect it into the rest of
         * the circle: one swaps the coordinates, and one negates them. */
        double sine = sine_series((between_one_and_two(direction) - 1.5) * M_PI_2, SERIES_TERMS);
        uint64_t x = double_bits(sqrt(1 - sine * sine)), y = double_bits(sine);
        uint64_t reflection = ((x ^ y) & -(direction >> 1 & 1)) ^ direction << 63;
        to[2 * i] = mean + stddev * (radius * double_from_bits(x ^ reflection));
        to[2 * i + 1] = mean + stddev * (radius * double_from_bits(y ^ reflection));
    }
}

const NormalKernels THIS_ISA(normal_kernels) = {transform};
