/* Ops that place values among bins or sorted bounds. */
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/reduce/histogram.h"
#include "core/drivers/reduce/scatter_add.h"
#include "core/drivers/segment/groups.h"
#include "core/drivers/segment/keys.h"
#include "core/drivers/sort/search.h"
#include "core/ops/catalogue.h"
#include "core/ops/segment_ids.h"
#include "core/stream/folds/counts.h"
#include "core/stream/folds/segments.h"
#include "core/stream/map.h"

#include <math.h>

static bool count_into_output(Call *call, size_t items, ScatterTake *take, const void *context) {
    ScatterAdd plan = {items, 1, tensor_count(call->outputs), sizeof(int64_t), take, context};
    return call_allocate(call, 0) && scatter_add(call->task, &plan, call->outputs->data);
}

/* bincount. Its `infer` chooses the result's dtype, and so must never wait: it takes unknown ranks,
 * and minlength is no ARG_INTEGER. */

enum { ARR, WEIGHTS, MINLENGTH };

static bool check_minlength(Call *call, int argument) {
    const Tensor *minlength = call_tensor(call, argument);
    if (minlength->shape.rank > 0)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "minlength has shape %s: expected a single value",
                         shape_label(&minlength->shape).text);
    return !minlength->data || check_not_negative(call, argument);
}

static bool fail_negative(Call *call, int argument, OddId odd) {
    return call_fail(call, argument, ERROR_BAD_VALUE, "arr%s is %" PRId64 ": expected 0 or more",
                     position_label(&call_tensor(call, argument)->shape, odd.offset).text, odd.id);
}

static bool count_bins(Call *call, int64_t *bins) {
    const Tensor *arr = call_tensor(call, ARR);
    uint64_t largest;
    if (!keys_largest_unsigned(call->task, arr, &largest))
        return false;
    if (largest > INT64_MAX) {
        size_t odd = keys_find_outside(arr, 0, INT64_MAX);
        return fail_negative(call, ARR, (OddId){odd, tensor_index(arr, odd)});
    }
    size_t needed = tensor_count(arr) ? min_size(largest + 1, INT64_MAX) : 0;
    if (call_tensor(call, MINLENGTH)->data)
        *bins = (int64_t)max_size(needed, (size_t)call_integer(call, MINLENGTH));
    return true;
}

static bool infer_bincount(Call *call) {
    const Tensor *arr = call_tensor(call, ARR), *weights = call_tensor(call, WEIGHTS);
    if (weights && arr->shape.rank != UNKNOWN && !shape_agrees(&weights->shape, &arr->shape))
        return call_fail(call, WEIGHTS, ERROR_BAD_SHAPE,
                         "weights has shape %s: expected %s, one weight for each element of arr",
                         shape_label(&weights->shape).text, shape_label(&arr->shape).text);
    call->outputs->dtype = weights ? call->dtype : DTYPE_INT64;
    call->outputs->shape = (Shape){1, {UNKNOWN}};
    return !arr->data || count_bins(call, call->outputs->shape.dims);
}

static bool take_bins(const void *bins, void *counts, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        ((int64_t *)counts)[((const int64_t *)bins)[i]]++;
    return true;
}

static bool run_bincount(Call *call) {
    const Tensor *arr = call_tensor(call, ARR), *weights = call_tensor(call, WEIGHTS);
    if (!weights)
        return count_into_output(call, tensor_count(arr), take_bins, arr->data);
    Grouping grouping = {arr, weights, REDUCE_SUM, .location = call->operands[WEIGHTS].location};
    return call_allocate(call, 0) && reduce_groups(call->task, &grouping, call->outputs);
}

static bool fold_bins(Call *call, const Tensor *arr) {
    const Tensor *weights = call_tensor(call, WEIGHTS);
    if (!weights)
        return stream_counts(call, NULL, MINLENGTH);
    return stream_groups(
        call, &(Grouping){arr, weights, REDUCE_SUM, .location = call->operands[WEIGHTS].location});
}

static bool stream_bincount(Call *call) {
    undo_flattening(call, MINLENGTH, &call_tensor(call, ARR)->shape);
    return stream_load_argument(call, MINLENGTH) &&
           stream_with_ids(call, (IdRules){ARR, fail_negative,
                                           .min_segments = call_integer(call, MINLENGTH),
                                           .stream = fold_bins});
}

static size_t cost_of_bincount(const Call *call) {
    return call_tensor(call, WEIGHTS) ? GROUPING_COST * tensor_count(call_tensor(call, ARR)) : 0;
}

/* histogram_fixed_width */

enum { VALUES, VALUE_RANGE, NBINS };

static bool check_value_range(Call *call, int argument) {
    const Tensor *range = call_tensor(call, argument);
    if (tensor_count(range) != 2)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "value_range has shape %s: expected [2], the lowest and the highest value",
                         shape_label(&range->shape).text);
    const double *ends = range->data;
    if (!isfinite(ends[0]) || !isfinite(ends[1]) || ends[0] >= ends[1])
        return call_fail(call, argument, ERROR_BAD_VALUE,
                         "value_range is [%g,%g]: expected finite numbers, the first the smaller",
                         ends[0], ends[1]);
    return true;
}

static bool infer_fixed_width(Call *call) {
    call->outputs->shape = (Shape){1, {call_integer(call, NBINS)}};
    return true;
}

typedef struct Histogram {
    const Tensor *values;
    double scale;     /* a power of two that keeps the step from overflow and underflow */
    double low, step; /* both scaled */
    double last_bin;
} Histogram;

/* False if there is a NaN. */
static bool take_values(const void *context, void *counts, size_t first, size_t count) {
    Histogram histogram = *(const Histogram *)context;
    double places[SCATTER_BLOCK];
    convert_elements(places, DTYPE_FLOAT64, tensor_at(histogram.values, first),
                     histogram.values->dtype, count);
    for (size_t i = 0; i < count; i++) {
        double location = (places[i] * histogram.scale - histogram.low) / histogram.step;
        location = location < 0 ? 0 : location;
        places[i] = location > histogram.last_bin ? histogram.last_bin : location;
    }
    for (size_t i = 0; i < count; i++) {
        if (isnan(places[i]))
            return false;
        ((int64_t *)counts)[(int64_t)places[i]]++;
    }
    return true;
}

static bool run_fixed_width(Call *call) {
    const Tensor *values = call->operands[VALUES].tensors;
    const double *ends = call->operands[VALUE_RANGE].tensors->data;
    double bins = (double)call_integer(call, NBINS), span = ends[1] - ends[0];
    double scale = isinf(span) ? 0.5 : span < 0x1p-900 ? 0x1p200 : 1;
    Histogram histogram = {values, scale, ends[0] * scale,
                           (ends[1] * scale - ends[0] * scale) / bins, bins - 1};
    return count_into_output(call, tensor_count(values), take_values, &histogram) ||
           call_fail(
               call, VALUES, ERROR_BAD_VALUE,
               "values holds NaN, which belongs in no bin: leave those out with boolean_mask, "
               "whose mask is the logical_not of is_nan");
}

/* histogram_bin_edges and histogram */

enum { BINS = 1, EDGES = 1 };

static bool infer_bin_edges(Call *call) {
    call->outputs->shape.rank = 1;
    return call_set_dimension(call, BINS, 0, (size_t)call_integer(call, BINS) + 1);
}

static bool run_bin_edges(Call *call) {
    return histogram_edges(call->task, call_tensor(call, VALUES), call->outputs,
                           call->operands[VALUES].location);
}

static bool stream_bin_edges(Call *call) {
    return call_tensor(call, VALUES)->lazy ? stream_from_extremes(call) : stream_in_memory(call);
}

static size_t cost_of_bin_edges(const Call *call) {
    return EDGE_COST * tensor_count(call->outputs);
}

static bool check_edges(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return (shape->rank == 1 && (shape->dims[0] == UNKNOWN || shape->dims[0] >= 2)) ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "edges has shape %s: expected a flat list of two or more",
                     shape_label(shape).text);
}

static bool infer_histogram(Call *call) {
    int64_t edges = call_tensor(call, EDGES)->shape.dims[0];
    call->outputs->shape = (Shape){1, {edges == UNKNOWN ? UNKNOWN : edges - 1}};
    return true;
}

static bool run_histogram(Call *call) {
    return histogram_counts(call->task, call_tensor(call, VALUES), call_tensor(call, EDGES),
                            call->outputs, call->operands[EDGES].location);
}

static size_t cost_of_histogram(const Call *call) {
    return 16 * tensor_count(call_tensor(call, VALUES));
}

static bool stream_histogram(Call *call) {
    if (!call_tensor(call, VALUES)->lazy)
        return stream_in_memory(call);
    return stream_load_argument(call, EDGES) && stream_counts(call, NULL, 0);
}

/* searchsorted */

enum { SORTED_SEQUENCE, SOUGHT, SIDE };
enum { LEFT, RIGHT };
static const char *const sides[] = {[LEFT] = "left", [RIGHT] = "right", NULL};

static bool infer_searchsorted(Call *call) {
    const Shape *sorted = &call_tensor(call, SORTED_SEQUENCE)->shape;
    const Shape *values = &call_tensor(call, SOUGHT)->shape;
    Shape wanted = *sorted, *result = &call->outputs->shape;
    wanted.dims[wanted.rank - 1] = UNKNOWN;
    if (sorted->rank > 1 && !shape_agrees(values, &wanted))
        return call_fail(call, SOUGHT, ERROR_BAD_SHAPE,
                         "values has shape %s: expected %s, a row for each row of sorted_sequence "
                         "of shape %s",
                         shape_label(values).text, shape_label(&wanted).text,
                         shape_label(sorted).text);
    *result = *values;
    for (int i = 0; i < sorted->rank - 1; i++)
        if (result->dims[i] == UNKNOWN)
            result->dims[i] = sorted->dims[i];
    return true;
}

static bool run_searchsorted(Call *call) {
    return call_allocate(call, 0) &&
           search_sorted(call->task, call_tensor(call, SORTED_SEQUENCE), call_tensor(call, SOUGHT),
                         call->operands[SIDE].choice == RIGHT, call->outputs,
                         call->operands[SORTED_SEQUENCE].location);
}

static bool stream_searchsorted(Call *call) {
    const Tensor *sorted = call_tensor(call, SORTED_SEQUENCE), *sought = call_tensor(call, SOUGHT);
    AxisMap maps[MAX_ARGUMENTS] = {[SOUGHT] = axis_map_broadcast(sought, sought->shape.rank, 0)};
    int rank = sorted->shape.rank;
    if (rank > 1)
        maps[SORTED_SEQUENCE] = axis_map_broadcast(sorted, rank, (AxisSet)1 << (rank - 1));
    return rank > 1 || sought->lazy ? stream_map(call, maps) : stream_in_memory(call);
}

static size_t cost_of_searchsorted(const Call *call) {
    return 32 * tensor_count(call_tensor(call, SOUGHT));
}

static const Op ops[] = {
    {
        .name = "bincount",
        .summary = "How often each whole number occurs, as int64, or the sum of its weights.",
        .example = JSON({"arr" : [ 1, 1, 3 ], "minlength" : 5}),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"arr", ARG_INDICES, .summary = "The numbers to count: 0 or more, in any shape",
                 .sets_size = true},
                {"weights", ARG_VALUE, "What each element of arr adds", .absent = "1 each"},
                {"minlength", ARG_INDICES, "The fewest bins in the result", .fallback = DEFAULT(0),
                 .sets_size = true, .check = check_minlength},
            },
        .infer = infer_bincount,
        .takes_unknown_rank = true,
        .run = run_bincount,
        .stream = stream_bincount,
        .cost = cost_of_bincount,
    },
    {
        .name = "histogram_fixed_width",
        .summary = "How many values fall in each of some equal bins. Those outside the range count "
                   "in the first or the last. NaN is an error.",
        .example =
            JSON({"values" : [ -1, 0, 1.5, 2, 5, 15 ], "value_range" : [ 0, 5 ], "nbins" : 5}),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"values", ARG_VALUE, .summary = "The numbers to count, in any shape"},
                {"value_range", ARG_REALS,
                 .summary = "Where the first bin starts and the last ends",
                 .check = check_value_range},
                {"nbins", ARG_INTEGER, "How many bins", .fallback = DEFAULT(100), .sets_size = true,
                 .check = check_positive},
            },
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_fixed_width,
        .run = run_fixed_width,
        .stream = stream_histogram,
    },
    {
        .name = "histogram_bin_edges",
        .summary =
            "The edges of equal bins from the least value to the greatest, as NumPy places "
            "them. If those are the same the bins span 1 around it, and with no values 0 to 1.",
        .example = JSON({"values" : [ 1, 2, 9 ], "nbins" : 4}),
        .dtypes = DTYPES_FLOAT,
        .promotes = true,
        .follows_input = true,
        .arguments =
            {
                {"values", ARG_TENSOR, "Finite numbers, in any shape", .dtypes = DTYPES_NUMBER},
                {"nbins", ARG_INTEGER, "How many bins", .fallback = DEFAULT(10), .sets_size = true,
                 .check = check_positive},
            },
        .infer = infer_bin_edges,
        .run = run_bin_edges,
        .stream = stream_bin_edges,
        .cost = cost_of_bin_edges,
    },
    {
        .name = "histogram",
        .summary = "How many values lie from each edge up to the next. The last bin includes its "
                   "end. NaN and values outside the edges are not counted.",
        .example = JSON({"values" : [ -1, 0, 1.5, 2, 5, 15 ], "edges" : [ 0, 2, 5 ]}),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"values", ARG_VALUE, .summary = "The numbers to count, in any shape"},
                {"edges", ARG_TENSOR, "Ascending. They are compared with the values as float64",
                 .dtypes = DTYPES_NUMBER, .check = check_edges},
            },
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_histogram,
        .run = run_histogram,
        .stream = stream_histogram,
        .cost = cost_of_histogram,
    },
    {
        .name = "searchsorted",
        .summary = "Where each value would go in a sorted list, to keep it sorted.",
        .example =
            JSON({"sorted_sequence" : [ 1, 3, 3, 9 ], "values" : [ 3, 10 ], "side" : "right"}),
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"sorted_sequence", ARG_VALUE, .summary = "Ascending along its last axis, NaN last",
                 .check = check_is_list},
                {"values", ARG_VALUE,
                 .summary = "Any shape for a flat sequence; otherwise a row for each of its rows"},
                {"side", ARG_CHOICE, "Go before or after equal elements",
                 .fallback = DEFAULT_TEXT("left"), .choices = sides},
            },
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_searchsorted,
        .run = run_searchsorted,
        .stream = stream_searchsorted,
        .cost = cost_of_searchsorted,
    },
};

const Family binning_family = {"Binning", ops, COUNT_OF(ops)};
