/* Each statistic is reduced to float64, and then rounded once to the call's dtype. */
#include "core/arguments/axes.h"
#include "core/base/nan.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/reduce/reduce.h"
#include "core/drivers/reduce/summary_folds.h"
#include "core/ops/catalogue.h"
#include "core/ops/reductions.h"
#include "core/stream/folds/reduce.h"

#include <math.h>

enum { VARIANCE, STD, LOGSUMEXP, EUCLIDEAN_NORM };
enum { DDOF = REDUCTION_SKIP_NAN + 1 };

/* Below this, a standard deviation may come from squares that underflowed. */
#define MIN_SURE_STD 0x1p-450

static double variance_of(const Summary *summary) {
    return canonical((summary->total < 0 ? 0 : summary->total) / summary->count);
}

/* Turns each count into the degrees of freedom, or into NaN if there are none. */
static void deduct(void *accumulators, size_t count, double ddof) {
    Summary *summaries = accumulators;
    for (size_t i = 0; i < count; i++)
        summaries[i].count = summaries[i].count > ddof ? summaries[i].count - ddof : (double)NAN;
}

/* A finisher turns a summary into its statistic, and is false if that needs a retry at another
 * scale. */

static bool variance(double *result, const Summary *summary) {
    *result = variance_of(summary);
    return isfinite(*result);
}

static bool shrunk_variance(double *result, const Summary *summary) {
    if (!isfinite(*result))
        *result = variance_of(summary) * DEVIATION_SCALE * DEVIATION_SCALE;
    return true;
}

static bool std(double *result, const Summary *summary) {
    *result = sqrt(variance_of(summary));
    return isfinite(*result) && (*result >= MIN_SURE_STD || fabs(summary->centre) > 0x1p-300);
}

static bool shrunk_std(double *result, const Summary *summary) {
    if (!isfinite(*result))
        *result = sqrt(variance_of(summary)) * DEVIATION_SCALE;
    return !(*result < MIN_SURE_STD);
}

static bool enlarged_std(double *result, const Summary *summary) {
    if (*result < MIN_SURE_STD && isfinite(variance_of(summary)))
        *result = sqrt(variance_of(summary)) / DEVIATION_SCALE;
    return true;
}

static bool logsumexp(double *result, const Summary *summary) {
    *result = canonical(summary->centre + log1p(summary->count - 1 + summary->total));
    return true;
}

#define DEFINE_FINISH(statistic)                                                                   \
    static bool finish_##statistic(void *results, const void *summaries, size_t count,             \
                                   size_t taken) {                                                 \
        (void)taken;                                                                               \
        bool sure = true;                                                                          \
        for (size_t i = 0; i < count; i++)                                                         \
            sure &= statistic((double *)results + i, (const Summary *)summaries + i);              \
        return sure;                                                                               \
    }

DEFINE_FINISH(variance)
DEFINE_FINISH(shrunk_variance)
DEFINE_FINISH(std)
DEFINE_FINISH(shrunk_std)
DEFINE_FINISH(enlarged_std)
DEFINE_FINISH(logsumexp)

/* A reducer, and those that it retries with. */
typedef struct Reducers {
    Reducer plain, shrunk, enlarged;
} Reducers;

/* A double holds the square of any narrower float, so those need no retry. */
static bool finish_narrow_variance(void *results, const void *summaries, size_t count,
                                   size_t taken) {
    finish_variance(results, summaries, count, taken);
    return true;
}

static bool finish_narrow_std(void *results, const void *summaries, size_t count, size_t taken) {
    finish_std(results, summaries, count, taken);
    return true;
}

static void choose_deviations(const Call *call, Reducers *all) {
    bool skip_nan = call_flag(call, REDUCTION_SKIP_NAN), is_std = call->op->variant == STD;
    SummaryKind kind = skip_nan ? SUMMARY_DEVIATIONS_SKIPPING_NAN : SUMMARY_DEVIATIONS;
    double ddof = call_real(call, DDOF);
    all->enlarged =
        (Reducer){enlarged_deviations_fold(skip_nan), finish_enlarged_std, NULL, deduct, ddof};
    all->shrunk = (Reducer){shrunk_deviations_fold(skip_nan),
                            is_std ? finish_shrunk_std : finish_shrunk_variance, &all->enlarged,
                            deduct, ddof};
    all->plain = (Reducer){summary_fold(kind, call->dtype), is_std ? finish_std : finish_variance,
                           &all->shrunk, deduct, ddof};
    if (call->dtype != DTYPE_FLOAT64)
        all->plain.finish = is_std ? finish_narrow_std : finish_narrow_variance;
}

/* It may lie in `room`. */
static const Reducer *reducer_of(const Call *call, Reducers *room) {
    if (call->op->variant == EUCLIDEAN_NORM)
        return norm_reducer(call->dtype);
    if (call->op->variant == LOGSUMEXP)
        room->plain = (Reducer){summary_fold(SUMMARY_EXPONENTIALS, call->dtype), finish_logsumexp};
    else
        choose_deviations(call, room);
    return &room->plain;
}

static bool run_statistic(Call *call) {
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    Tensor result = {.dtype = DTYPE_FLOAT64, .shape = call->outputs->shape};
    AxisSet axes;
    Reducers room;
    bool done = call_axes(call, REDUCTION_AXIS, &input->shape, &axes) &&
                tensor_allocate(call->task, &result) &&
                reduce_chain(call->task, reducer_of(call, &room), call->chain, input, axes, &result,
                             NULL) &&
                convert_tensor(call->task, &result, call->dtype);
    if (done)
        *call->outputs = result;
    else
        tensor_release(&result);
    return done;
}

static bool stream_statistic(Call *call) {
    Reducers *room = task_allocate(call->task, 1, sizeof *room);
    AxisSet axes;
    return room &&
           call_axes(call, REDUCTION_AXIS, &call_tensor(call, REDUCTION_INPUT)->shape, &axes) &&
           stream_reducer(call, axes, reducer_of(call, room), DTYPE_FLOAT64);
}

static size_t cost_of_statistic(const Call *call) {
    return 4 * tensor_count(call_tensor(call, REDUCTION_INPUT)) + 20 * tensor_count(call->outputs);
}

#define STATISTIC(op_name, statistic)                                                              \
    .name = (op_name), .alias = "reduce_" op_name, .variant = (statistic), .dtypes = DTYPES_FLOAT, \
    .promotes = true, .infer = infer_reduction, .takes_unknown_rank = true, .run = run_statistic,  \
    .takes_chain = reduction_takes_chain, .stream = stream_statistic, .cost = cost_of_statistic

#define DEVIATION_ARGUMENTS                                                                        \
    REDUCTION_ARGUMENTS, SKIP_NAN_ARGUMENT, {                                                      \
        "ddof", ARG_REAL,                                                                          \
            "Divide by this much less than the count: 1 for a sample. With nothing left to "       \
            "divide by, the result is NaN",                                                        \
            .fallback = DEFAULT(0)                                                                 \
    }

static const Op ops[] = {
    {
        STATISTIC("variance", VARIANCE),
        .summary = "The mean squared deviation from the mean: the population variance.",
        .arguments = {DEVIATION_ARGUMENTS},
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 6 ] ], "axis" : 0}),
    },
    {
        STATISTIC("std", STD),
        .summary = "The population standard deviation.",
        .arguments = {DEVIATION_ARGUMENTS},
        .example = JSON({"input" : [ 1, null, 3 ], "skip_nan" : true}),
    },
    {
        STATISTIC("logsumexp", LOGSUMEXP),
        .summary = "log(sum(exp(input))), without overflow or underflow on the way.",
        .arguments = {REDUCTION_ARGUMENTS},
        .example = JSON({"input" : [ 1000, 1000 ]}),
    },
    {
        STATISTIC("euclidean_norm", EUCLIDEAN_NORM),
        .summary = "The square root of the sum of squares, without overflow on the way.",
        .arguments = {REDUCTION_ARGUMENTS},
        .example = JSON({"input" : [ [ 3, 4 ], [ 5, 12 ] ], "axis" : 1}),
    },
};

const Family statistics_family = {"Statistics", ops, COUNT_OF(ops)};
