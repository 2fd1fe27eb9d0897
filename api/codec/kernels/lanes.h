/* The widest vectors that there are, with a number in each 64-bit lane. It needs AVX2 at least.
 * A comparison gives all ones in the lanes where it holds. */
#pragma once

#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __AVX512F__
#define WIDE(intrinsic) _mm512_##intrinsic
typedef __m512d Doubles;
typedef __m512i Longs;
#else
#define WIDE(intrinsic) _mm256_##intrinsic
typedef __m256d Doubles;
typedef __m256i Longs;
#endif

enum { LANES = sizeof(Doubles) / sizeof(double) };

static inline bool is_all_zero(Longs lanes) {
    long long any = 0;
    for (size_t i = 0; i < LANES; i++)
        any |= lanes[i];
    return any == 0;
}

static inline Doubles magnitude(Doubles value) {
    return (Doubles)((Longs)value & INT64_MAX);
}

/* Up to 10^22, which is the last that a double holds. */
static inline Doubles power_of_ten(Longs exponent) {
    static const double powers[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
#ifdef __AVX512F__
    return _mm512_permutexvar_pd(exponent, _mm512_loadu_pd(powers)) *
           _mm512_permutexvar_pd(exponent >> 3, (Doubles){1, 1e8, 1e16});
#else
    return (Doubles){powers[exponent[0]], powers[exponent[1]], powers[exponent[2]],
                     powers[exponent[3]]};
#endif
}
