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

#define SPAN 110.0F /* from a row's peak down to its `least` */

/* Without a scale, the terms hold only if every logit is within half of SPAN of 0. They then give
 * the same results. */
static ALWAYS_INLINE float term_of(float logit, const Scale *scale) {
    return scale ? exponential_shifted(scale->least > logit ? scale->least : logit, scale->shift)
                 : exponential_of_modest(logit);
}

typedef struct Tally {
    double sums[LANES];
    uint32_t largest[LANES]; /* magnitude of a logit, without a scale */
} Tally;

static ALWAYS_INLINE void take_step(Tally *restrict tally, float *restrict terms,
                                    const float *restrict logits, const Scale *scale) {
    for (size_t i = 0; i < LANES; i++) {
        uint32_t largest = tally->largest[i];
#pragma GCC unroll 4
        for (size_t at = 0; at < STEP; at += LANES) {
            terms[at + i] = term_of(logits[at + i], scale);
            largest = scale ? largest : larger_magnitude(largest, logits[at + i]);
        }
        tally->largest[i] = largest;
        tally->sums[i] +=
            (terms[i] + terms[LANES + i]) + (terms[2 * LANES + i] + terms[3 * LANES + i]);
    }
}

static ALWAYS_INLINE void divide(float *restrict results, const float *restrict terms, size_t count,
                                 float sum) {
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): take_row set them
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
typedef struct Pipeline {
    size_t length, whole; /* of a row, and of its whole steps */
    bool streams;
    float *unwritten; /* the results that `terms` and `sum` are for, or NULL */
    float sum;
    _Alignas(CACHE_LINE) float terms[SOFTMAX_LONGEST_ROW];
} Pipeline;

/* Leaves the row's whole steps unwritten. False, with nothing left, if it needed a scale. */
static ALWAYS_INLINE bool take_row(Pipeline *pipe, float *results, const float *logits,
                                   const float *next, const Scale *scale) {
    size_t length = pipe->length, whole = pipe->whole;
    float *terms = pipe->terms, *unwritten = pipe->unwritten, sum = pipe->sum;
    Tally tally = {0};
    for (size_t at = 0; at < whole; at += STEP) {
        prefetch(next, (ptrdiff_t)(at * sizeof *next), STEP * sizeof *next);
        if (unwritten)
            write_step(unwritten + at, terms + at, sum, pipe->streams);
        take_step(&tally, terms + at, logits + at, scale);
    }
    uint32_t largest = 0;
    for (size_t i = 0; i < LANES; i++)
        largest = tally.largest[i] > largest ? tally.largest[i] : largest;
    for (size_t at = whole; at < length; at++) {
        terms[at] = term_of(logits[at], scale);
        largest = scale ? largest : larger_magnitude(largest, logits[at]);
    }
    for (size_t at = whole; at < length; at += LANES)
        for (size_t i = 0; i < min_size(LANES, length - at); i++)
            tally.sums[i] += terms[at + i];
    pipe->sum = total_of(tally.sums);
    pipe->unwritten = largest <= float_bits(SPAN / 2) ? results : NULL;
    if (pipe->unwritten)
        divide(results + whole, terms + whole, length - whole, pipe->sum);
    return pipe->unwritten != NULL;
}

static void take_scaled_row(Pipeline *pipe, float *results, const float *logits) {
    const float *next = logits + pipe->length;
    float peak = peak_of(logits, pipe->length);
    /* A peak far from 0 is subtracted first, which is exact for every term that counts. */
    if (!(fabsf(peak) < EXPONENTIAL_RANGE / 2)) {
        for (size_t i = 0; i < pipe->length; i++)
            results[i] = logits[i] - peak;
        logits = results;
        peak = 0;
    }
    Scale scale = {peak - SPAN, exponential_parts(peak, HAS_FMA).n - 64};
    take_row(pipe, results, logits, next, &scale);
}

/* Rows are alike, so once one has needed a scale the rest get theirs at the first try. */
static void of_rows(float *results, const float *logits, size_t rows, size_t length, bool streams) {
    Pipeline pipe; /* too large to clear */
    pipe.length = length;
    pipe.whole = length / STEP * STEP;
    pipe.streams = streams;
    pipe.unwritten = NULL;
    pipe.sum = 0;
    bool are_modest = true;
    for (size_t row = 0; row < rows; row++, results += length, logits += length) {
        are_modest = are_modest && take_row(&pipe, results, logits, logits + length, NULL);
        if (!are_modest)
            take_scaled_row(&pipe, results, logits);
    }
    for (size_t at = 0; at < pipe.whole; at += STEP)
        write_step(results - length + at, pipe.terms + at, pipe.sum, streams);
    stream_finish();
}

const SoftmaxKernels THIS_ISA(softmax_kernels) = {of_rows};
