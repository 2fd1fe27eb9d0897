/* Ops that follow a signal from its start to its end. */
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/filter/peaks.h"
#include "core/drivers/filter/recursive.h"
#include "core/ops/catalogue.h"

#include <math.h>
#include <string.h>

/* Recursive filters */

enum { INPUT, NUMERATOR, DENOMINATOR, INITIAL };

static bool infer_iir_filter(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Shape *b = &call_tensor(call, NUMERATOR)->shape;
    const Shape *a = &call_tensor(call, DENOMINATOR)->shape;
    if (shape->rank == 0 || shape->rank == MAX_RANK)
        return call_fail(call, INPUT, ERROR_BAD_SHAPE, "input has rank %d: expected 1 to %d",
                         shape->rank, MAX_RANK - 1);
    int64_t terms = b->rank > 0 ? b->dims[b->rank - 1] : 0;
    if (b->rank > 2 || terms == 0 || terms == 1 || b->dims[0] == 0)
        return call_fail(call, NUMERATOR, ERROR_BAD_SHAPE,
                         "b has shape %s: expected two or more coefficients, or rows of them",
                         shape_label(b).text);
    if (!shape_agrees(a, b))
        return call_fail(call, DENOMINATOR, ERROR_BAD_SHAPE,
                         "a has shape %s: expected that of b, %s. Pad the shorter with zeros",
                         shape_label(a).text, shape_label(b).text);
    Shape state = call->outputs[0].shape = *shape;
    if (b->rank == 2)
        state.dims[state.rank++ - 1] = b->dims[0];
    state.dims[state.rank - 1] = terms == UNKNOWN ? UNKNOWN : terms - 1;
    call->outputs[1].shape = state;
    const Tensor *initial = call_tensor(call, INITIAL);
    return !initial || shape_agrees(&initial->shape, &state) ||
           call_fail(call, INITIAL, ERROR_BAD_SHAPE, "initial has shape %s: expected %s",
                     shape_label(&initial->shape).text, shape_label(&state).text);
}

/* NULL on failure. */
static const double *normalised(Call *call, int argument, size_t terms) {
    const Tensor *given = call_tensor(call, argument), *a = call_tensor(call, DENOMINATOR);
    double *values = task_allocate(call->task, tensor_count(given), sizeof *values);
    for (size_t i = 0; values && i < tensor_count(given); i++) {
        double first = tensor_real(a, i - i % terms);
        if (first == 0) {
            (void)call_fail(call, DENOMINATOR, ERROR_BAD_VALUE,
                            "a starts with 0: expected another number");
            return NULL;
        }
        values[i] = tensor_real(given, i) / first;
    }
    return values;
}

static bool run_iir_filter(Call *call) {
    const Tensor *b = call_tensor(call, NUMERATOR), *initial = call_tensor(call, INITIAL);
    Tensor *state = &call->outputs[1];
    size_t terms = (size_t)b->shape.dims[b->shape.rank - 1];
    Cascade cascade = {call->task,
                       call_tensor(call, INPUT),
                       call->outputs,
                       state,
                       .sections = tensor_count(b) / terms,
                       .order = terms - 1,
                       .b = normalised(call, NUMERATOR, terms),
                       .a = normalised(call, DENOMINATOR, terms)};
    if (!cascade.b || !cascade.a || !call_allocate(call, 0) ||
        !tensor_allocate_zeros(call->task, state))
        return false;
    if (initial)
        memcpy(state->data, initial->data, tensor_bytes(state));
    return cascade_filter(&cascade);
}

static size_t cost_of_iir_filter(const Call *call) {
    return saturating_multiply(tensor_count(call->outputs),
                               2 * tensor_count(call_tensor(call, NUMERATOR)));
}

/* Peaks */

enum { HEIGHT = 1, THRESHOLD, DISTANCE, PROMINENCE };

static bool check_limits(Call *call, int argument) {
    size_t count = tensor_count(call_tensor(call, argument));
    return count == 1 || count == 2 ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "%s has %zu elements: expected the least, or the least and the most",
                     call_name(call, argument), count);
}

static bool check_distance(Call *call, int argument) {
    return call_real(call, argument) >= 1 ||
           call_fail(call, argument, ERROR_BAD_VALUE, "distance is %s: expected at least 1",
                     scalar_label(call, argument).text);
}

static bool infer_find_peaks(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i].shape = (Shape){1, {UNKNOWN}};
    return shape->rank == 1 ||
           call_fail(call, INPUT, ERROR_BAD_SHAPE, "input has shape %s: expected a vector",
                     shape_label(shape).text);
}

static bool is_allowed(const Call *call, int argument, double value) {
    const Tensor *given = call_tensor(call, argument);
    const double *limits = given ? given->data : NULL;
    return !limits || (value >= limits[0] && (tensor_count(given) == 1 || value <= limits[1]));
}

static void keep_high_peaks(const Call *call, Peaks *peaks) {
    size_t kept = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        const double *x = peaks->samples + peaks->positions[i];
        if (is_allowed(call, HEIGHT, *x) && is_allowed(call, THRESHOLD, *x - x[-1]) &&
            is_allowed(call, THRESHOLD, *x - x[1]))
            peaks->positions[kept++] = peaks->positions[i];
    }
    peaks->count = kept;
}

static void keep_prominent_peaks(const Call *call, Peaks *peaks, const int64_t *left,
                                 const int64_t *right) {
    const double *x = peaks->samples;
    size_t kept = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        int64_t at = peaks->positions[i];
        if (is_allowed(call, PROMINENCE, x[at] - fmax(x[left[at]], x[right[at]])))
            peaks->positions[kept++] = at;
    }
    peaks->count = kept;
}

static bool run_find_peaks(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    Peaks peaks = {call->task, input->data, tensor_count(input)};
    if (!peaks_find(&peaks))
        return false;
    keep_high_peaks(call, &peaks);
    if (call_tensor(call, DISTANCE) &&
        !peaks_space(&peaks, call_real(call, DISTANCE), call->operands[DISTANCE].location))
        return false;
    const int64_t *bases[2] = {0};
    if (call_tensor(call, PROMINENCE)) {
        if (!(bases[0] = peaks_bases(&peaks, -1)) || !(bases[1] = peaks_bases(&peaks, 1)))
            return false;
        keep_prominent_peaks(call, &peaks, bases[0], bases[1]);
    }
    for (size_t output = 0; output <= COUNT_OF(bases); output++) {
        size_t count = output == 0 || bases[0] ? peaks.count : 0;
        call->outputs[output].shape.dims[0] = (int64_t)count;
        if (!call_allocate(call, output))
            return false;
        int64_t *listed = call->outputs[output].data;
        for (size_t i = 0; i < count; i++)
            listed[i] = output == 0 ? peaks.positions[i] : bases[output - 1][peaks.positions[i]];
    }
    return true;
}

static size_t cost_of_find_peaks(const Call *call) {
    return 50 * tensor_count(call_tensor(call, INPUT));
}

// clang-format off
#define LIMITS(name, summary) {name, ARG_REALS, summary, .absent = "any", .check = check_limits}

static const Op ops[] = {
    {
        .name = "iir_filter",
        .summary = "Runs a recursive filter along the last axis, in transposed direct form II.",
        .dtypes = DTYPE_BIT(DTYPE_FLOAT32) | DTYPE_BIT(DTYPE_FLOAT64),
        .promotes = true,
        .arguments = {
            {"input", ARG_VALUE, .summary = "One signal or several"},
            {"b", ARG_VALUE, .summary = "The numerator, or one for each section of a cascade"},
            {"a", ARG_VALUE, .summary = "The denominator, of the same shape"},
            {"initial", ARG_VALUE, "The `state` that an earlier call left", .absent = "zeros"},
        },
        .outputs = {{"output"}, {"state"}},
        .infer = infer_iir_filter,
        .run = run_iir_filter,
        .cost = cost_of_iir_filter,
        .example = JSON({"input": [1, 0, 0, 0], "b": [1, 0], "a": [1, -0.5]}),
    },
    {
        .name = "find_peaks",
        .summary = "The positions of a signal's local maxima, a plateau's being its middle. With "
                   "`prominence`, also those of the lowest points between each and higher ground.",
        .dtypes = DTYPE_BIT(DTYPE_FLOAT64),
        .promotes = true,
        .arguments = {
            {"input", ARG_VALUE, .summary = "A vector"},
            LIMITS("height", "The least that a peak may be, and perhaps the most"),
            LIMITS("threshold", "Likewise, for its rise above each neighbour"),
            {"distance", ARG_REAL, "Of peaks that are nearer than this, the highest stays",
             .absent = "all stay", .check = check_distance},
            LIMITS("prominence", "As `height`, for its rise above the higher of its bases"),
        },
        .outputs = {{"peaks", DTYPE_INT64}, {"left_bases", DTYPE_INT64}, {"right_bases", DTYPE_INT64}},
        .infer = infer_find_peaks,
        .run = run_find_peaks,
        .cost = cost_of_find_peaks,
        .example = JSON({"input": [0, 3, 1, 2, 0], "prominence": 2}),
    },
};
// clang-format on

const Family signals_family = {"Signals", ops, COUNT_OF(ops)};
