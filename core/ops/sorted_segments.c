#include "core/convert.h"
#include "core/drivers/segments.h"
#include "core/kernels/reduce.h"
#include "core/ops/catalogue.h"
#include "core/ops/reductions.h"
#include "core/pool.h"

enum { DATA, IDS, NUM_SEGMENTS, EMPTY_VALUE, SKIP_NAN };

/* Whether ids[begin] to ids[end] never fall, given that none before is negative. */
static bool ids_ascend(void *context, size_t begin, size_t end) {
    const uint64_t *ids = context;
    uint64_t signs = 0;
    for (size_t i = begin; i < end; i++)
        signs |= (ids[i + 1] - ids[i]) | ids[i + 1];
    return signs >> 63 == 0;
}

static bool check_ids(Call *call, const Tensor *tensor) {
    const int64_t *ids = tensor->data;
    size_t count = tensor_count(tensor), odd = 0;
    if (count == 0 ||
        (ids[0] >= 0 &&
         parallel_for(call->task, count - 1, 4 * (size_t)PIECE_ELEMENTS, ids_ascend, tensor->data)))
        return true;
    while (odd + 1 < count && ids[odd] >= (odd ? ids[odd - 1] : 0))
        odd++;
    const Place *place = place_index(call->task, call->operands[IDS].place, odd);
    if (ids[odd] < 0 || odd == 0)
        return task_fail(call->task, ERROR_BAD_VALUE, place,
                         "segment_ids[%zu] is %" PRId64 ": expected 0 or more. unsorted_%s drops "
                         "the rows whose id is negative",
                         odd, ids[odd], call->op->name);
    return task_fail(call->task, ERROR_BAD_VALUE, place,
                     "segment_ids[%zu] is %" PRId64 ", after %" PRId64
                     ": expected sorted ids. Sort "
                     "the rows, or use unsorted_%s",
                     odd, ids[odd], ids[odd - 1], call->op->name);
}

static bool count_segments(Call *call, int64_t *segments) {
    const Tensor *ids = call_tensor(call, IDS);
    if (ids->data && !check_ids(call, ids))
        return false;
    size_t count = ids->data ? tensor_count(ids) : 0;
    int64_t last = count ? ((const int64_t *)ids->data)[count - 1] : -1;
    if (!call_tensor(call, NUM_SEGMENTS)) {
        *segments = !ids->data ? UNKNOWN : last + (last < INT64_MAX);
        return true;
    }
    *segments = call_integer(call, NUM_SEGMENTS);
    if (*segments < 0)
        return call_fail(call, NUM_SEGMENTS, ERROR_BAD_VALUE,
                         "num_segments is %" PRId64 ": expected 0 or more", *segments);
    return last < *segments ||
           call_fail(call, IDS, ERROR_BAD_VALUE,
                     "segment_ids reaches %" PRId64 ": expected ids below num_segments, %" PRId64,
                     last, *segments);
}

static bool infer_segments(Call *call) {
    const Shape *data = &call_tensor(call, DATA)->shape, *ids = &call_tensor(call, IDS)->shape;
    if (data->rank == 0)
        return call_fail(call, DATA, ERROR_BAD_SHAPE, "data is a scalar: expected a list of rows");
    if (ids->rank != 1 || !dim_agrees(ids->dims[0], data->dims[0]))
        return call_fail(call, IDS, ERROR_BAD_SHAPE,
                         "segment_ids has shape %s: expected %s, one id for each row of data of "
                         "shape %s",
                         shape_label(ids).text, shape_label(&(Shape){1, {data->dims[0]}}).text,
                         shape_label(data).text);
    call->outputs->shape = *data;
    return count_segments(call, &call->outputs->shape.dims[0]);
}

static bool fill_empty_segments(Call *call) {
    if (call_tensor(call, EMPTY_VALUE))
        return tensor_fill(call->task, call->outputs, call_tensor(call, EMPTY_VALUE)->data);
    int64_t usual = call->op->variant == REDUCE_PROD, element;
    convert_elements(&element, call->dtype, &usual, DTYPE_INT64, 1);
    return tensor_fill(call->task, call->outputs, &element);
}

static bool run_segments(Call *call) {
    bool skip_nan = call_flag(call, SKIP_NAN);
    const Reducer *reducer = reduce_kernels()->of[call->dtype][skip_nan][call->op->variant];
    return call_allocate(call, 0) && fill_empty_segments(call) &&
           reduce_segments(call->task, reducer, call_tensor(call, DATA),
                           call_tensor(call, IDS)->data, call->outputs, call->operands[DATA].place);
}

#define SEGMENT_OP(op_name, reduction, empty)                                                      \
    .name = (op_name), .variant = (reduction), .dtypes = DTYPES_NUMBER, .infer = infer_segments,   \
    .run = run_segments,                                                                           \
    .arguments = {                                                                                 \
        {"data", ARG_VALUE, .summary = "The rows to group"},                                       \
        {"segment_ids", ARG_INDICES, .summary = "The segment of each row: sorted, not negative"},  \
        {"num_segments", ARG_INTEGER, "Rows in the result", .absent = "the last id + 1"},          \
        {"empty_value", ARG_SCALAR, "The result for a segment with no rows", .absent = (empty)},   \
        SKIP_NAN_ARGUMENT,                                                                         \
    }

static const Op ops[] = {
    {
        SEGMENT_OP("segment_mean", REDUCE_MEAN, "0"),
        .summary = "The mean of each run of rows that share an id.",
        .example = JSON({"data": [[1, 2], [3, 4], [5, 6]], "segment_ids": [0, 0, 1]}),
            },
             {
                 SEGMENT_OP("segment_sum", REDUCE_SUM, "0"),
                 .summary = "The sum of each run of rows that share an id.",
                 .example = JSON({"data": [1, 2, 3], "segment_ids": [0, 0, 2], "num_segments": 4}),
                 },
                 {
                     SEGMENT_OP("segment_prod", REDUCE_PROD, "1"),
                     .summary = "The product of each run of rows that share an id.",
                     .example = JSON({"data": [2, 3, 4], "segment_ids": [0, 0, 1]}),
                     },
                     {
                         SEGMENT_OP("segment_min", REDUCE_MIN, "0"),
                         .summary = "The smallest of each run of rows that share an id.",
                         .example = JSON({"data": [2, 1, 4], "segment_ids": [0, 0, 2], "empty_value": "NaN"}),
                         },
                         {
                             SEGMENT_OP("segment_max", REDUCE_MAX, "0"),
                             .summary = "The largest of each run of rows that share an id.",
                             .example = JSON({"data": [2, null, 4], "segment_ids": [0, 0, 1], "skip_nan": true}),
                             },
};

const Family sorted_segments_family = {"Sorted segments", ops, COUNT_OF(ops)};
