/* Ops that look along a vector from each of its elements: over a window, or back to the start of a
 * segment. */
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/window/bounds.h"
#include "core/drivers/window/rolling.h"
#include "core/drivers/window/run_scans.h"
#include "core/ops/catalogue.h"

enum { INPUT };

static bool check_vector(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank == 1 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "%s has shape %s: expected a vector",
                     call_name(call, argument), shape_label(shape).text);
}

static bool check_number_or_vector(Call *call, int argument) {
    return call_tensor(call, argument)->shape.rank == 0 || check_vector(call, argument);
}

static bool check_fraction(Call *call, int argument) {
    double value = call_real(call, argument);
    return (value >= 0 && value <= 1) ||
           call_fail(call, argument, ERROR_BAD_VALUE, "%s is %s: expected a number from 0 to 1",
                     call_name(call, argument), scalar_label(call, argument).text);
}

static bool check_alpha(Call *call, int argument) {
    return check_fraction(call, argument) &&
           (call_real(call, argument) > 0 ||
            call_fail(call, argument, ERROR_BAD_VALUE, "alpha is 0: expected more"));
}

/* Every vector of indices has an element for each of the input's, as has every output. */
static bool infer_along(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i].shape = *shape;
    for (int i = INPUT + 1; i < (int)op_argument_count(call->op); i++) {
        const Tensor *other =
            call->op->arguments[i].kind == ARG_INDICES ? call_tensor(call, i) : NULL;
        if (other && other->shape.rank == 1 && shape_is_known(shape) &&
            shape_is_known(&other->shape) && !shape_equals(shape, &other->shape))
            return call_fail(call, i, ERROR_BAD_SHAPE, "%s has shape %s: expected that of %s, %s",
                             call_name(call, i), shape_label(&other->shape).text,
                             call_name(call, INPUT), shape_label(shape).text);
    }
    return true;
}

/* Fills `output`. Both have the widest dtype of the call's kind. */
typedef bool WideRun(Call *call, const Tensor *input, Tensor *output);

static bool run_widened(Call *call, WideRun *run) {
    DType wide = dtype_in(call->dtype, DTYPES_FLOAT)    ? DTYPE_FLOAT64
                 : dtype_in(call->dtype, DTYPES_SIGNED) ? DTYPE_INT64
                                                        : DTYPE_UINT64;
    Tensor input = tensor_share(call_tensor(call, INPUT));
    call->outputs->dtype = wide;
    bool done = convert_tensor(call->task, &input, wide) && call_allocate(call, 0) &&
                run(call, &input, call->outputs);
    tensor_release(&input);
    return done && convert_tensor(call->task, call->outputs, call->dtype);
}

static bool read_runs(Call *call, int argument, Runs *runs) {
    const Tensor *ids = call_tensor(call, argument);
    *runs = (Runs){tensor_count(call->outputs), ids ? ids->data : NULL};
    return runs_check(call->task, *runs, call->operands[argument].location);
}

enum { BEFORE = INPUT + 1, AFTER, MIN_COUNT, DDOF, Q = DDOF, METHOD };

static Reach reach_of(const Call *call, int argument) {
    const Tensor *counts = call_tensor(call, argument);
    return (Reach){counts->data, (size_t)counts->shape.rank};
}

static bool roll(Call *call, const Tensor *input, Tensor *output) {
    Rolling job = {call->task,
                   {(RollingStatistic)call->op->variant, (double)call_integer(call, MIN_COUNT)},
                   input->data,
                   output->data,
                   {tensor_count(input), reach_of(call, BEFORE), reach_of(call, AFTER)}};
    int blamed = job.windows.before.step ? BEFORE : AFTER;
    if (!windows_measure(call->task, &job.windows, call->operands[blamed].location))
        return false;
    if (job.rule.statistic != ROLLING_QUANTILE) {
        job.rule.ddof = call_tensor(call, DDOF) ? (double)call_integer(call, DDOF) : 0;
        return rolling_summary(&job);
    }
    job.q = call_real(call, Q);
    job.interpolation = (Interpolation)call->operands[METHOD].choice;
    return rolling_quantile(&job);
}

static bool run_rolling(Call *call) {
    return run_widened(call, roll);
}

static bool run_window_bounds(Call *call) {
    enum { BACK = INPUT + 1, AHEAD, SEGMENT_IDS };
    Bounding job = {call->task,
                    .keys = call_tensor(call, INPUT)->data,
                    .are_times = dtype_in(call->dtype, DTYPES_TIME),
                    .location = call->operands[INPUT].location,
                    .back = call_integer(call, BACK),
                    .ends_at_row = !call_tensor(call, AHEAD)};
    if (!read_runs(call, SEGMENT_IDS, &job.runs) || !call_allocate(call, 0) ||
        !call_allocate(call, 1))
        return false;
    job.ahead = job.ends_at_row ? 0 : call_integer(call, AHEAD);
    job.before = call->outputs[0].data;
    job.after = call->outputs[1].data;
    return find_bounds(&job);
}

static bool smooth(Call *call, const Tensor *input, Tensor *output) {
    enum { ALPHA = INPUT + 1, WEIGHTING, LEAST, IGNORE_NAN, SEGMENT_IDS };
    Smoothing job = {call->task,
                     input->data,
                     output->data,
                     .gives_variance = call->op->variant,
                     .alpha = call_real(call, ALPHA),
                     .weighting = (Weighting)call->operands[WEIGHTING].choice,
                     .min_count = call_integer(call, LEAST),
                     .ignores_nan = call_flag(call, IGNORE_NAN)};
    Runs runs;
    return read_runs(call, SEGMENT_IDS, &runs) && smooth_runs(&job, runs);
}

static bool run_smoothing(Call *call) {
    return run_widened(call, smooth);
}

static bool scan(Call *call, const Tensor *input, Tensor *output) {
    enum { SEGMENT_IDS = INPUT + 1 };
    Runs runs;
    return read_runs(call, SEGMENT_IDS, &runs) &&
           scan_runs(call->task, (ScanKind)call->op->variant, runs, input, output);
}

static bool run_segment_scan(Call *call) {
    return run_widened(call, scan);
}

static size_t cost_of_rows(const Call *call) {
    return 15 * tensor_count(call->outputs);
}

static size_t cost_of_heaps(const Call *call) {
    return 150 * tensor_count(call->outputs);
}

static const char *const methods[] = {"linear", "lower", "higher", "midpoint", "nearest", NULL};
static const char *const weightings[] = {"adjusted", "recursive", "elapsed", NULL};

// clang-format off
#define OF_FLOATS .dtypes = DTYPES_FLOAT, .promotes = true, .infer = infer_along
#define VECTOR_ARGUMENT(name) {name, ARG_VALUE, .summary = "A vector", .check = check_vector}
#define MIN_COUNT_ARGUMENT \
    {"min_count", ARG_INTEGER, "With fewer elements than this that are not NaN, the result is NaN", \
     .fallback = DEFAULT(1), .check = check_not_negative}
#define SEGMENT_IDS_ARGUMENT(otherwise) \
    {"segment_ids", ARG_INDICES, "The segment of each element, in ascending order", \
     .absent = (otherwise), .check = check_vector}

#define ROLLING(op_name, statistic) \
    .name = (op_name), .variant = (statistic), OF_FLOATS, .run = run_rolling
#define WINDOW_ARGUMENTS \
    VECTOR_ARGUMENT("input"), \
    {"before", ARG_INDICES, "How many elements a window takes before its own: one number, or one " \
     "for each window", .check = check_number_or_vector}, \
    {"after", ARG_INDICES, "How many it takes after its own, which -1 leaves out", \
     .fallback = DEFAULT(0), .check = check_number_or_vector}, \
    MIN_COUNT_ARGUMENT
#define SUMMARY(op_name, statistic) \
    ROLLING(op_name, statistic), .cost = cost_of_rows, .arguments = {WINDOW_ARGUMENTS}, \
    .example = JSON({"input": [1, 5, 3, 10], "before": 1})
#define DEVIATION(op_name, statistic) \
    ROLLING(op_name, statistic), .cost = cost_of_rows, \
    .arguments = {WINDOW_ARGUMENTS, {"ddof", ARG_INTEGER, "The divisor is the count less this", \
                                     .fallback = DEFAULT(0), .check = check_not_negative}}, \
    .example = JSON({"input": [1, 5, 3, 10], "before": 1})

#define SMOOTHING(op_name, is_variance) \
    .name = (op_name), .variant = (is_variance), OF_FLOATS, .run = run_smoothing, \
    .cost = cost_of_rows, \
    .arguments = { \
        VECTOR_ARGUMENT("input"), \
        {"alpha", ARG_REAL, "The share of its weight that the past loses at each step: above 0, " \
         "and at most 1", .check = check_alpha}, \
        {"weighting", ARG_CHOICE, "A new element weighs 1 if `adjusted`. Otherwise the past " \
         "weighs 1 after each element, and the next weighs alpha if `recursive`, or what the " \
         "past has lost since if `elapsed`", .fallback = DEFAULT_TEXT("adjusted"), \
         .choices = weightings}, \
        MIN_COUNT_ARGUMENT, \
        {"ignore_nan", ARG_FLAG, "Do not count a NaN as a step", .fallback = DEFAULT(false)}, \
        SEGMENT_IDS_ARGUMENT("one segment"), \
    }, \
    .example = JSON({"input": [4, 8, 2], "alpha": 0.5, "weighting": "recursive"})

#define SEGMENT_SCAN(op_name, kind) \
    .name = (op_name), .variant = (kind), .dtypes = DTYPES_NUMBER, .infer = infer_along, \
    .run = run_segment_scan, .cost = cost_of_rows, \
    .arguments = {VECTOR_ARGUMENT("data"), SEGMENT_IDS_ARGUMENT(NULL)}, \
    .example = JSON({"data": [2, 3, 5, 4], "segment_ids": [0, 0, 1, 1]})

static const Op ops[] = {
    {SUMMARY("rolling_sum", ROLLING_SUM),
     .summary = "The sum of a window around each element, without its NaNs. Windows stop at the "
                "vector's ends, and none may start or end before the one before it."},
    {SUMMARY("rolling_mean", ROLLING_MEAN),
     .summary = "The mean of each window, as `rolling_sum` has them."},
    {SUMMARY("rolling_min", ROLLING_MIN),
     .summary = "The smallest element of each window, as `rolling_sum` has them."},
    {SUMMARY("rolling_max", ROLLING_MAX),
     .summary = "The largest element of each window, as `rolling_sum` has them."},
    {DEVIATION("rolling_variance", ROLLING_VARIANCE),
     .summary = "The variance of each window, as `rolling_sum` has them."},
    {DEVIATION("rolling_std", ROLLING_STD),
     .summary = "The standard deviation of each window, as `rolling_sum` has them."},
    {
        ROLLING("rolling_quantile", ROLLING_QUANTILE),
        .summary = "A quantile of each window, as `rolling_sum` has them.",
        .arguments = {
            WINDOW_ARGUMENTS,
            {"q", ARG_REAL, "From 0 to 1", .fallback = DEFAULT(0.5), .check = check_fraction},
            {"method", ARG_CHOICE, "What a quantile between two elements is",
             .fallback = DEFAULT_TEXT("linear"), .choices = methods},
        },
        .cost = cost_of_heaps,
        .example = JSON({"input": [1, 5, 3, 10], "before": 1, "after": 1}),
    },
    {
        .name = "window_bounds",
        .summary = "The `before` and `after` of rolling windows that reach a distance along sorted "
                   "keys, such as times, and stay within their segments.",
        .dtypes = DTYPE_BIT(DTYPE_INT64) | DTYPES_TIME,
        .arguments = {
            {"keys", ARG_VALUE, "A vector that ascends or descends in each segment",
             .check = check_vector},
            {"back", ARG_INTEGER, .summary = "How far behind its own a key of a window may be"},
            {"ahead", ARG_INTEGER, "How far past its own a key of a window may be",
             .absent = "a window ends with its own element"},
            SEGMENT_IDS_ARGUMENT("one segment"),
        },
        .outputs = {{"before", DTYPE_INT64}, {"after", DTYPE_INT64}},
        .infer = infer_along,
        .run = run_window_bounds,
        .cost = cost_of_rows,
        .example = JSON({"keys": [0, 10, 15, 60], "back": 15, "dtype": "int64"}),
    },
    {SMOOTHING("exponential_mean", false),
     .summary = "The mean of the elements so far, with weights that fall exponentially. NaN is "
                "left out."},
    {SMOOTHING("exponential_variance", true),
     .summary = "The unbiased variance of the elements so far, weighted as by `exponential_mean`."},
    {SEGMENT_SCAN("segment_cumsum", SCAN_SUM), .summary = "`cumsum` within each segment."},
    {SEGMENT_SCAN("segment_cumprod", SCAN_PRODUCT), .summary = "`cumprod` within each segment."},
    {SEGMENT_SCAN("segment_cummin", SCAN_MIN), .summary = "`cummin` within each segment."},
    {SEGMENT_SCAN("segment_cummax", SCAN_MAX), .summary = "`cummax` within each segment."},
};
// clang-format on

const Family windows_family = {"Windows", ops, COUNT_OF(ops)};
