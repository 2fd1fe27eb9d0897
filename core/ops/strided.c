/* Ops that read or replace the elements that an offset and a stride for each axis lead to. */
#include "core/arguments/dimensions.h"
#include "core/drivers/move/update.h"
#include "core/ops/catalogue.h"
#include "core/tensor/broadcast.h"

enum { INPUT, SHAPE, STRIDES, OFFSET, UPDATES };

static bool check_strides(Call *call, int argument) {
    const Tensor *sizes = call_known(call, SHAPE), *strides = call_tensor(call, argument);
    if (sizes && tensor_count(sizes) != tensor_count(strides))
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "strides has length %zu and shape has length %zu: expected a value of "
                         "both for each axis",
                         tensor_count(strides), tensor_count(sizes));
    return call_check_rank(call, argument, tensor_count(strides));
}

/* Fails unless every element that the call leads to lies in the input. What is not known passes. */
static bool check_reach(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    Shape shape = call_sizes(call, SHAPE);
    if (!shape_is_known(&input->shape) || !call_known(call, OFFSET) || shape_count(&shape) == 0)
        return true;
    const int64_t *strides = call_tensor(call, STRIDES)->data;
    int128_t lowest = call_integer(call, OFFSET), highest = lowest, count = tensor_count(input);
    for (int i = 0; i < shape.rank && lowest >= 0 && highest < count; i++)
        *(strides[i] < 0 ? &lowest : &highest) += (int128_t)strides[i] * (shape.dims[i] - 1);
    return (lowest >= 0 && highest < count) ||
           call_fail(call, STRIDES, ERROR_BAD_VALUE,
                     "shape %s with strides %s from offset %" PRId64 " leads outside input: "
                     "expected to stay within its %zu elements",
                     shape_label(&shape).text, dims_label(strides, (size_t)shape.rank).text,
                     call_integer(call, OFFSET), tensor_count(input));
}

/* For a call that has passed check_reach, which leaves only the strides of single elements free. */
static View strided_view(const Call *call) {
    View view = {call_tensor(call, INPUT), call_integer(call, OFFSET)};
    Shape shape = call_sizes(call, SHAPE);
    const int64_t *strides = call_tensor(call, STRIDES)->data;
    for (int i = 0; i < shape.rank; i++)
        strides_append(&view.axes, (size_t)shape.dims[i], shape.dims[i] > 1 ? strides[i] : 0);
    return view;
}

static bool infer_as_strided(Call *call) {
    call->outputs->shape = call_sizes(call, SHAPE);
    return check_reach(call);
}

static bool run_as_strided(Call *call) {
    View view = strided_view(call);
    return view_to_tensor(call->task, &view, call->outputs);
}

static bool infer_as_strided_update(Call *call) {
    const Shape *updates = &call_tensor(call, UPDATES)->shape;
    Shape shape = call_sizes(call, SHAPE);
    call->outputs->shape = call_tensor(call, INPUT)->shape;
    if (!shape_broadcasts_to(updates, &shape))
        return call_fail(call, UPDATES, ERROR_BAD_SHAPE,
                         "updates has shape %s: expected one that broadcasts to %s",
                         shape_label(updates).text, shape_label(&shape).text);
    if (!check_reach(call))
        return false;
    if (!call->is_settled || shape_count(&shape) == 0)
        return true;
    View region = strided_view(call);
    return strides_are_nested(&region.axes) ||
           call_fail(call, STRIDES, ERROR_BAD_VALUE,
                     "shape %s with strides %s may lead to an element twice: expected each stride "
                     "to step over all that the shorter ones reach",
                     shape_label(&shape).text,
                     dims_label(call_tensor(call, STRIDES)->data, (size_t)shape.rank).text);
}

static bool run_as_strided_update(Call *call) {
    Shape shape = call_sizes(call, SHAPE);
    if (shape_count(&shape) == 0) {
        tensor_view(call->outputs, call_tensor(call, INPUT), 0);
        return true;
    }
    View region = strided_view(call), updates = view_broadcast(call_tensor(call, UPDATES), &shape);
    return update_view(call->task, &region, &updates, call->outputs);
}

#define STRIDED_ARGUMENTS                                                                          \
    {"input", ARG_VALUE, "Its elements are counted in row-major order"},                           \
        {"shape", ARG_INTEGERS, "The number of steps along each axis", .sets_size = true,          \
         .check = check_sizes},                                                                    \
        {"strides", ARG_INTEGERS, "How many elements a step along each axis moves",                \
         .check = check_strides},                                                                  \
    {                                                                                              \
        "offset", ARG_INDICES, "The first element", .fallback = DEFAULT(0),                        \
                                                    .check = check_is_single                       \
    }

static const Op ops[] = {
    {
        .name = "as_strided",
        .summary = "The elements that an offset and strides lead to, such as sliding windows or a "
                   "diagonal. A stride may be negative or 0.",
        .example = JSON({"input" : [ 1, 2, 3, 4 ], "shape" : [ 3, 2 ], "strides" : [ 1, 1 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {STRIDED_ARGUMENTS},
        .infer = infer_as_strided,
        .run = run_as_strided,
    },
    {
        .name = "as_strided_update",
        .summary = "The input, with new values for the elements that as_strided would give. Each "
                   "stride must step over all that the shorter ones reach.",
        .example =
            JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ], "shape" : [2], "strides" : [3], "updates" : 0}),
        .dtypes = DTYPES_ALL,
        .arguments = {STRIDED_ARGUMENTS, {"updates", ARG_VALUE, "Broadcasts to shape"}},
        .infer = infer_as_strided_update,
        .run = run_as_strided_update,
    },
};

const Family strided_family = {"Strided views", ops, COUNT_OF(ops)};
