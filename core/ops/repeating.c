/* The op that repeats each position of an axis, which may be a different number of times. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/move/positions.h"
#include "core/drivers/move/view.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/stream/moves/moves.h"

enum { INPUT, REPEATS, AXIS };

static bool check_repeats(Call *call, int argument) {
    const Tensor *repeats = call_tensor(call, argument);
    if (repeats->shape.rank > 1)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "repeats has shape %s: expected a number or a flat list",
                         shape_label(&repeats->shape).text);
    if (!repeats->data)
        return true;
    size_t odd = keys_find_outside(repeats, 0, INT64_MAX);
    return odd == tensor_count(repeats) ||
           call_fail(call, argument, ERROR_BAD_VALUE,
                     "repeats holds %" PRId64 ": expected counts of 0 or more",
                     tensor_index(repeats, odd));
}

static bool infer_repeat(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *repeats = call_tensor(call, REPEATS);
    int axis;
    if (!call_axis(call, AXIS, shape, &axis))
        return false;
    int64_t size = shape->dims[axis], count = repeats->shape.rank ? repeats->shape.dims[0] : 1;
    if (!dim_agrees(count, 1) && !dim_agrees(count, size))
        return call_fail(call, REPEATS, ERROR_BAD_SHAPE,
                         "repeats has length %" PRId64 ": expected one count, or one for each "
                         "position along axis %d of shape %s",
                         count, axis, shape_label(shape).text);
    call->outputs->shape = *shape;
    call->outputs->shape.dims[axis] = UNKNOWN;
    if (!repeats->data || size == UNKNOWN)
        return true;
    size_t total = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        total = saturating_add(total, (size_t)tensor_index(repeats, i));
    return call_set_dimension(call, REPEATS, axis,
                              saturating_multiply(total, count == 1 ? (size_t)size : 1));
}

static bool run_repeat(Call *call) {
    const Tensor *input = call_tensor(call, INPUT), *repeats = call_tensor(call, REPEATS);
    int axis;
    if (!call_axis(call, AXIS, &input->shape, &axis))
        return false;
    if (tensor_count(repeats) == 1) {
        size_t row = shape_product(&input->shape, axis + 1, input->shape.rank);
        size_t copies = (size_t)tensor_index(repeats, 0), rows = tensor_count(input) / row;
        View view = {input, .axes = {3, {rows, copies, row}, {(ptrdiff_t)row, 0, 1}}};
        return view_to_tensor(call->task, &view, call->outputs);
    }
    Tensor positions;
    bool done = positions_of_counts(call->task, repeats, &positions) &&
                gather_positions(call->task, input, axis, axis + 1, &positions, call->outputs);
    tensor_release(&positions);
    return done;
}

static bool stream_repeat(Call *call) {
    const Tensor *repeats = call_tensor(call, REPEATS);
    if (tensor_count(repeats) != 1)
        return stream_in_memory(call);
    int axis;
    Remap remaps[MAX_RANK] = {0};
    if (!call_axis(call, AXIS, &call_tensor(call, INPUT)->shape, &axis))
        return false;
    remaps[axis].copies = tensor_index(repeats, 0);
    return stream_remap(call, remaps);
}

static const Op ops[] = {
    {
        .name = "repeat",
        .summary = "Repeats each position along an axis, with its copies side by side.",
        .example = JSON({"input" : [ "a", "b", "c" ], "repeats" : [ 2, 0, 1 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to take from"},
                      {"repeats", ARG_INDICES, "One count, or one for each position",
                       .sets_size = true, .check = check_repeats},
                      {"axis", ARG_INTEGER, "The axis to repeat along", .fallback = DEFAULT(0),
                       .check = check_axes}},
        .infer = infer_repeat,
        .run = run_repeat,
        .stream = stream_repeat,
    },
};

const Family repeating_family = {"Repeating", ops, COUNT_OF(ops)};
