/* Ops that put tensors together along an axis, or take one apart. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/move/parts.h"
#include "core/ops/catalogue.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"

enum { VALUES, AXIS };
enum { VALUE, SPLITS, SPLIT_AXIS };
enum { NO_AXIS = -1 };

/* For values that cannot be stacked: offers concat if they differ along one axis alone. */
static Label advise_concat(const Operand *values) {
    const Shape *first = &values->tensors->shape;
    AxisSet differing = 0;
    Label advice = {""};
    for (size_t i = 1; i < values->count; i++) {
        const Shape *shape = &values->tensors[i].shape;
        if (shape->rank != first->rank)
            return advice;
        for (int axis = 0; axis < shape->rank; axis++)
            differing |= (AxisSet)!dim_agrees(shape->dims[axis], first->dims[axis]) << axis;
    }
    if (__builtin_popcountll(differing) == 1)
        label_append(&advice, ". To join different lengths, use concat with axis %d",
                     __builtin_ctzll(differing));
    return advice;
}

/* The shape that all the values have, apart from the axis `free`, as far as any of them knows. */
static bool common_shape(Call *call, int free, Shape *common) {
    const Operand *values = &call->operands[VALUES];
    *common = values->tensors[0].shape;
    for (size_t i = 1; i < values->count; i++) {
        const Shape *shape = &values->tensors[i].shape;
        if (free != NO_AXIS)
            common->dims[free] = UNKNOWN;
        if (!shape_agrees(shape, common))
            return task_fail(call->task, ERROR_BAD_SHAPE,
                             location_index(call->task, values->location, i),
                             "values[%zu] has shape %s: expected %s, as the tensors before it%s", i,
                             shape_label(shape).text, shape_label(common).text,
                             free == NO_AXIS ? advise_concat(values).text
                                             : ", which may differ only along the joined axis");
        for (int axis = 0; axis < shape->rank; axis++)
            if (common->dims[axis] == UNKNOWN)
                common->dims[axis] = shape->dims[axis];
    }
    return true;
}

static bool infer_concat(Call *call) {
    const Operand *values = &call->operands[VALUES];
    int axis;
    if (!call_axis(call, AXIS, &values->tensors->shape, &axis) ||
        !common_shape(call, axis, &call->outputs->shape))
        return false;
    call->outputs->shape.dims[axis] = UNKNOWN;
    size_t total = 0;
    for (size_t i = 0; i < values->count; i++) {
        int64_t size = values->tensors[i].shape.dims[axis];
        if (size == UNKNOWN)
            return true;
        total = saturating_add(total, (size_t)size);
    }
    return call_set_dimension(call, VALUES, axis, total);
}

static bool infer_stack(Call *call) {
    Shape shape;
    int axis;
    if (!common_shape(call, NO_AXIS, &shape) || !call_new_axis(call, AXIS, &shape, &axis))
        return false;
    call->outputs->shape = shape_inserted(&shape, axis, (int64_t)call->operands[VALUES].count);
    return true;
}

static bool run_join(Call *call) {
    const Operand *values = &call->operands[VALUES];
    int axis;
    return call_axis(call, AXIS, &call->outputs->shape, &axis) &&
           parts_join(call->task, values->tensors, values->count, axis, call->outputs);
}

static bool stream_end_to_end(Call *call) {
    int axis;
    return call_axis(call, AXIS, &call->outputs->shape, &axis) && stream_concat(call, axis);
}

static bool stream_stack(Call *call) {
    int axis;
    if (!call_axis(call, AXIS, &call->outputs->shape, &axis))
        return false;
    return stream_map(call, (AxisMap[MAX_ARGUMENTS]){axis_map_around(call->outputs, axis)});
}

static bool infer_unstack(Call *call) {
    const Shape *shape = &call_tensor(call, VALUE)->shape;
    int axis;
    if (!call_axis(call, AXIS, shape, &axis))
        return false;
    if (shape->dims[axis] == UNKNOWN)
        return true;
    if (!call_set_output_count(call, (size_t)shape->dims[axis]))
        return false;
    Shape part = shape_reduced(shape, (AxisSet)1 << axis, false);
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i].shape = part;
    return true;
}

static bool check_splits(Call *call, int argument) {
    if (call_tensor(call, argument)->shape.rank == 1)
        return call_check_sizes_with_rest(call, argument, "sizes");
    int64_t count = call_integer(call, argument);
    return count >= 1 ||
           call_fail(call, argument, ERROR_BAD_VALUE,
                     "cannot split into %" PRId64 " parts: expected 1 or more", count);
}

/* The size of each of a number of equal parts. */
static bool size_of_equal_parts(Call *call, const Shape *shape, int axis, int64_t *size) {
    int64_t count = call_integer(call, SPLITS), total = shape->dims[axis];
    *size = total == UNKNOWN ? UNKNOWN : total / count;
    return total == UNKNOWN || total % count == 0 ||
           call_fail(call, SPLITS, ERROR_BAD_SHAPE,
                     "cannot split axis %d of shape %s into %" PRId64 " equal parts: expected a "
                     "number that divides %" PRId64 ", or a list of sizes",
                     axis, shape_label(shape).text, count, total);
}

/* What a list of sizes leaves for its -1. */
static bool size_of_remainder(Call *call, const Shape *shape, int axis, int64_t *size) {
    const int64_t *sizes = call_tensor(call, SPLITS)->data;
    size_t count = tensor_count(call_tensor(call, SPLITS)), taken = 0;
    bool has_wildcard = false;
    for (size_t i = 0; i < count; i++) {
        has_wildcard |= sizes[i] == -1;
        taken = saturating_add(taken, sizes[i] == -1 ? 0 : (size_t)sizes[i]);
    }
    *size = UNKNOWN;
    if (shape->dims[axis] == UNKNOWN)
        return true;
    size_t total = (size_t)shape->dims[axis];
    if (has_wildcard ? taken > total : taken != total)
        return call_fail(call, SPLITS, ERROR_BAD_SHAPE,
                         "cannot split axis %d of shape %s into sizes %s: expected them to add up "
                         "to %zu",
                         axis, shape_label(shape).text, dims_label(sizes, count).text, total);
    *size = (int64_t)(total - taken);
    return true;
}

static bool infer_split(Call *call) {
    const Shape *shape = &call_tensor(call, VALUE)->shape;
    const Tensor *splits = call_tensor(call, SPLITS);
    const int64_t *sizes = splits->data;
    bool is_list = splits->shape.rank == 1;
    int axis;
    int64_t unstated;
    if (!call_axis(call, SPLIT_AXIS, shape, &axis) ||
        !(is_list ? size_of_remainder : size_of_equal_parts)(call, shape, axis, &unstated) ||
        !call_set_output_count(call, is_list ? tensor_count(splits) : (size_t)sizes[0]))
        return false;
    for (size_t i = 0; i < call->output_count; i++) {
        call->outputs[i].shape = *shape;
        call->outputs[i].shape.dims[axis] = is_list && sizes[i] != -1 ? sizes[i] : unstated;
    }
    return true;
}

/* The op's variant is the position of its axis argument. */
static bool run_split(Call *call) {
    const Tensor *whole = call_tensor(call, VALUE);
    int axis;
    return call_axis(call, call->op->variant, &whole->shape, &axis) &&
           parts_split(call->task, whole, axis, call->outputs, call->output_count);
}

static bool stream_split(Call *call) {
    const Shape *shape = &call_tensor(call, VALUE)->shape;
    Slicing slicing = slicing_whole(shape);
    int axis;
    bool done = call_axis(call, call->op->variant, shape, &axis);
    for (int64_t i = 0, start = 0, size; done && i < (int64_t)call->output_count;
         i++, start += size) {
        slicing.shape = call->outputs[i].shape;
        size = slicing.shape.rank == shape->rank ? slicing.shape.dims[axis] : 1;
        slicing.axes[axis] = range_of(start, 1, size);
        done = stream_slicing(call, &slicing, (size_t)i);
    }
    return done;
}

static const Op ops[] = {
    {
        .name = "concat",
        .summary = "Joins tensors end to end along an axis that they have.",
        .example = JSON({"values" : [ [[ 1, 2 ]], [ [ 3, 4 ], [ 5, 6 ] ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"values", ARG_VALUES, "Tensors whose shapes differ only along the axis"},
                      {"axis", ARG_INTEGER, "The axis to join along", .fallback = DEFAULT(0),
                       .check = check_axes}},
        .infer = infer_concat,
        .run = run_join,
        .stream = stream_end_to_end,
    },
    {
        .name = "stack",
        .summary = "Joins tensors along a new axis.",
        .example = JSON({"values" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "axis" : 1}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"values", ARG_VALUES, "Tensors of one shape"},
                      {"axis", ARG_INTEGER, "The new axis's position in the result",
                       .fallback = DEFAULT(0), .check = check_new_axis}},
        .infer = infer_stack,
        .run = run_join,
        .stream = stream_stack,
    },
    {
        .name = "unstack",
        .summary = "One tensor for each position along an axis, without that axis.",
        .example = JSON({"value" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "axis" : 1}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"value", ARG_VALUE, "The tensor to take apart"},
                      {"axis", ARG_INTEGER, "The axis to remove", .fallback = DEFAULT(0),
                       .check = check_axes}},
        .outputs = {{"outputs", .is_list = true}},
        .infer = infer_unstack,
        .run = run_split,
        .stream = stream_split,
        .variant = AXIS,
    },
    {
        .name = "split",
        .summary = "Cuts a tensor into parts along an axis.",
        .example = JSON({"value" : [ 1, 2, 3, 4, 5 ], "num_or_size_splits" : [ 2, -1 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"value", ARG_VALUE, "The tensor to cut"},
                      {"num_or_size_splits", ARG_INTEGERS,
                       "A number of equal parts, or a list of sizes; one may be -1, for the rest",
                       .check = check_splits},
                      {"axis", ARG_INTEGER, "The axis to cut", .fallback = DEFAULT(0),
                       .check = check_axes}},
        .outputs = {{"outputs", .is_list = true}},
        .infer = infer_split,
        .run = run_split,
        .stream = stream_split,
        .variant = SPLIT_AXIS,
    },
};

const Family joining_family = {"Joining", ops, COUNT_OF(ops)};
