#include "core/ops/masking.h"

#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/move/positions.h"
#include "core/kernels/move/move.h"
#include "core/ops/elementwise.h"
#include "core/stream/map.h"
#include "core/stream/rows/masks.h"

enum { INPUT, MASK, AXIS };
enum { CONDITION, X, Y };

bool infer_boolean_mask(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape, *mask = &call_tensor(call, MASK)->shape;
    int axis;
    if (!call_axis(call, AXIS, shape, &axis))
        return false;
    bool fits = axis + mask->rank <= shape->rank;
    for (int i = 0; fits && i < mask->rank; i++)
        fits = dim_agrees(mask->dims[i], shape->dims[axis + i]);
    if (!fits)
        return call_fail(call, MASK, ERROR_BAD_SHAPE,
                         "mask has shape %s: expected one or more dimensions of shape %s, from "
                         "axis %d on",
                         shape_label(mask).text, shape_label(shape).text, axis);
    return call_splice(call, MASK, shape, axis, axis + mask->rank, &(Shape){1, {UNKNOWN}},
                       &call->outputs->shape);
}

bool run_boolean_mask(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    int axis;
    return call_axis(call, AXIS, &input->shape, &axis) &&
           gather_by_mask(call->task, input, axis, call_tensor(call, MASK), call->outputs);
}

bool infer_where(Call *call) {
    const Tensor *condition = call_tensor(call, CONDITION);
    const Tensor *x = call_tensor(call, X), *y = call_tensor(call, Y);
    if (!x && !y) {
        *call->outputs = (Tensor){DTYPE_INT64, {2, {UNKNOWN, condition->shape.rank}}};
        return true;
    }
    if (!x || !y)
        return call_fail(call, x ? Y : X, ERROR_MISSING_ARGUMENT,
                         "where has only \"%s\": give both \"x\" and \"y\" to choose between them, "
                         "or neither for the true positions",
                         x ? "x" : "y");
    if (dtype_in(condition->dtype, DTYPES_NUMBER))
        return call_fail(call, CONDITION, ERROR_BAD_DTYPE,
                         "condition has dtype %s: expected bool, as a comparison or cast gives",
                         dtype_name(condition->dtype));
    return condition->shape.rank == UNKNOWN || x->shape.rank == UNKNOWN ||
           y->shape.rank == UNKNOWN || infer_elementwise(call);
}

static bool run_where_alone(Call *call) {
    Tensor mask = tensor_share(call_tensor(call, CONDITION)), positions = {0};
    bool done = convert_tensor(call->task, &mask, DTYPE_BOOL) &&
                positions_of_mask(call->task, &mask, &positions);
    call->outputs->shape.dims[0] = positions.shape.dims[0];
    done = done && positions_to_coordinates(call->task, &positions, &mask.shape, call->outputs);
    tensor_release(&positions);
    tensor_release(&mask);
    return done;
}

static BlockKernel *chooser(const Call *call) {
    return move_kernels()->choose[__builtin_ctzl(dtype_size(call->dtype))];
}

BlockPlan where_block(const Call *call) {
    bool is_plain =
        call_tensor(call, X) && !dtype_in(call->dtype, DTYPES_HALF) && call->dtype != DTYPE_STRING;
    return (BlockPlan){is_plain ? chooser(call) : NULL, 1};
}

bool run_where(Call *call) {
    if (!call_tensor(call, X))
        return run_where_alone(call);
    if (!call_allocate(call, 0))
        return false;
    Tensor x = *call_tensor(call, X), y = *call_tensor(call, Y), output = *call->outputs;
    if (dtype_in(call->dtype, DTYPES_HALF)) /* or the driver would widen them */
        x.dtype = y.dtype = output.dtype = DTYPE_UINT16;
    return map_elements(
        call->task, &(Mapping){chooser(call), 1, {call_tensor(call, CONDITION), &x, &y}, &output});
}

bool stream_where(Call *call) {
    return call_tensor(call, X) ? stream_elementwise(call) : stream_true_coordinates(call);
}
