#include "core/kernels/softmax.h"

#include "core/kernels/cache.h"
#include "core/kernels/exponential.h"

/* Written out, so that every instruction set adds in the same order. */
enum { LANES = 32, STEP = 4 * LANES };

/* Orders floats as integers, whose maximum the compiler may vectorise. It is its own inverse. */
static inline int32_t ordered(uint32_t bits) {
    return (int32_t)(bits ^ (bits >> 31 ? INT32_MAX : 0));
}

static float peak_of(const float *row, size_t length) {
    int32_t peak = INT32_MIN;
    for (size_t i = 0; i < length; i++)
        peak = ordered(float_bits(row[i])) > peak ? ordered(float_bits(row[i])) : peak;
    return float_from_bits((uint32_t)ordered((uint32_t)peak));
}

static ALWAYS_INLINE void add_terms(double *restrict sums, float *restrict terms,
                                    const float *restrict row, size_t count, float least,
                                    uint32_t shift) {
    for (size_t i = 0; i < count; i++)
        terms[i] = exponential_shifted(least > row[i] ? least : row[i], shift);
    for (size_t done = 0; done < count; done += LANES)
        for (size_t i = 0; i < min_size(LANES, count - done); i++)
            sums[i] += terms[done + i];
}

/* Dividing by a power of two is exact, where subtracting the peak is not. The largest term is about
 * 2^64, so even one that will round to 0 is a normal float. The next row comes from memory
 * meanwhile. */
static float write_terms(float *restrict terms, const float *restrict row, size_t length,
                         float peak) {
    double sums[LANES] = {0};
    float least = peak - 110;
    uint32_t shift = exponential_parts(peak, HAS_FMA).n - 64;
    size_t done = 0;
    for (; done + STEP <= length; done += STEP) {
        prefetch(row + done, (ptrdiff_t)(length * sizeof *row), STEP * sizeof *row);
        add_terms(sums, terms + done, row + done, STEP, least, shift);
    }
    add_terms(sums, terms + done, row + done, length - done, least, shift);
#pragma GCC unroll 5
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] += sums[half + i];
    return (float)sums[0];
}

static void divide(float *restrict results, const float *restrict terms, size_t count, float sum) {
    for (size_t i = 0; i < count; i++)
        results[i] = isnan(sum) ? NAN : terms[i] / sum;
}

static void of_rows(float *results, const float *logits, size_t rows, size_t length, bool streams) {
    _Alignas(CACHE_LINE) float terms[SOFTMAX_LONGEST_ROW], staged[STEP];
    for (; rows > 0; rows--, results += length, logits += length) {
        float peak = peak_of(logits, length);
        bool is_far =
            !(fabsf(peak) < EXPONENTIAL_RANGE / 2); /* then each difference that counts is exact */
        for (size_t i = 0; is_far && i < length; i++)
            results[i] = logits[i] - peak;
        float sum = write_terms(terms, is_far ? results : logits, length, is_far ? 0 : peak);
        size_t done = 0;
        for (; streams && (uintptr_t)results % CACHE_LINE == 0 && done + STEP <= length;
             done += STEP) {
            divide(staged, terms + done, STEP, sum);
            stream_copy((char *)(results + done), (const char *)staged, sizeof staged);
        }
        divide(results + done, terms + done, length - done, sum);
    }
    stream_finish();
}

const SoftmaxKernels THIS_ISA(softmax_kernels) = {of_rows};
