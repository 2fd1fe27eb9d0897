#include "core/drivers/filter/filters.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/filter/taps.h"
#include "core/runtime/pool.h"

#include <float.h>
#include <math.h>

/* Weighted sums */

static int pairing_of(const double *weights, size_t count) {
    bool is_even = count % 2 == 1, is_odd = is_even;
    for (size_t i = 0; i < count / 2; i++) {
        is_even &= !(fabs(weights[i] - weights[count - 1 - i]) > DBL_EPSILON);
        is_odd &= !(fabs(weights[i] + weights[count - 1 - i]) > DBL_EPSILON);
    }
    return is_even ? 1 : -is_odd;
}

/* Which element of the window gives a term. */
static size_t element_of_term(size_t term, size_t count, TermOrder order, int pairing) {
    if (order != TERMS_PAIRED)
        return term;
    if (term == 0)
        return pairing ? count / 2 : count - 1;
    return !pairing ? term - 1 : term % 2 ? term / 2 : count - term / 2;
}

static bool list_taps(const Stencil *stencil, const void *given, TermOrder order, Taps *taps) {
    size_t count = shape_count(&stencil->window), *offsets = stencil_offsets(stencil);
    *taps = (Taps){count, offsets, (void *)given};
    if (!offsets || order == TERMS_ALL)
        return offsets != NULL;
    const double *weights = given;
    double *listed = task_allocate(stencil->task, count, sizeof *listed);
    *taps = (Taps){0, task_allocate(stencil->task, count, sizeof *offsets), listed,
                   order == TERMS_PAIRED ? pairing_of(weights, count) : 0};
    if (!listed || !taps->offsets)
        return false;
    for (size_t term = 0; term < count; term++) {
        size_t element = element_of_term(term, count, order, taps->pairing);
        if (order == TERMS_PAIRED || fabs(weights[element]) > DBL_EPSILON) {
            taps->offsets[taps->count] = offsets[element];
            listed[taps->count++] = weights[element];
        }
    }
    return true;
}

static bool sum_run(const Stencil *stencil, const StencilRun *run, const void *context) {
    const Taps *taps = context;
    size_t part = taps->count > 1024 ? 64 : 2048;
    WorkCounter counter = {stencil->task};
    for (size_t i = 0; i < run->count; i += part) {
        size_t count = min_size(part, run->count - i);
        if (stencil->working == DTYPE_INT64)
            tap_kernels()->sum_integers((uint64_t *)run->results + i,
                                        (const uint64_t *)run->samples + i, count, taps);
        else
            tap_kernels()->sum_reals((double *)run->results + i, (const double *)run->samples + i,
                                     count, taps);
        if (!count_work(&counter, count * taps->count))
            return false;
    }
    return true;
}

bool filter_weighted(Stencil *stencil, const void *weights, TermOrder order) {
    Taps taps;
    stencil_plan(stencil);
    return list_taps(stencil, weights, order, &taps) && stencil_apply(stencil, sum_run, &taps);
}

/* Means */

static bool average_run(const Stencil *stencil, const StencilRun *run, const void *context) {
    (void)context;
    const double *samples = run->samples;
    double *sums = run->results, size = (double)stencil->window.dims[stencil->rank - 1];
    size_t lanes = stencil->lanes, span = (size_t)size * lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
        sums[lane] = 0;
        for (size_t i = lane; i < span; i += lanes)
            sums[lane] += samples[i];
    }
    for (size_t i = 0; i + lanes < run->count; i++)
        sums[i + lanes] = sums[i] + (samples[i + span] - samples[i]);
    for (size_t i = 0; i < run->count; i++)
        sums[i] /= size;
    return true;
}

bool filter_mean(Stencil *stencil) {
    stencil->whole_lines = true;
    stencil_plan(stencil);
    return stencil_apply(stencil, average_run, NULL);
}

/* Ranks */

typedef struct Selection {
    Taps taps;
    size_t rank;
} Selection;

/* Hoare's selection. Its pivots are scattered, so that no usual order of the samples is slow. */
static double select_rank(double *samples, int64_t count, int64_t rank, uint64_t *seed) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        *seed = *seed * 6364136223846793005U + 1;
        double pivot = samples[low + (int64_t)((*seed >> 32) * (uint64_t)(high - low + 1) >> 32)];
        int64_t left = low, right = high;
        while (left <= right) {
            while (samples[left] < pivot)
                left++;
            while (samples[right] > pivot)
                right--;
            if (left <= right) {
                double held = samples[left];
                samples[left++] = samples[right];
                samples[right--] = held;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return samples[rank];
}

static bool select_run(const Stencil *stencil, const StencilRun *run, const void *context) {
    const Selection *selection = context;
    const Taps *taps = &selection->taps;
    const double *samples = run->samples;
    double *results = run->results;
    if (taps->count <= MAX_EXCHANGED_TAPS) {
        tap_kernels()->select(results, samples, run->count, taps, selection->rank);
        return true;
    }
    Tensor window = {DTYPE_FLOAT64, {1, {(int64_t)taps->count}}};
    WorkCounter counter = {stencil->task};
    uint64_t seed = 1;
    bool done = tensor_allocate(stencil->task, &window);
    for (size_t i = 0; done && i < run->count; i++) {
        for (size_t t = 0; t < taps->count; t++)
            ((double *)window.data)[t] = samples[i + taps->offsets[t]];
        results[i] =
            select_rank(window.data, (int64_t)taps->count, (int64_t)selection->rank, &seed);
        done = count_work(&counter, 8 * taps->count);
    }
    tensor_release(&window);
    return done;
}

bool filter_rank(Stencil *stencil, size_t rank, const Location *location) {
    const Tensor *input = stencil->input;
    bool is_float = dtype_in(input->dtype, DTYPES_FLOAT);
    if ((is_float || dtype_size(input->dtype) == 8) &&
        !is_within(stencil->task, input, is_float ? (double)INFINITY : 0x1p53 - 1))
        return task_fail(stencil->task, ERROR_BAD_VALUE, location, "input holds %s",
                         is_float ? "NaN, which has no rank: replace it first"
                                  : "an integer of 2^53 or more: cast it to float64");
    stencil_plan(stencil);
    Selection selection = {{shape_count(&stencil->window), stencil_offsets(stencil)}, rank};
    return selection.taps.offsets && stencil_apply(stencil, select_run, &selection);
}

/* Ranges */

typedef struct Bound {
    const Tensor *tensor;
    double limit;
} Bound;

static bool check_bound(void *context, size_t begin, size_t end) {
    const Bound *bound = context;
    double values[512];
    int64_t beyond = 0;
    for (size_t i = begin; i < end; i += COUNT_OF(values)) {
        size_t count = min_size(COUNT_OF(values), end - i);
        convert_elements(values, DTYPE_FLOAT64, tensor_at(bound->tensor, i), bound->tensor->dtype,
                         count);
        for (size_t j = 0; j < count; j++)
            beyond |= !(fabs(values[j]) <= bound->limit);
    }
    return !beyond;
}

bool is_within(Task *task, const Tensor *tensor, double limit) {
    return parallel_for(task, tensor_count(tensor), PIECE_ELEMENTS, check_bound,
                        &(Bound){tensor, limit});
}
