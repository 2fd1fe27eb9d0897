/* Ops that sort elements, pick the largest, or find the distinct ones. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/sort/sort.h"
#include "core/drivers/sort/unique.h"
#include "core/ops/catalogue.h"
#include "core/stream/folds/select.h"
#include "core/stream/lines.h"
#include "core/stream/rows/distinct.h"

enum { INPUT };

static size_t cost_of_ordering(const Call *call) {
    return 30 * tensor_count(call_tensor(call, INPUT));
}

enum { SORT_AXIS = 1, SORT_DIRECTION };
enum { ASCENDING, DESCENDING };
enum { GIVES_VALUES, GIVES_INDICES };

static const char *const directions[] = {"ascending", "descending", NULL};

static bool run_sort(Call *call) {
    bool descending = call->operands[SORT_DIRECTION].choice == DESCENDING;
    Sort sort = {call_tensor(call, INPUT), .descending = descending, .nan_first = descending};
    if (call->op->variant == GIVES_INDICES)
        sort.indices = call->outputs;
    else
        sort.values = call->outputs;
    return call_axis(call, SORT_AXIS, &sort.input->shape, &sort.axis) && call_allocate(call, 0) &&
           sort_tensor(call->task, &sort);
}

enum { TOP_K = 1, TOP_SKIP_NAN, TOP_SMALLEST };
enum { TOP_VALUES, TOP_INDICES };

static bool infer_top_k(Call *call) {
    Shape shape = call_tensor(call, INPUT)->shape;
    int64_t k = call_integer(call, TOP_K);
    int64_t length = shape.dims[shape.rank - 1];
    if (length != UNKNOWN && k > length)
        return call_fail(call, TOP_K, ERROR_BAD_VALUE,
                         "k is %" PRId64 ": expected at most %" PRId64
                         ", the last dimension of input of shape %s",
                         k, length, shape_label(&shape).text);
    shape.dims[shape.rank - 1] = k;
    call->outputs[TOP_VALUES].shape = call->outputs[TOP_INDICES].shape = shape;
    return true;
}

static Sort sort_for_top_k(const Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    bool descending = !call_flag(call, TOP_SMALLEST);
    return (Sort){input,
                  input->shape.rank - 1,
                  .descending = descending,
                  .nan_first = descending && !call_flag(call, TOP_SKIP_NAN),
                  .values = &call->outputs[TOP_VALUES],
                  .indices = &call->outputs[TOP_INDICES]};
}

static bool stream_top_k(Call *call) {
    return stream_first_ranks(call, sort_for_top_k(call), call_integer(call, TOP_K));
}

static bool run_top_k(Call *call) {
    Sort sort = sort_for_top_k(call);
    return call_allocate(call, TOP_VALUES) && call_allocate(call, TOP_INDICES) &&
           sort_tensor(call->task, &sort);
}

enum { UNIQUE_EQUAL_NAN = 1 };
enum { UNIQUE_Y, UNIQUE_IDX, UNIQUE_COUNT };

static bool infer_unique(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    if (shape->rank != 1 && shape->rank != UNKNOWN)
        return call_fail(call, INPUT, ERROR_BAD_SHAPE,
                         "x has shape %s: expected a flat list. Reshape it to [-1] first",
                         shape_label(shape).text);
    int64_t count = shape->rank == 1 ? shape->dims[0] : UNKNOWN;
    call->outputs[UNIQUE_IDX].shape = (Shape){1, {count}};
    call->outputs[UNIQUE_Y].shape = call->outputs[UNIQUE_COUNT].shape =
        (Shape){1, {count == 0 ? 0 : UNKNOWN}};
    return true;
}

static bool run_unique(Call *call) {
    const Tensor *x = call_tensor(call, INPUT);
    Tensor *y = &call->outputs[UNIQUE_Y], *count = &call->outputs[UNIQUE_COUNT];
    Tensor *idx = call_allocate(call, UNIQUE_IDX);
    size_t groups;
    if (!idx || !number_groups(call->task, x, call_flag(call, UNIQUE_EQUAL_NAN), idx, &groups))
        return false;
    y->shape.dims[0] = count->shape.dims[0] = (int64_t)groups;
    return call_allocate(call, UNIQUE_Y) && call_allocate(call, UNIQUE_COUNT) &&
           describe_groups(call->task, x, idx, y, count);
}

static bool stream_distinct(Call *call) {
    return stream_unique(call, call_flag(call, UNIQUE_EQUAL_NAN));
}

#define SORT(op_name, result)                                                                      \
    .name = (op_name), .variant = (result), .dtypes = DTYPES_ORDERED, .infer = infer_same_shape,   \
    .stream = stream_along_axis, .run = run_sort, .cost = cost_of_ordering,                        \
    .arguments = {                                                                                 \
        {"values", ARG_VALUE, .summary = "The tensor to sort"},                                    \
        {"axis", ARG_INTEGER, "The axis to sort along", .fallback = DEFAULT(-1),                   \
         .check = check_axes},                                                                     \
        {"direction", ARG_CHOICE, "Which end comes first", .fallback = DEFAULT_TEXT("ascending"),  \
         .choices = directions},                                                                   \
    }

static const Op ops[] = {
    {
        SORT("sort", GIVES_VALUES),
        .summary = "The elements in order. NaN is the largest value, and strings go by code point.",
        .example = JSON({"values" : [ 3, 1, 2 ], "direction" : "descending"}),
    },
    {
        SORT("argsort", GIVES_INDICES),
        .summary = "The indices that would sort the elements. Equal elements keep their order.",
        .outputs = {{.dtype = DTYPE_INT64}},
        .example = JSON({"values" : [ "pear", "apple", "fig" ]}),
    },
    {
        .name = "top_k",
        .summary = "The k largest elements along the last axis, largest first, and their indices.",
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"input", ARG_VALUE, .summary = "The tensor to search", .check = check_is_list},
                {"k", ARG_INTEGER, "How many to take", .fallback = DEFAULT(1),
                 .check = check_not_negative},
                {"skip_nan", ARG_FLAG, "Put NaNs last, not first", .fallback = DEFAULT(false)},
                {"smallest", ARG_FLAG, "Take the smallest instead, smallest first and NaNs last",
                 .fallback = DEFAULT(false)},
            },
        .outputs = {{"values"}, {"indices", DTYPE_INT64}},
        .infer = infer_top_k,
        .run = run_top_k,
        .stream = stream_top_k,
        .cost = cost_of_ordering,
        .example = JSON({"input" : [ 1, 9, 4, 7 ], "k" : 2}),
    },
    {
        .name = "unique",
        .summary = "The distinct elements of a flat list in order of first appearance, the place "
                   "of each element among them, and their counts.",
        .dtypes = DTYPES_ORDERED,
        .arguments = {{"x", ARG_VALUE, .summary = "A flat list"},
                      {"equal_nan", ARG_FLAG,
                       "Count all NaNs as one element; otherwise no NaN equals another",
                       .fallback = DEFAULT(false)}},
        .outputs = {{"y"}, {"idx", DTYPE_INT64}, {"count", DTYPE_INT64}},
        .infer = infer_unique,
        .takes_unknown_rank = true,
        .run = run_unique,
        .stream = stream_distinct,
        .cost = cost_of_ordering,
        .example = JSON({"x" : [ "b", "a", "b" ]}),
    },
};

const Family ordering_family = {"Ordering", ops, COUNT_OF(ops)};
