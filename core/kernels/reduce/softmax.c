#include "core/kernels/reduce/softmax.h"

#include "core/kernels/common/cache.h"
#include "core/kernels/common/exponential.h"

/* Written out, so that every instruction set adds in the same order. */
enum { LANES = CACHE_LINE / sizeof(float), STEP = 4 * LANES };

enum { PAGE = 4096 };

/* A row's largest element. It passes over a NaN, which spoils the sum anyway. */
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
#pragma GCC unroll 6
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

typedef char Vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__))); /* the widest register */
enum { TOTALS_VECTORS = LANES * (sizeof(double) + sizeof(uint32_t)) / sizeof(Vector) };

typedef union LaneTotals {
    struct {
        double sums[LANES];
        uint32_t largest[LANES]; /* magnitude of a logit, without a scale */
    };
    Vector vectors[TOTALS_VECTORS];
} LaneTotals;

static ALWAYS_INLINE void copy_totals(Vector *to, const Vector *from) {
#pragma GCC unroll 12
    for (size_t i = 0; i < TOTALS_VECTORS; i++)
        to[i] = from[i];
}

static ALWAYS_INLINE void take_step(LaneTotals *restrict totals, float *restrict terms,
                                    const float *restrict logits, const Scale *scale) {
#pragma GCC unroll 1
    for (size_t i = 0; i < LANES; i++) {
        float four[4];
        uint32_t largest = totals->largest[i];
#pragma GCC unroll 4
        for (size_t line = 0; line < 4; line++) {
            terms[line * LANES + i] = four[line] = term_of(logits[line * LANES + i], scale);
            largest = scale ? 0 : larger_magnitude(largest, logits[line * LANES + i]);
        }
        totals->sums[i] += (four[0] + four[1]) + (four[2] + four[3]);
        totals->largest[i] = largest;
    }
}

/* Takes LANES logits at most. */
static ALWAYS_INLINE void take_few(LaneTotals *restrict totals, float *restrict terms,
                                   const float *restrict logits, size_t count, const Scale *scale) {
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++) {
        totals->sums[i] += terms[i] = term_of(logits[i], scale);
        if (!scale)
            totals->largest[i] = larger_magnitude(totals->largest[i], logits[i]);
    }
}

static ALWAYS_INLINE bool are_modest(const LaneTotals *totals) {
    uint32_t largest = 0;
    for (size_t i = 0; i < LANES; i++)
        largest = totals->largest[i] > largest ? totals->largest[i] : largest;
    return largest <= float_bits(SPAN / 2);
}

static ALWAYS_INLINE float total_of(double *sums) {
#pragma GCC unroll 4
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            sums[i] += sums[half + i];
    return (float)sums[0];
}

static ALWAYS_INLINE void divide_line(float *restrict results, const float *restrict terms,
                                      float sum) {
#pragma GCC unroll 1
    for (size_t i = 0; i < LANES; i++)
        results[i] = terms[i] / sum;
}

static ALWAYS_INLINE void write_step(float *results, const float *terms, float sum, bool streams) {
    if (streams) {
#pragma GCC unroll 4
        for (size_t at = 0; at < STEP; at += LANES) {
            _Alignas(CACHE_LINE) float staged[LANES];
            divide_line(staged, terms + at, sum);
            stream_line((char *)(results + at), (const char *)staged);
        }
    } else {
#pragma GCC unroll 4
        for (size_t at = 0; at < STEP; at += LANES)
            divide_line(results + at, terms + at, sum);
    }
}

static inline bool can_stream_to(const float *results) {
    return (uintptr_t)results % CACHE_LINE == 0;
}

/* While one row's terms are found, the next is fetched and the row before is written. They
 * alternate step by step, since a burst of either stalls the arithmetic. */
typedef struct Pipeline {
    size_t length, whole; /* of a row, and of its whole steps */
    bool streams;
    float *terms, sum;
    float *unwritten; /* the whole steps that those are for, or NULL */
} Pipeline;

static void finish_row(Pipeline *pipe, float *restrict results, float sum) {
    bool is_spoilt = isnan(sum);
    for (size_t at = is_spoilt ? 0 : pipe->whole; at < pipe->length; at++)
        results[at] = is_spoilt ? NAN : pipe->terms[at] / sum;
    pipe->unwritten = is_spoilt ? NULL : results;
    pipe->sum = sum;
}

/* False, with none of the row's results written, if it needed a scale. */
static ALWAYS_INLINE bool take_row(Pipeline *pipe, float *results, const float *logits,
                                   const float *next, const Scale *scale) {
    size_t length = pipe->length, whole = pipe->whole;
    float *terms = pipe->terms, *unwritten = pipe->unwritten, sum = pipe->sum;
    bool streams = pipe->streams && can_stream_to(unwritten);
    /* Between steps the totals are vectors, which stay in registers where their arrays would not.
     * Any store here queues behind the streamed ones. */
    Vector kept[TOTALS_VECTORS] = {0};
    for (size_t at = 0; at < whole; at += STEP) {
        prefetch(next, (ptrdiff_t)(at * sizeof *next), STEP * sizeof *next);
        if (unwritten)
            write_step(unwritten + at, terms + at, sum, streams);
        LaneTotals so_far;
        copy_totals(so_far.vectors, kept);
        take_step(&so_far, terms + at, logits + at, scale);
        copy_totals(kept, so_far.vectors);
    }
    LaneTotals totals;
    copy_totals(totals.vectors, kept);
    for (size_t at = whole; at < length; at += LANES)
        take_few(&totals, terms + at, logits + at, min_size(LANES, length - at), scale);
    pipe->unwritten = NULL;
    if (!are_modest(&totals))
        return false;
    finish_row(pipe, results, total_of(totals.sums));
    return true;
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
    /* A CPU can take a load for dependent on a recent store to the same place in another page, and
     * then the loop is three times slower. So the terms lie half a page from their logits. */
    _Alignas(CACHE_LINE) float room[SOFTMAX_MAX_ROW + PAGE / sizeof(float)];
    size_t lines = ((uintptr_t)logits + PAGE / 2 - (uintptr_t)room) % PAGE / CACHE_LINE;
    Pipeline pipe = {length, length / STEP * STEP, streams, room + lines * LANES};
    bool skips_scale = true;
    for (size_t row = 0; row < rows; row++, results += length, logits += length) {
        skips_scale = skips_scale && take_row(&pipe, results, logits, logits + length, NULL);
        if (!skips_scale)
            take_scaled_row(&pipe, results, logits);
    }
    for (size_t at = 0; pipe.unwritten && at < pipe.whole; at += STEP)
        write_step(pipe.unwritten + at, pipe.terms + at, pipe.sum,
                   streams && can_stream_to(pipe.unwritten));
    stream_finish();
}

const SoftmaxKernels THIS_ISA(softmax_kernels) = {of_rows};
