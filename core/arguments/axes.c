#include "core/arguments/axes.h"

#include "core/runtime/pool.h"

#include <assert.h>

/* While the rank is unknown, an axis need only suit the highest, and keeps its sign. */
static bool axis_resolve(Call *call, int argument, int64_t value, const Shape *shape, int *axis) {
    int rank = shape->rank == UNKNOWN ? MAX_RANK : shape->rank;
    if (value >= -rank && value < rank) {
        *axis = (int)(value < 0 && shape->rank != UNKNOWN ? value + rank : value);
        return true;
    }
    Label tensor = operand_label(call->op->arguments, 0);
    if (rank == 0)
        return call_fail(call, argument, ERROR_BAD_AXIS,
                         "axis %" PRId64 " is out of range: %s is a scalar, which has no axes",
                         value, tensor.text);
    if (shape->rank == UNKNOWN)
        tensor = (Label){"any tensor"};
    else
        label_append(&tensor, " of shape %s", shape_label(shape).text);
    return call_fail(call, argument, ERROR_BAD_AXIS,
                     "axis %" PRId64 " is out of range for %s: expected %d to %d", value,
                     tensor.text, -rank, rank - 1);
}

bool call_axis(Call *call, int argument, const Shape *shape, int *axis) {
    return axis_resolve(call, argument, call_integer(call, argument), shape, axis);
}

/* A list in which axes may repeat has any length, so this watches the deadline. */
static bool listed_axis(Call *call, int argument, size_t i, const Shape *shape, int *axis) {
    return ((i + 1) % PIECE_ELEMENTS != 0 || task_continues(call->task)) &&
           axis_resolve(call, argument, tensor_index(call_tensor(call, argument), i), shape, axis);
}

bool call_axes(Call *call, int argument, const Shape *shape, AxisSet *axes) {
    assert(shape->rank != UNKNOWN);
    const Tensor *given = call_tensor(call, argument);
    *axes = given ? 0 : ((AxisSet)1 << shape->rank) - 1;
    for (size_t i = 0, count = given ? tensor_count(given) : 0; i < count; i++) {
        int axis;
        if (!listed_axis(call, argument, i, shape, &axis))
            return false;
        *axes |= (AxisSet)1 << axis;
    }
    return true;
}

bool check_axes(Call *call, int argument) {
    for (size_t i = 0, count = tensor_count(call_tensor(call, argument)); i < count; i++)
        if (!listed_axis(call, argument, i, &call_tensor(call, 0)->shape, &(int){0}))
            return false;
    return true;
}

bool call_check_distinct_axes(Call *call, int argument, const Shape *shape) {
    const Tensor *given = call_tensor(call, argument);
    bool is_seen[2 * MAX_RANK] = {0};
    for (size_t i = 0, count = tensor_count(given); i < count; i++) {
        int axis;
        if (!listed_axis(call, argument, i, shape, &axis))
            return false;
        if (is_seen[MAX_RANK + axis])
            return call_fail(call, argument, ERROR_BAD_AXIS,
                             "%s names axis %d%s%s twice: list each axis once",
                             dims_label(given->data, count).text, axis,
                             shape->rank == UNKNOWN ? "" : " of shape ",
                             shape->rank == UNKNOWN ? "" : shape_label(shape).text);
        is_seen[MAX_RANK + axis] = true;
    }
    return true;
}

bool check_distinct_axes(Call *call, int argument) {
    return call_check_distinct_axes(call, argument, &call_tensor(call, 0)->shape);
}

Shape shape_reduced(const Shape *shape, AxisSet axes, bool keep_dims) {
    Shape reduced = {0};
    for (int i = 0; i < shape->rank; i++)
        if (keep_dims || !axis_in(i, axes))
            reduced.dims[reduced.rank++] = axis_in(i, axes) ? 1 : shape->dims[i];
    return reduced;
}
