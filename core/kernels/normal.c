/* The Box-Muller transform. Its logarithm and sine are series, good to about 1e-15, because a maths
 * library's last bits differ from one CPU to the next and a seed's values must not. */
#include "core/kernels/normal.h"

#include "core/half.h"

enum { FRACTION_BITS = 52, SERIES_TERMS = 9 };

/* Of atanh(x) / x and sin(x) / x, in powers of x squared. */
static const double atanh_series[SERIES_TERMS] = {1.0,      1.0 / 3,  1.0 / 5,  1.0 / 7, 1.0 / 9,
                                                  1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17};
static const double sine_series[SERIES_TERMS] = {1.0,
                                                 -1.0 / 6,
                                                 1.0 / 120,
                                                 -1.0 / 5040,
                                                 1.0 / 362880,
                                                 -1.0 / 39916800,
                                                 1.0 / 6227020800,
                                                 -1.0 / 1307674368000,
                                                 1.0 / 355687428096000};

static inline double from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double odd_series(const double *terms, double x) {
    double sum = terms[SERIES_TERMS - 1];
#pragma GCC unroll 8
    for (int i = SERIES_TERMS - 2; i >= 0; i--)
        sum = sum * (x * x) + terms[i];
    return sum * x;
}

/* Uniform in [1, 2), from the word's upper bits. */
static inline double between_one_and_two(uint64_t word) {
    return from_bits(double_bits(1) | word >> (64 - FRACTION_BITS));
}

/* For x in (0, 1], which is split into a mantissa within a factor of sqrt(2) of 1, and 2^-shift. */
static inline double logarithm(double x) {
    uint64_t shift = (double_bits(M_SQRT2) - double_bits(x)) >> FRACTION_BITS;
    double mantissa = from_bits(double_bits(x) + (shift << FRACTION_BITS));
    double real_shift = from_bits(double_bits(0x1p52) | shift) - 0x1p52;
    return 2 * odd_series(atanh_series, (mantissa - 1) / (mantissa + 1)) - real_shift * M_LN2;
}

static void transform(double *restrict to, const uint64_t *restrict words, size_t pairs,
                      double mean, double stddev) {
    for (size_t i = 0; i < pairs; i++) {
        uint64_t distance = words[2 * i], direction = words[2 * i + 1];
        double radius = sqrt(-2 * logarithm(2 - between_one_and_two(distance)));

        /* The angle is within an eighth of a turn of 0. Two spare bits reflect it into the rest of
         * the circle: one swaps the coordinates, and one negates them. */
        double sine = odd_series(sine_series, (between_one_and_two(direction) - 1.5) * M_PI_2);
        uint64_t x = double_bits(sqrt(1 - sine * sine)), y = double_bits(sine);
        uint64_t reflection = ((x ^ y) & -(direction >> 1 & 1)) ^ direction << 63;
        to[2 * i] = mean + stddev * (radius * from_bits(x ^ reflection));
        to[2 * i + 1] = mean + stddev * (radius * from_bits(y ^ reflection));
    }
}

const NormalKernels THIS_ISA(normal_kernels) = {transform};
