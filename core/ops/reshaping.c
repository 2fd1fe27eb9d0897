/* Ops that keep every element in its order, and change how it is described. */
#include "core/ops/reshaping.h"

#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/common/convert.h"
#include "core/ops/catalogue.h"
#include "core/stream/map.h"
#include "core/stream/reshape.h"

enum { INPUT, SHAPE, AXIS = SHAPE };

/* The output is the input's own elements. */
static bool run_view(Call *call) {
    tensor_view(call->outputs, call_tensor(call, INPUT), 0);
    return true;
}

bool check_new_shape(Call *call, int argument) {
    return call_check_rank(call, argument, tensor_count(call_tensor(call, argument))) &&
           call_check_sizes_with_rest(call, argument, "shape");
}

static size_t nonzero_product(const Shape *shape) {
    size_t product = 1;
    for (int i = 0; i < shape->rank; i++)
        product = saturating_multiply(product, shape->dims[i] > 0 ? (size_t)shape->dims[i] : 1);
    return product;
}

bool infer_reshape(Call *call) {
    const Shape *from = &call_tensor(call, INPUT)->shape;
    Shape *to = &call->outputs->shape;
    *to = call_sizes(call, SHAPE);
    int wildcard = to->rank - 1;
    while (wildcard >= 0 && to->dims[wildcard] != UNKNOWN)
        wildcard--;
    if (!shape_is_known(from))
        return true;
    size_t count = shape_count(from), given = shape_count(to);
    if (wildcard < 0 && given == count)
        return true;
    if (wildcard >= 0 && (given ? count % given : count) == 0) {
        /* Any size would do beside a 0. As in TensorFlow, the zeros on both sides cancel. */
        to->dims[wildcard] =
            (int64_t)(given ? count / given : nonzero_product(from) / nonzero_product(to));
        return true;
    }
    return call_fail(call, SHAPE, ERROR_BAD_SHAPE,
                     "cannot reshape the %zu elements of shape %s to %s: expected sizes whose "
                     "product %s %zu",
                     count, shape_label(from).text, dims_label(to->dims, (size_t)to->rank).text,
                     wildcard < 0 ? "is" : "divides", count);
}

static bool infer_expand_dims(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    int axis;
    if (!call_new_axis(call, AXIS, shape, &axis))
        return false;
    call->outputs->shape = shape_inserted(shape, axis, 1);
    return true;
}

static bool infer_squeeze(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    AxisSet axes = 0;
    if (call_tensor(call, AXIS) && !call_axes(call, AXIS, shape, &axes))
        return false;
    bool takes_every_one = axes == 0;
    if (takes_every_one && !shape_is_known(shape))
        return true;
    for (int i = 0; i < shape->rank; i++) {
        if (takes_every_one && shape->dims[i] == 1)
            axes |= (AxisSet)1 << i;
        if (axis_in(i, axes) && !dim_agrees(shape->dims[i], 1))
            return call_fail(call, AXIS, ERROR_BAD_SHAPE,
                             "cannot squeeze axis %d of shape %s: expected an axis of size 1", i,
                             shape_label(shape).text);
    }
    call->outputs->shape = shape_reduced(shape, axes, false);
    return true;
}

/* Gives the output its value during inference, so that other shapes can follow from it. The ops
 * that do this have no `run`, since by then every shape is known. */
static bool answer_now(Call *call, const int64_t *values) {
    Tensor *output = call_allocate(call, 0);
    if (output)
        memcpy(output->data, values, tensor_bytes(output));
    return output != NULL;
}

static bool infer_shape(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    call->outputs->shape = (Shape){1, {shape->rank}};
    return !shape_is_known(shape) || answer_now(call, shape->dims);
}

static bool infer_rank(Call *call) {
    int64_t rank = call_tensor(call, INPUT)->shape.rank;
    call->outputs->shape.rank = 0;
    return rank == UNKNOWN || answer_now(call, &rank);
}

static bool infer_size(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    call->outputs->shape.rank = 0;
    return !shape_is_known(shape) || answer_now(call, &(int64_t){(int64_t)shape_count(shape)});
}

static bool infer_cast(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    call->outputs->shape = input->shape;
    return convert_check(call->task, input->dtype, call->dtype, call->operands[INPUT].location);
}

static BlockPlan cast_block(const Call *call) {
    DType from = call_tensor(call, INPUT)->dtype;
    return (BlockPlan){.converts = from != call->dtype && !converts_times(from, call->dtype)};
}

static bool run_cast(Call *call) {
    *call->outputs = tensor_share(call_tensor(call, INPUT));
    return convert_tensor(call->task, call->outputs, call->dtype);
}

static bool run_checked_cast(Call *call) {
    return run_cast(call) && convert_check_range(call->task, call_tensor(call, INPUT),
                                                 call->outputs, call->operands[INPUT].location);
}

static bool infer_bitcast(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    call->outputs->shape = input->shape;
    if (input->dtype == DTYPE_UNKNOWN || dtype_size(input->dtype) == dtype_size(call->dtype))
        return true;
    return call_fail(call, INPUT, ERROR_BAD_DTYPE,
                     "%s has %zu bits and %s has %zu: expected dtypes of one width",
                     dtype_name(input->dtype), 8 * dtype_size(input->dtype),
                     dtype_name(call->dtype), 8 * dtype_size(call->dtype));
}

static const Op ops[] = {
    {
        .name = "reshape",
        .summary = "The same elements, in the same order, in another shape.",
        .example = JSON({"tensor" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "shape" : [ -1, 2 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"tensor", ARG_VALUE, "The tensor to reshape"},
                      {"shape", ARG_INTEGERS, "The new sizes; one may be -1, for the rest",
                       .sets_size = true, .check = check_new_shape}},
        .infer = infer_reshape,
        .takes_unknown_rank = true,
        .run = run_view,
        .stream = stream_reshape,
        .selects = true,
    },
    {
        .name = "expand_dims",
        .summary = "Inserts an axis of size 1.",
        .example = JSON({"input" : [ 1, 2, 3 ], "axis" : -1}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to reshape"},
                      {"axis", ARG_INTEGER, "The new axis's position in the result",
                       .check = check_new_axis}},
        .infer = infer_expand_dims,
        .run = run_view,
        .stream = stream_reshape,
        .selects = true,
    },
    {
        .name = "squeeze",
        .summary = "Removes axes of size 1.",
        .example = JSON({"input" : [[ [1], [2], [3] ]], "axis" : 0}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to reshape"},
                      {"axis", ARG_INTEGERS, "The axes to remove; an empty list is the default",
                       .absent = "every axis of size 1", .check = check_axes}},
        .infer = infer_squeeze,
        .run = run_view,
        .stream = stream_reshape,
        .selects = true,
    },
    {
        .name = "identity",
        .summary = "The input as it is, which suits converting between formats.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "Any tensor"}},
        .infer = infer_same_shape,
        .takes_unknown_rank = true,
        .run = run_view,
        .stream = stream_reshape,
        .selects = true,
    },
    {
        .name = "shape",
        .summary = "The size of each axis.",
        .example = JSON({"input" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_AS_IS, "The tensor to measure"}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_shape,
        .takes_unknown_rank = true,
    },
    {
        .name = "rank",
        .summary = "The number of axes.",
        .example = JSON({"input" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_AS_IS, "The tensor to measure"}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_rank,
        .takes_unknown_rank = true,
    },
    {
        .name = "size",
        .summary = "The number of elements.",
        .example = JSON({"input" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_AS_IS, "The tensor to measure"}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_size,
        .takes_unknown_rank = true,
    },
    {
        .name = "cast",
        .summary =
            "Converts to `dtype`. A float truncates and saturates into an integer, with NaN "
            "as 0; an integer wraps into a narrower one. A time rounds down to its new unit.",
        .example = JSON({"x" : [ 1.9, -1.9, 300 ], "dtype" : "int8"}),
        .dtypes = DTYPES_ALL,
        .needs_dtype = true,
        .arguments = {{"x", ARG_TENSOR, "The tensor to convert", .dtypes = DTYPES_ALL}},
        .infer = infer_cast,
        .takes_unknown_rank = true,
        .block = cast_block,
        .run = run_cast,
    },
    {
        .name = "checked_cast",
        .summary = "Converts to an integer `dtype`. A float truncates. NaN, or a value that does "
                   "not fit, is an error.",
        .example = JSON({"x" : [ 1.9, -1.9, 127 ], "dtype" : "int8"}),
        .dtypes = DTYPES_INTEGER,
        .needs_dtype = true,
        .arguments = {{"x", ARG_TENSOR, "The tensor to convert",
                       .dtypes = DTYPES_BOOL | DTYPES_NUMBER}},
        .infer = infer_cast,
        .takes_unknown_rank = true,
        .run = run_checked_cast,
        .stream = stream_elementwise,
    },
    {
        .name = "bitcast",
        .summary = "The same bits, read as a `dtype` of the same width.",
        .example = JSON({"input" : [ 1.0, -2.0 ], "dtype" : "uint64"}),
        .dtypes = DTYPES_NUMBER | DTYPES_TIME,
        .needs_dtype = true,
        .arguments = {{"input", ARG_TENSOR, "The tensor to read",
                       .dtypes = DTYPES_NUMBER | DTYPES_TIME}},
        .infer = infer_bitcast,
        .takes_unknown_rank = true,
        .run = run_view,
        .stream = stream_elementwise,
    },
};

const Family reshaping_family = {"Reshaping", ops, COUNT_OF(ops)};
