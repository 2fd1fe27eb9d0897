/* Reductions of the runs of rows that share an id, where the ids are sorted. */
#include "core/arguments/dimensions.h"
#include "core/arguments/indices.h"
#include "core/drivers/segment/keys.h"
#include "core/drivers/segment/segments.h"
#include "core/kernels/reduce/reduce.h"
#include "core/kernels/reduce/root_sums.h"
#include "core/ops/catalogue.h"
#include "core/ops/segments.h"
#include "core/ops/text_ranks.h"
#include "core/ops/time_ranks.h"
#include "core/stream/folds/segments.h"
#include "core/stream/moves/moves.h"

/* The sparse_segment ops have `indices` between `data` and `segment_ids`. */
enum { DATA, IDS, INDICES = IDS, PICKED_IDS };

/* A variant beside the Reductions. */
enum { ROOT_SUM = REDUCTION_COUNT };

enum { SEGMENT_COST = 32 }; /* nanoseconds, and each id may start one */

static OddId find_unsorted(const Tensor *ids) {
    OddId odd = {0, tensor_index(ids, 0)};
    for (; odd.offset + 1 < tensor_count(ids) && odd.id >= odd.previous;
         odd.id = tensor_index(ids, ++odd.offset))
        odd.previous = odd.id;
    return odd;
}

static bool fail_unsorted(Call *call, int argument, OddId odd) {
    bool is_negative = odd.id < 0;
    Label advice = {""};
    if (argument == IDS && is_negative)
        label_append(&advice, ". unsorted_%s drops the rows whose id is negative", call->op->name);
    else if (argument == IDS)
        label_append(&advice, ". Sort the rows by id, or use unsorted_%s", call->op->name);
    else if (!is_negative)
        label_append(&advice, ". Gather them and indices by the argsort of segment_ids");
    const Location *location =
        location_index(call->task, call->operands[argument].location, odd.offset);
    if (is_negative)
        return task_fail(call->task, ERROR_BAD_VALUE, location,
                         "segment_ids[%zu] is %" PRId64 ": expected 0 or more%s", odd.offset,
                         odd.id, advice.text);
    return task_fail(call->task, ERROR_BAD_VALUE, location,
                     "segment_ids[%zu] is %" PRId64 ", after %" PRId64 ": expected sorted ids%s",
                     odd.offset, odd.id, odd.previous, advice.text);
}

static bool check_ids(Call *call, int argument) {
    const Tensor *ids = call_tensor(call, argument);
    if (ids->shape.rank != 1)
        return call_fail(
            call, argument, ERROR_BAD_SHAPE,
            "segment_ids has shape %s: expected a flat list, one id for each row of %s",
            shape_label(&ids->shape).text, call_name(call, argument - 1));
    return !ids->data || keys_ascend(call->task, ids) ||
           fail_unsorted(call, argument, find_unsorted(ids));
}

/* `argument` is segment_ids. They label the rows of the argument before them. */
static bool infer_from_ids(Call *call, int argument) {
    const Tensor *ids = call_tensor(call, argument);
    const Shape *rows = &call_tensor(call, argument - 1)->shape;
    if (!dim_agrees(ids->shape.dims[0], rows->dims[0]))
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "segment_ids has shape %s: expected %s, one id for each row of %s of "
                         "shape %s",
                         shape_label(&ids->shape).text,
                         shape_label(&(Shape){1, {rows->dims[0]}}).text,
                         call_name(call, argument - 1), shape_label(rows).text);
    size_t count = ids->data ? tensor_count(ids) : 0;
    call->outputs->shape = call_tensor(call, DATA)->shape;
    return segments_count(call, argument, count ? tensor_index(ids, count - 1) : -1);
}

static bool check_picks(Call *call, int argument) {
    const Tensor *indices = call_tensor(call, argument);
    if (indices->shape.rank != 1)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "indices has shape %s: expected a flat list of row numbers",
                         shape_label(&indices->shape).text);
    return check_indices_not_negative(call, argument);
}

static bool infer_segments(Call *call) {
    return infer_from_ids(call, IDS);
}

static bool infer_picked_segments(Call *call) {
    return call_check_indices(call, INDICES, &call_tensor(call, DATA)->shape, 0, 1) &&
           infer_from_ids(call, PICKED_IDS);
}

static size_t row_width(const Call *call) {
    const Shape *data = &call_tensor(call, DATA)->shape;
    return shape_product(data, 1, data->rank);
}

static const Reducer *reducer_of(const Call *call, int ids) {
    int variant = call->op->variant;
    bool skip_nan = call_skips_nan(call, ids + AFTER_IDS_SKIP_NAN);
    return variant == ROOT_SUM ? &root_sum_kernels()->of[call->dtype][skip_nan]
                               : reduce_kernels()->of[call->dtype][skip_nan][variant];
}

static bool run_from_ids(Call *call, int argument, const int64_t *picks) {
    const Tensor *ids = call_tensor(call, argument);
    SortedRows rows = {call_tensor(call, DATA), row_width(call), tensor_count(ids), ids, picks};
    Element empty = segments_empty_element(call, argument, call->op->variant == REDUCE_PROD);
    return call_allocate(call, 0) && tensor_fill(call->task, call->outputs, &empty) &&
           reduce_segments(call->task, reducer_of(call, argument), &rows, call->outputs,
                           call->operands[DATA].location);
}

static bool run_segments(Call *call) {
    return run_from_ids(call, IDS, NULL);
}

static bool run_any_segments(Call *call) {
    if (dtype_in(call->dtype, DTYPES_TIME))
        return run_on_ticks(call, run_segments, IDS + AFTER_IDS_EMPTY_VALUE,
                            call_skips_nan(call, IDS + AFTER_IDS_SKIP_NAN));
    return run_on_ranks(call, run_segments, IDS + AFTER_IDS_EMPTY_VALUE);
}

static bool fold_segments(Call *call, const Tensor *ids) {
    return segments_stream(call, ids, call->op->variant == REDUCE_PROD);
}

static bool stream_segments(Call *call) {
    return stream_with_ids(call, (IdRules){IDS, fail_unsorted, .must_ascend = true,
                                           .is_bounded = true, .stream = fold_segments});
}

static size_t cost_of_segments(const Call *call) {
    return SEGMENT_COST * tensor_count(call_tensor(call, IDS));
}

static bool run_picked_segments(Call *call) {
    return run_from_ids(call, PICKED_IDS, call_tensor(call, INDICES)->data);
}

/* The picked rows are a lazy gather, whose arguments are the op's first two. */
static bool stream_picked_segments(Call *call) {
    const Tensor *data = call_tensor(call, DATA), *ids = call_tensor(call, PICKED_IDS);
    if (!data->lazy || ids->lazy || tensor_count(ids) == 0)
        return stream_in_memory(call);
    Call *gather = task_allocate_raw(call->task, sizeof *gather);
    Tensor *rows = stream_hold(call->streamer);
    if (!gather || !rows || !tensor_check_size(call->task, call->outputs))
        return false;
    *rows = tensor_described(data);
    rows->shape.dims[0] = ids->shape.dims[0];
    *gather = *call;
    gather->outputs = rows;
    Grouping grouping = {ids,
                         rows,
                         call->op->variant,
                         call_skips_nan(call, PICKED_IDS + AFTER_IDS_SKIP_NAN),
                         segments_empty_element(call, PICKED_IDS, 0),
                         call->operands[DATA].location};
    return stream_gather(gather, 0) &&
           stream_groups_by(call, &grouping, reducer_of(call, PICKED_IDS));
}

/* A row may be picked any number of times. */
static size_t cost_of_picks(const Call *call) {
    return saturating_multiply(tensor_count(call_tensor(call, INDICES)),
                               saturating_add(row_width(call), SEGMENT_COST));
}

#define SEGMENT_OP(op_name, reduction, taken, empty)                                               \
    .name = (op_name), .variant = (reduction), .dtypes = (taken), .infer = infer_segments,         \
    .run = run_any_segments, .stream = stream_segments, .cost = cost_of_segments,                  \
    .arguments = {                                                                                 \
        {"data", ARG_VALUE, .summary = "The rows to group", .check = check_is_list},               \
        {"segment_ids", ARG_INDICES, .summary = "The segment of each row: sorted, not negative",   \
         .keeps_int32 = true, .sets_size = true, .check = check_ids},                              \
        SEGMENT_OPTIONS("the last id + 1", empty),                                                 \
    }

#define SPARSE_SEGMENT_OP(op_name, reduction)                                                      \
    .name = (op_name), .variant = (reduction), .infer = infer_picked_segments,                     \
    .run = run_picked_segments, .stream = stream_picked_segments, .cost = cost_of_picks,           \
    .arguments = {                                                                                 \
        {"data", ARG_VALUE, .summary = "The rows to pick from", .check = check_is_list},           \
        {"indices", ARG_INDICES, .summary = "The rows to pick, in any order and with repeats",     \
         .check = check_picks},                                                                    \
        {"segment_ids", ARG_INDICES, .summary = "The segment of each pick: sorted, not negative",  \
         .keeps_int32 = true, .sets_size = true, .check = check_ids},                              \
        SEGMENT_OPTIONS("the last id + 1", "0"),                                                   \
    }

static const Op ops[] = {
    {
        SEGMENT_OP("segment_mean", REDUCE_MEAN, DTYPES_NUMBER, "0"),
        .summary = "The mean of each run of rows that share an id.",
        .example = JSON({"data" : [ [ 1, 2 ], [ 3, 4 ], [ 5, 6 ] ], "segment_ids" : [ 0, 0, 1 ]}),
    },
    {
        SEGMENT_OP("segment_sum", REDUCE_SUM, DTYPES_NUMBER, "0"),
        .summary = "The sum of each run of rows that share an id.",
        .example = JSON({"data" : [ 1, 2, 3 ], "segment_ids" : [ 0, 0, 2 ], "num_segments" : 4}),
    },
    {
        SEGMENT_OP("segment_prod", REDUCE_PROD, DTYPES_NUMBER, "1"),
        .summary = "The product of each run of rows that share an id.",
        .example = JSON({"data" : [ 2, 3, 4 ], "segment_ids" : [ 0, 0, 1 ]}),
    },
    {
        SEGMENT_OP("segment_min", REDUCE_MIN, DTYPES_ORDERED, "0, false or the empty string"),
        .summary = "The smallest of each run of rows that share an id.",
        .example = JSON({"data" : [ 2, 1, 4 ], "segment_ids" : [ 0, 0, 2 ], "empty_value" : "NaN"}),
    },
    {
        SEGMENT_OP("segment_max", REDUCE_MAX, DTYPES_ORDERED, "0, false or the empty string"),
        .summary = "The largest of each run of rows that share an id.",
        .example = JSON({"data" : [ 2, null, 4 ], "segment_ids" : [ 0, 0, 1 ], "skip_nan" : true}),
    },
    {
        SPARSE_SEGMENT_OP("sparse_segment_sum", REDUCE_SUM),
        .dtypes = DTYPES_NUMBER,
        .summary = "The sum of each run of picked rows that share an id.",
        .example = JSON({
            "data" : [ [ 1, 2 ], [ 3, 4 ] ],
            "indices" : [ 1, 0, 1 ],
            "segment_ids" : [ 0, 0, 1 ]
        }),
    },
    {
        SPARSE_SEGMENT_OP("sparse_segment_mean", REDUCE_MEAN),
        .dtypes = DTYPES_FLOAT,
        .promotes = true,
        .summary = "The mean of each run of picked rows that share an id.",
        .example = JSON({
            "data" : [ [ 1, 2 ], [ 3, 4 ] ],
            "indices" : [ 1, 0, 1 ],
            "segment_ids" : [ 0, 0, 1 ]
        }),
    },
    {
        SPARSE_SEGMENT_OP("sparse_segment_sqrt_n", ROOT_SUM),
        .dtypes = DTYPES_FLOAT,
        .promotes = true,
        .summary = "The sum of each run of picked rows that share an id, divided by the square "
                   "root of their number.",
        .example =
            JSON({"data" : [ 1, 3 ], "indices" : [ 0, 1, 1, 1 ], "segment_ids" : [ 0, 0, 0, 0 ]}),
    },
};

const Family sorted_segments_family = {"Sorted segments", ops, COUNT_OF(ops)};
