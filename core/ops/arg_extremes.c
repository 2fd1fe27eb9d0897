/* Ops that find the position of the largest or the least element along an axis. */
#include "core/arguments/axes.h"
#include "core/drivers/reduce/extremes.h"
#include "core/ops/catalogue.h"
#include "core/ops/reductions.h"
#include "core/stream/folds/select.h"

enum { INPUT, AXIS, SKIP_NAN };
enum { LEAST, GREATEST };

static bool infer_position(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    int axis;
    if (!call_axis(call, AXIS, shape, &axis))
        return false;
    if (shape->dims[axis] == 0)
        return call_fail(call, INPUT, ERROR_BAD_SHAPE,
                         "input has shape %s, which is empty along axis %d: %s needs at least one "
                         "element there",
                         shape_label(shape).text, axis, call->op->name);
    call->outputs->shape = shape_reduced(shape, (AxisSet)1 << axis, false);
    return true;
}

static bool run_position(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    int axis;
    return call_axis(call, AXIS, &input->shape, &axis) && call_allocate(call, 0) &&
           find_extremes(call->task, input, axis, call->op->variant == GREATEST,
                         call_flag(call, SKIP_NAN), call->outputs);
}

static bool stream_position(Call *call) {
    bool is_greatest = call->op->variant == GREATEST;
    Sort sort = {call_tensor(call, INPUT), .descending = is_greatest,
                 .nan_first = !call_flag(call, SKIP_NAN)};
    return call_axis(call, AXIS, &sort.input->shape, &sort.axis) &&
           stream_first_ranks(call, sort, 1);
}

#define POSITION(op_name, extreme)                                                                 \
    .name = (op_name), .variant = (extreme), .dtypes = DTYPES_ORDERED,                             \
    .outputs = {{.dtype = DTYPE_INT64}}, .infer = infer_position, .run = run_position,             \
    .stream = stream_position,                                                                     \
    .arguments = {                                                                                 \
        {"input", ARG_VALUE, .summary = "The tensor to search"},                                   \
        {"axis", ARG_INTEGER, "The axis to search along", .fallback = DEFAULT(0),                  \
         .check = check_axes},                                                                     \
        SKIP_NAN_ARGUMENT,                                                                         \
    }

static const Op ops[] = {
    {
        POSITION("argmax", GREATEST),
        .summary = "The index of the first largest element, or of the first NaN if there is one.",
        .example = JSON({"input" : [ [ 1, 9, 9 ], [ 7, 2, 3 ] ], "axis" : 1}),
    },
    {
        POSITION("argmin", LEAST),
        .summary = "The index of the first smallest element, or of the first NaN if there is one.",
        .example = JSON({"input" : [ 3, null, 1 ], "skip_nan" : true}),
    },
};

const Family arg_extremes_family = {"Positions of extremes", ops, COUNT_OF(ops)};
