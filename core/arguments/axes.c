#include "core/arguments/axes.h"

static bool axis_resolve(Call *call, int argument, int64_t value, const Shape *shape, int *axis) {
    if (shape->rank == 0)
        return call_fail(call, argument, ERROR_BAD_AXIS,
                         "axis %" PRId64 " is out of range: %s is a scalar, which has no axes",
                         value, call_name(call, 0));
    if (value < -shape->rank || value >= shape->rank)
        return call_fail(call, argument, ERROR_BAD_AXIS,
                         "axis %" PRId64 " is out of range for %s of shape %s: expected %d to %d",
                         value, call_name(call, 0), shape_label(shape).text, -shape->rank,
                         shape->rank - 1);
    *axis = (int)(value < 0 ? value + shape->rank : value);
    return true;
}

bool call_axis(Call *call, int argument, const Shape *shape, int *axis) {
    return axis_resolve(call, argument, call_integer(call, argument), shape, axis);
}

bool call_axes(Call *call, int argument, const Shape *shape, AxisSet *axes) {
    const Tensor *given = call_tensor(call, argument);
    *axes = given ? 0 : ((AxisSet)1 << shape->rank) - 1;
    for (size_t i = 0; given && i < tensor_count(given); i++) {
        const int64_t *values = given->data;
        int axis;
        if (!axis_resolve(call, argument, values[i], shape, &axis))
            return false;
        if (axis_in(axis, *axes))
            return call_fail(call, argument, ERROR_BAD_AXIS,
                             "%s names axis %d of shape %s twice: list each axis once",
                             dims_label(values, tensor_count(given)).text, axis,
                             shape_label(shape).text);
        *axes |= (AxisSet)1 << axis;
    }
    return true;
}

bool infer_along_axis(Call *call) {
    int axis;
    call->outputs->shape = call_tensor(call, 0)->shape;
    return call_axis(call, 1, &call->outputs->shape, &axis);
}

Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep_dims) {
    Shape reduced = {0};
    for (int i = 0; i < shape->rank; i++)
        if (keep_dims || !axis_in(i, axes))
            reduced.dims[reduced.rank++] = axis_in(i, axes) ? 1 : shape->dims[i];
    return reduced;
}
