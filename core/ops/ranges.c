/* Reductions of ranges of rows, which are given by where each starts. They are spelled out as
 * segments: an id for each row of each range and, if the ranges overlap, that row's number. */
#include "core/arguments/dimensions.h"
#include "core/arguments/indices.h"
#include "core/drivers/common/piece_starts.h"
#include "core/drivers/segment/segments.h"
#include "core/kernels/reduce/reduce.h"
#include "core/ops/catalogue.h"
#include "core/runtime/pool.h"
#include "core/stream/folds/fold.h"
#include "core/stream/folds/segments.h"

enum { DATA, INDICES, REDUCTION };

static const char *const reductions[] = {
    [REDUCE_SUM] = "sum", [REDUCE_MEAN] = "mean", [REDUCE_PROD] = "prod",
    [REDUCE_MIN] = "min", [REDUCE_MAX] = "max",   NULL};

static bool check_starts(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    if (shape->rank != 1)
        return call_fail(
            call, argument, ERROR_BAD_SHAPE,
            "indices has shape %s: expected a flat list, with the first row of each range",
            shape_label(shape).text);
    return check_indices_not_negative(call, argument);
}

static bool infer_ranges(Call *call) {
    const Shape *shape = &call_tensor(call, DATA)->shape;
    call->outputs->shape = *shape;
    call->outputs->shape.dims[0] = call_tensor(call, INDICES)->shape.dims[0];
    return call_check_indices(call, INDICES, shape, 0, 1);
}

typedef struct Ranges {
    const int64_t *starts;
    size_t count;
    int64_t rows;
    PieceStarts pieces;
    Tensor ids, picks;
} Ranges;

static size_t range_length(const Ranges *ranges, size_t i) {
    int64_t end = i + 1 < ranges->count ? ranges->starts[i + 1] : ranges->rows;
    return end > ranges->starts[i] ? (size_t)(end - ranges->starts[i]) : 1;
}

static size_t measure_ranges(const void *context, size_t begin, size_t end) {
    size_t total = 0;
    for (size_t i = begin; i < end; i++)
        total = saturating_add(total, range_length(context, i));
    return total;
}

static bool label_piece(void *context, size_t begin, size_t end) {
    const Ranges *ranges = context;
    int64_t *ids = ranges->ids.data, *picks = ranges->picks.data;
    for (size_t i = begin, at = piece_start(&ranges->pieces, begin); i < end; i++) {
        size_t length = range_length(ranges, i);
        for (size_t j = 0; j < length; j++)
            ids[at + j] = (int64_t)i;
        for (size_t j = 0; picks && j < length; j++)
            picks[at + j] = ranges->starts[i] + (int64_t)j;
        at += length;
    }
    return true;
}

/* Makes the ids, and the picks unless the ranges follow one another. The caller releases both. */
static bool label_rows(Task *task, Ranges *ranges) {
    size_t grain = grain_for((size_t)ranges->rows / ranges->count);
    if (!measure_pieces(task, ranges->count, grain, measure_ranges, ranges, &ranges->pieces))
        return false;
    int64_t total = (int64_t)min_size(ranges->pieces.total, INT64_MAX);
    bool overlap = total > ranges->rows - ranges->starts[0];
    ranges->ids = ranges->picks = (Tensor){DTYPE_INT64, {1, {total}}};
    return tensor_allocate(task, &ranges->ids) &&
           (!overlap || tensor_allocate(task, &ranges->picks)) &&
           parallel_for(task, ranges->count, grain, label_piece, ranges);
}

static bool reduce_ranges(Call *call, const Ranges *ranges) {
    Tensor data = *call_tensor(call, DATA); /* borrowed */
    size_t width = shape_product(&data.shape, 1, data.shape.rank);
    if (!ranges->picks.data) {
        data.data = tensor_at(&data, (size_t)ranges->starts[0] * width);
        data.shape.dims[0] -= ranges->starts[0];
    }
    SortedRows rows = {&data, width, tensor_count(&ranges->ids), &ranges->ids, ranges->picks.data};
    const Reducer *reducer =
        reduce_kernels()->of[call->dtype][false][call->operands[REDUCTION].choice];
    return reduce_segments(call->task, reducer, &rows, call->outputs,
                           call->operands[DATA].location);
}

static bool run_ranges(Call *call) {
    const Tensor *indices = call_tensor(call, INDICES);
    Ranges ranges = {indices->data, tensor_count(indices), call_tensor(call, DATA)->shape.dims[0]};
    bool done =
        label_rows(call->task, &ranges) && call_allocate(call, 0) && reduce_ranges(call, &ranges);
    tensor_release(&ranges.ids);
    tensor_release(&ranges.picks);
    return done;
}

/* The range of each row, where the starts ascend. */
typedef struct RangeIds {
    Lazy lazy; /* first */
    Tensor tensor;
    const Tensor *starts;
} RangeIds;

static bool read_range_ids(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Tensor *starts = ((RangeIds *)lazy)->starts;
    SliceRange rows = region->axes[0];
    size_t count = tensor_count(starts), passed = 0; /* the starts at or before a row */
    for (size_t reach = floor_power_of_two(count); reach > 0; reach /= 2)
        if (passed + reach <= count && tensor_index(starts, passed + reach - 1) <= rows.start)
            passed += reach;
    bool done = tensor_allocate(task, block);
    for (int64_t i = 0; done && i < rows.count; i++) {
        while (passed < count && tensor_index(starts, passed) <= rows.start + i * rows.step)
            passed++;
        ((int64_t *)block->data)[i] = (int64_t)passed - 1;
    }
    return done;
}

/* Ranges that overlap would have to read rows again. */
static bool stream_ranges(Call *call) {
    const Tensor *data = call_tensor(call, DATA), *starts = call_tensor(call, INDICES);
    bool ascends = data->lazy && !starts->lazy;
    for (size_t i = 1, count = tensor_count(starts); ascends && i < count; i++)
        ascends = tensor_index(starts, i - 1) < tensor_index(starts, i);
    if (!ascends)
        return stream_in_memory(call);
    RangeIds *ids = task_allocate(call->task, 1, sizeof *ids);
    if (!ids)
        return false;
    *ids = (RangeIds){
        {read_range_ids}, {DTYPE_INT64, {1, {data->shape.dims[0]}}, .lazy = &ids->lazy}, starts};
    return stream_groups(call, &(Grouping){&ids->tensor, data, call->operands[REDUCTION].choice,
                                           .location = call->operands[DATA].location});
}

/* Every other range may take all the data. */
static size_t cost_of_ranges(const Call *call) {
    return saturating_multiply(tensor_count(call_tensor(call, INDICES)),
                               2 * tensor_count(call_tensor(call, DATA)));
}

static const Op ops[] = {
    {
        .name = "reduceat",
        .summary = "Reduces the rows from each index up to the next, and from the last to the end. "
                   "An index that is not below the next gives just its own row.",
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"data", ARG_VALUE, .summary = "The rows to reduce", .check = check_is_list},
                {"indices", ARG_INDICES, .summary = "The first row of each range",
                 .check = check_starts},
                {"reduction", ARG_CHOICE, "The op whose rules apply to each range",
                 .fallback = DEFAULT_TEXT("sum"), .choices = reductions},
            },
        .infer = infer_ranges,
        .run = run_ranges,
        .stream = stream_ranges,
        .cost = cost_of_ranges,
        .example = JSON({"data" : [ 1, 2, 3, 4, 5 ], "indices" : [ 0, 2 ]}),
    },
};

const Family ranges_family = {"Ranges", ops, COUNT_OF(ops)};
