/* Medians and quantiles, over axes or over segments. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/segment/keys_sort.h"
#include "core/drivers/sort/quantile.h"
#include "core/ops/catalogue.h"
#include "core/ops/segments.h"
#include "core/ops/unsorted_segments.h"
#include "core/stream/lines.h"

static size_t cost_of_quantiles(const Call *call) {
    return 40 * (tensor_count(call_tensor(call, 0)) + tensor_count(call->outputs));
}

static bool check_q(Call *call, int argument) {
    const Tensor *tensor = call_tensor(call, argument);
    for (size_t i = 0, count = tensor_count(tensor); i < count; i++) {
        double q = tensor_real(tensor, i);
        if (q >= 0 && q <= 1)
            continue;
        const Location *location = call->operands[argument].location;
        return task_fail(call->task, ERROR_BAD_VALUE,
                         tensor->shape.rank ? location_index(call->task, location, i) : location,
                         "found %.15g in q: expected 0 to 1%s", q,
                         q > 1 && q <= 100 ? ". Divide a percentile by 100" : "");
    }
    return true;
}

enum { QUANTILE_Q = REDUCTION_SKIP_NAN + 1, QUANTILE_METHOD };
enum { LOWER, UPPER, FRACTION };

/* A list of q adds a first axis. */
static bool infer_quantile(Call *call) {
    const Shape *q = &call_tensor(call, QUANTILE_Q)->shape;
    Shape *shape = &call->outputs->shape;
    shape->rank = UNKNOWN;
    if (!infer_reduction(call))
        return false;
    return shape->rank == UNKNOWN || call_splice(call, QUANTILE_Q, shape, 0, 0, q, shape);
}

static bool infer_bounds(Call *call) {
    const Shape *shape = &call_tensor(call, REDUCTION_INPUT)->shape;
    AxisSet axes;
    if (!infer_quantile(call) || !call_axes(call, REDUCTION_AXIS, shape, &axes))
        return false;
    for (int axis = 0; axis < shape->rank; axis++)
        if (axis_in(axis, axes) && shape->dims[axis] == 0)
            return call_fail(call, REDUCTION_INPUT, ERROR_BAD_SHAPE,
                             "input has shape %s, which is empty along axis %d: a quantile needs "
                             "at least one element there",
                             shape_label(shape).text, axis);
    call->outputs[UPPER].shape = call->outputs[FRACTION].shape = call->outputs[LOWER].shape;
    return true;
}

/* `quantiles` lacks what every op reads alike. */
static bool run_over_axes(Call *call, Quantiles quantiles) {
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    quantiles.skip_nan = call_flag(call, REDUCTION_SKIP_NAN);
    quantiles.output = call->outputs;
    AxisSet axes;
    return call_axes(call, REDUCTION_AXIS, &input->shape, &axes) && call_allocate(call, 0) &&
           quantiles_over_axes(call->task, &quantiles, input, axes);
}

static bool run_median(Call *call) {
    return run_over_axes(call, (Quantiles){&(double){0.5}, 1});
}

static bool run_quantile(Call *call) {
    const Tensor *q = call_tensor(call, QUANTILE_Q);
    QuantileRule rule = {(QuantileMethod)call->operands[QUANTILE_METHOD].choice};
    return run_over_axes(call, (Quantiles){q->data, tensor_count(q), .rule = rule});
}

static bool run_bounds(Call *call) {
    Tensor q = tensor_share(call_tensor(call, QUANTILE_Q));
    QuantileRule rule = {(QuantileMethod)call->operands[QUANTILE_METHOD].choice, q.dtype};
    bool done = check_q(call, QUANTILE_Q) && convert_tensor(call->task, &q, DTYPE_FLOAT64) &&
                call_allocate(call, UPPER) && call_allocate(call, FRACTION) &&
                run_over_axes(call, (Quantiles){q.data, tensor_count(&q), .rule = rule,
                                                &call->outputs[UPPER], &call->outputs[FRACTION]});
    tensor_release(&q);
    return done;
}

static bool stream_over_axes(Call *call) {
    AxisSet axes;
    return call_axes(call, REDUCTION_AXIS, &call_tensor(call, REDUCTION_INPUT)->shape, &axes) &&
           stream_along(call, axes, call_flag(call, REDUCTION_KEEP_DIMS));
}

enum { DATA, IDS, SEGMENT_SKIP_NAN = IDS + AFTER_IDS_SKIP_NAN, SEGMENT_Q };

static bool run_segment_quantile(Call *call) {
    Quantiles quantiles = {call_tensor(call, SEGMENT_Q)->data, 1, call_flag(call, SEGMENT_SKIP_NAN),
                           call->outputs};
    Element empty = segments_empty_element(call, IDS, 0);
    Tensor rows = tensor_share(call_tensor(call, DATA)), ids = tensor_share(call_tensor(call, IDS));
    bool done = call_allocate(call, 0) && tensor_fill(call->task, call->outputs, &empty) &&
                keys_sort(call->task, &ids, &rows, (size_t)call->outputs->shape.dims[0]) &&
                quantiles_of_segments(call->task, &quantiles, &rows, &ids);
    tensor_release(&rows);
    tensor_release(&ids);
    return done;
}

#define ON_FLOATS .dtypes = DTYPES_FLOAT, .promotes = true, .cost = cost_of_quantiles
#define METHOD_ARGUMENT                                                                            \
    {                                                                                              \
        "method", ARG_CHOICE, "Where a quantile lies among the sorted elements, as in NumPy",      \
            .fallback = DEFAULT_TEXT("linear"), .choices = quantile_method_names                   \
    }

static const Op ops[] = {
    {
        .name = "median",
        .alias = "reduce_median",
        .summary = "The middle element, or the mean of the middle two.",
        ON_FLOATS,
        .arguments = {REDUCTION_ARGUMENTS, SKIP_NAN_ARGUMENT},
        .infer = infer_reduction,
        .takes_unknown_rank = true,
        .run = run_median,
        .stream = stream_over_axes,
        .example = JSON({"input" : [ 7, 1, 3, 100 ]}),
    },
    {
        .name = "quantile",
        .alias = "reduce_quantile",
        .summary =
            "The value a fraction q of the way through the sorted elements, by default with linear "
            "interpolation.",
        ON_FLOATS,
        .arguments =
            {
                REDUCTION_ARGUMENTS,
                SKIP_NAN_ARGUMENT,
                {"q", ARG_REALS, .summary = "From 0 to 1. A list adds a first axis to the result",
                 .check = check_q},
                METHOD_ARGUMENT,
            },
        .infer = infer_quantile,
        .takes_unknown_rank = true,
        .run = run_quantile,
        .stream = stream_over_axes,
        .example = JSON({"input" : [ 1, 2, 3, 4, 5 ], "q" : [ 0.5, 0.75 ]}),
    },
    {
        .name = "quantile_bounds",
        .summary = "The two elements between which a quantile lies, and how far it is from the "
                   "lower to the upper.",
        .dtypes = DTYPES_BOOL | DTYPES_NUMBER,
        .arguments =
            {
                REDUCTION_ARGUMENTS,
                SKIP_NAN_ARGUMENT,
                {"q", ARG_TENSOR,
                 .summary = "From 0 to 1. Its axes come first in the results, and ranks are worked "
                            "out in its dtype",
                 .dtypes = DTYPES_FLOAT},
                METHOD_ARGUMENT,
            },
        .outputs = {{"lower"}, {"upper"}, {"fraction", DTYPE_FLOAT64}},
        .infer = infer_bounds,
        .run = run_bounds,
        .stream = stream_over_axes,
        .cost = cost_of_quantiles,
        .example = JSON({"input" : [ 40, 10, 30, 20 ], "q" : 0.25, "dtype" : "int64"}),
    },
    {
        .name = "unsorted_segment_quantile",
        .summary = "A quantile of the rows that share each id.",
        ON_FLOATS,
        .arguments =
            {
                {"data", ARG_VALUE, .summary = "The rows to group"},
                {"segment_ids", ARG_INDICES,
                 .summary = "The segment of each row; a negative id drops its row",
                 .sets_size = true},
                SEGMENT_OPTIONS("the largest id + 1", "0"),
                {"q", ARG_REAL, .summary = "From 0 to 1", .check = check_q},
            },
        .infer = infer_unsorted,
        .run = run_segment_quantile,
        .example = JSON({"data" : [ 1, 10, 3, 8 ], "segment_ids" : [ 0, 1, 0, 0 ], "q" : 0.5}),
    },
};

const Family quantiles_family = {"Quantiles", ops, COUNT_OF(ops)};
