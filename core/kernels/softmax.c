#include "core/kernels/softmax.h"

#include "core/kernels/cache.h"
#include "core/kernels/exponential.h"

/* Written out, so that every instruction set adds in the same order. */
enum { LANES = 32, STEP = 4 * LANES };

/* It passes over a NaN, which spoils the sum all the same. */
static float peak_of(const float *row, size_t length) {
    float peaks[STEP];
    for (size_t i = 0; i < STEP; i++)
        peaks[i] = -INFINITY;
    size_t at = 0;
    for (; at + STEP <= length; at += STEP)
        for (size_t i = 0; i < STEP; i++)
            peaks[i] = peaks[i] < row[at + i] ? row[at + i] : peaks[i];
    for (size_t i = 0; i < length - at; i++)
        peaks[i] = peaks[i] < row[at + i] ? row[at + i] : peaks[i];
#pragma GCC unroll 7
    for (size_t half = STEP / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            peaks[i] = peaks[i] < peaks[half + i] ? peaks[half + i] : peaks[i];
    return peaks[0];
}

/* Dividing by a power of two is exact, where subtracting the peak is not. The largest term is about
 * 2^64, so even one that will round to 0 is a normal float. */
typedef struct Scale {
    float least;    /* a logit below this counts as this */
    uint32_t shift; /* each term is divided by 2^shift */
} Scale;

static ALWAYS_INLINE void find_terms(float *restrict terms, const float *restrict logits,
                                     size_t count, Scale scale) {
    for (size_t i = 0; i < count; i++)
        terms[i] =
            exponential_shifted(scale.least > logits[i] ? scale.least : logits[i], scale.shift);
}

static ALWAYS_INLINE void take_step(double *restrict sums, float *restrict terms,
                                    const float *restrict logits, Scale scale) {
    find_terms(terms, logits, STEP, scale);
    for (size_t i = 0; i < LANES; i++)
        sums[i] += (terms[i] + terms[LANES + i]) + (terms[2 * LANES + i] + terms[3 * LANES + i]);
}

static ALWAYS_INLINE void divide(float *restrict results, const float *restrict terms, size_t count,
                                 float sum) {
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): find_terms set them
        results[i] = isnan(sum) ? NAN : terms[i] / sum;
}

static ALWAYS_INLINE void write_step(float *results, const float *terms, float sum, bool streams) {
    _Alignas(CACHE_LINE) float staged[STEP];
    if (streams && (uintptr_t)results % CACHE_LINE == 0) {
        divide(staged, terms, STEP, sum);
        stream_copy((char *)results, (const char *)staged, sizeof staged);
    } else {
        divide(results, terms, STEP, sum);
    }
}

static float total_of(double *sums) {
#pragma GCC unroll 5
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] += sums[half + i];
    return (float)sums[0];
}

/* While one row's terms are found, the row before is written and the next is fetched. */
static void of_rows(float *results, const float *logits, size_t rows, size_t length, bool streams) {
    _Alignas(CACHE_LINE) float terms[SOFTMAX_LONGEST_ROW];
    size_t whole = length / STEP * STEP;
    float sum = 0;
    for (size_t row = 0; row < rows; row++, results += length, logits += length) {
        float peak = peak_of(logits, length);
        /* A peak far from 0 is subtracted first, which is exact for every term that counts. */
        bool is_far = !(fabsf(peak) < EXPONENTIAL_RANGE / 2);
        for (size_t i = 0; is_far && i < length; i++)
            results[i] = logits[i] - peak;
        const float *near = is_far ? results : logits;
        peak = is_far ? 0 : peak;
        Scale scale = {peak - 110, exponential_parts(peak, HAS_FMA).n - 64};
        double sums[LANES] = {0};
        for (size_t at = 0; at < whole; at += STEP) {
            prefetch(logits + at, (ptrdiff_t)(length * sizeof *logits), STEP * sizeof *logits);
            if (row > 0)
                write_step(results - length + at, terms + at, sum, streams);
            take_step(sums, terms + at, near + at, scale);
        }
        find_terms(terms + whole, near + whole, length - whole, scale);
        for (size_t at = whole; at < length; at += LANES)
            for (size_t i = 0; i < min_size(LANES, length - at); i++)
                sums[i] += terms[at + i];
        sum = total_of(sums);
        divide(results + whole, terms + whole, length - whole, sum);
    }
    for (size_t at = 0; at < whole; at += STEP)
        write_step(results - length + at, terms + at, sum, streams);
    stream_finish();
}

const SoftmaxKernels THIS_ISA(softmax_kernels) = {of_rows};
