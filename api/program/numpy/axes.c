#include "api/program/numpy/axes.h"

bool axis_argument(Python *py, Value value, int rank, int *axis) {
    int64_t given;
    if (value.type == &bool_type)
        return python_fail(py, "axis is a bool: expected an integer");
    if (!python_integer(py, value, "axis", &given))
        return false;
    if (given < -rank || given >= rank)
        return task_fail(py->task, ERROR_BAD_AXIS, py->at,
                         "axis %" PRId64 " is out of bounds for an array of dimension %d", given,
                         rank);
    *axis = (int)(given < 0 ? given + rank : given);
    return true;
}

/* The items of a sequence, or else the value alone. There are at most MAX_RANK. */
static bool one_or_several(Python *py, Value *value, const char *what, Sequence *items) {
    bool is_several = is_array(*value) ? array_rank(*value) > 0
                                       : sequence_of(*value) || value->type == &range_type;
    const Sequence *found = is_several ? python_items(py, *value) : &(Sequence){value, 1};
    if (!found)
        return false;
    *items = *found;
    return items->count <= MAX_RANK ||
           python_fail(py, "there are %zu %s, and an array has at most %d dimensions", items->count,
                       what, MAX_RANK);
}

bool axes_argument(Python *py, Value value, int rank, Axes *axes) {
    axes->count = axes->set = 0;
    if (!is_some(value)) {
        for (int axis = 0; axis < rank; axis++)
            axes->list[axes->count++] = axis;
        axes->set = ((AxisSet)1 << rank) - 1;
        return !py->task->failed;
    }
    Sequence items;
    if (!one_or_several(py, &value, "axes", &items))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        int axis;
        if (!axis_argument(py, items.items[i], rank, &axis))
            return false;
        if (axis_in(axis, axes->set))
            return task_fail(py->task, ERROR_BAD_AXIS, py->at, "axis %d is repeated", axis);
        axes->list[axes->count++] = axis;
        axes->set |= (AxisSet)1 << axis;
    }
    return true;
}

bool sizes_argument(Python *py, Value value, Shape *shape) {
    Sequence items;
    if (!one_or_several(py, &value, "sizes", &items))
        return false;
    shape->rank = (int)items.count;
    for (size_t i = 0; i < items.count; i++)
        if (!python_integer(py, items.items[i], "a size", &shape->dims[i]))
            return false;
    return true;
}

Value shape_value(Python *py, const Shape *shape) {
    return shape ? tuple_of_integers(py, shape->dims, (size_t)shape->rank) : NO_VALUE;
}

Label numpy_shape_label(const Shape *shape) {
    Label label = {"("};
    for (int i = 0; i < shape->rank; i++) {
        const char *comma = i > 0 ? ", " : "";
        if (shape->dims[i] == UNKNOWN)
            label_append(&label, "%s?", comma);
        else
            label_append(&label, "%s%" PRId64, comma, shape->dims[i]);
    }
    label_append(&label, shape->rank == 1 ? ",)" : ")");
    return label;
}

bool flag_argument(Python *py, Value value, bool fallback, bool *flag) {
    *flag = fallback;
    return is_given(value) ? python_truth(py, value, flag) : !py->task->failed;
}
