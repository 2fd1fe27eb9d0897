#include "core/ops/unsorted_segments.h"
#include "core/tensor/floats.h"

#include "core/drivers/segment/groups.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/ops/segments.h"
#include "core/ops/text_ranks.h"
#include "core/ops/time_ranks.h"

enum { DATA, IDS };

bool infer_unsorted(Call *call) {
    const Shape *data = &call_tensor(call, DATA)->shape;
    const Tensor *ids = call_tensor(call, IDS);
    Shape leading = *data, *result = &call->outputs->shape;
    leading.rank = ids->shape.rank < data->rank ? ids->shape.rank : data->rank;
    if (!shape_agrees(&ids->shape, &leading))
        return call_fail(call, IDS, ERROR_BAD_SHAPE,
                         "segment_ids has shape %s: expected %s, one id for each row of data of "
                         "shape %s",
                         shape_label(&ids->shape).text, shape_label(&leading).text,
                         shape_label(data).text);
    if (data->rank - leading.rank == MAX_RANK)
        return call_fail(call, IDS, ERROR_TOO_LARGE,
                         "one id for all of data gives a result of rank %d, and the limit is %d",
                         MAX_RANK + 1, MAX_RANK);
    result->rank = 1;
    for (int i = leading.rank; i < data->rank; i++)
        result->dims[result->rank++] = data->dims[i];
    int64_t largest = -1;
    return (!ids->data || keys_largest(call->task, ids, &largest)) &&
           segments_count(call, IDS, largest);
}

/* Converting infinity to an integer dtype saturates. */
static double largest_finite(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT) ? float_largest(dtype) : INFINITY;
}

static double lowest_finite(DType dtype) {
    return dtype == DTYPE_BOOL ? false : -largest_finite(dtype);
}

static double usual_empty(const Call *call) {
    Reduction reduction = call->op->variant;
    return reduction == REDUCE_MIN   ? largest_finite(call->dtype)
           : reduction == REDUCE_MAX ? lowest_finite(call->dtype)
                                     : reduction == REDUCE_PROD;
}

static bool run_groups(Call *call) {
    Grouping grouping = segments_grouping(call, usual_empty(call));
    return call_allocate(call, 0) && reduce_groups(call->task, &grouping, call->outputs);
}

static bool run_unsorted(Call *call) {
    if (dtype_in(call->dtype, DTYPES_TIME))
        return run_on_ticks(call, run_groups, IDS + AFTER_IDS_EMPTY_VALUE,
                            call_skips_nan(call, IDS + AFTER_IDS_SKIP_NAN));
    return run_on_ranks(call, run_groups, IDS + AFTER_IDS_EMPTY_VALUE);
}

static bool fold_groups(Call *call, const Tensor *ids) {
    return segments_stream(call, ids, usual_empty(call));
}

static bool stream_unsorted(Call *call) {
    return stream_with_ids(call, (IdRules){IDS, .is_bounded = true, .stream = fold_groups});
}

static size_t cost_of_ids(const Call *call) {
    return GROUPING_COST * tensor_count(call_tensor(call, IDS));
}

#define UNSORTED_OP(op_name, reduction, empty)                                                     \
    .name = (op_name), .variant = (reduction), .infer = infer_unsorted, .run = run_unsorted,       \
    .stream = stream_unsorted, .cost = cost_of_ids,                                                \
    .arguments = {                                                                                 \
        {"data", ARG_VALUE, .summary = "The rows to group"},                                       \
        {"segment_ids", ARG_INDICES,                                                               \
         .summary = "The segment of each row, in the shape of the leading axes of data; a "        \
                    "negative id drops its row",                                                   \
         .sets_size = true},                                                                       \
        SEGMENT_OPTIONS("the largest id + 1", empty),                                              \
    }

static const Op ops[] = {
    {
        UNSORTED_OP("unsorted_segment_mean", REDUCE_MEAN, "0"),
        .dtypes = DTYPES_FLOAT,
        .promotes = true,
        .summary = "The mean of the rows that share each id.",
        .example = JSON({"data" : [ 1, 10, 3 ], "segment_ids" : [ 0, 1, 0 ]}),
    },
    {
        UNSORTED_OP("unsorted_segment_sum", REDUCE_SUM, "0"),
        .dtypes = DTYPES_NUMBER,
        .summary = "The sum of the rows that share each id.",
        .example = JSON({"data" : [ [ 1, 2 ], [ 3, 4 ], [ 5, 6 ] ], "segment_ids" : [ 1, -1, 1 ]}),
    },
    {
        UNSORTED_OP("unsorted_segment_prod", REDUCE_PROD, "1"),
        .dtypes = DTYPES_NUMBER,
        .summary = "The product of the rows that share each id.",
        .example = JSON({"data" : [ 2, 3, 4 ], "segment_ids" : [ 1, 0, 1 ], "num_segments" : 3}),
    },
    {
        UNSORTED_OP("unsorted_segment_min", REDUCE_MIN,
                    "the dtype's largest finite value, or the empty string"),
        .dtypes = DTYPES_ORDERED,
        .summary = "The smallest of the rows that share each id.",
        .example = JSON({"data" : [ 2, 1, 4 ], "segment_ids" : [ 2, 0, 2 ], "empty_value" : "NaN"}),
    },
    {
        UNSORTED_OP("unsorted_segment_max", REDUCE_MAX,
                    "the dtype's lowest finite value, or the empty string"),
        .dtypes = DTYPES_ORDERED,
        .summary = "The largest of the rows that share each id.",
        .example = JSON({"data" : [ 2, 4, null ], "segment_ids" : [ 1, 0, 1 ], "skip_nan" : true}),
    },
};

const Family unsorted_segments_family = {"Unsorted segments", ops, COUNT_OF(ops)};
