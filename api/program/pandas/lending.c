#include "api/program/pandas/lending.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/views.h"

static Value refuse_objects(Python *py, const char *what, const char *advice) {
    return refuse(py, "%s would make an array of objects, which is not supported: %s", what,
                  advice);
}

Value frame_array(Python *py, Value self) {
    const DataFrame *frame = frame_of(self);
    if (frame->count > 0 && frame->columns->timezone)
        return refuse_objects(py, "times with a zone", "use tz_convert(None) or tz_localize(None)");
    if (!is_dataframe(self))
        return array_new(py, array_read(py, named_array_of(py, self).values));
    DType dtype = common_dtype(frame->columns, frame->count);
    if (!dtype || frame->count == 0)
        return refuse_objects(py, "columns of several kinds", "select some, or give a dtype");
    Value columns = list_new(py, NULL, 0);
    for (size_t i = 0; i < frame->count; i++)
        list_append(py, columns, array_cast(py, frame->columns[i].values, dtype));
    return OP(py, "stack", columns, int_value(1));
}

static Array *owner_of(Value column) {
    Array *array = column.object;
    return array->whole ? array->whole : array;
}

Value as_slice_of(Value part, Value column) {
    if (is_given(part))
        ((Array *)part.object)->whole = owner_of(column);
    return part;
}

Value frame_lend(Python *py, Value self) {
    Value array = frame_array(py, self);
    if (!is_given(array))
        return NO_VALUE;
    const DataFrame *frame = frame_of(self);
    for (size_t i = 0; i < frame->count; i++)
        if (array_dtype(frame->columns[i].values) != array_dtype(array))
            return array;
    for (size_t i = 0; i < frame->count; i++)
        owner_of(frame->columns[i].values)->is_lent = true;
    static const AxisSet in_place[] = {1, 2};
    return view_moving(py, array, array_new(py, array_read(py, array)), in_place, true);
}

bool check_not_lent(Python *py, const NamedArray *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (owner_of(columns[i].values)->is_lent)
            return python_fail(py,
                               "this writes into a column of which an array has been taken, and "
                               "may or may not change that: take it with to_numpy(copy=True)");
    return true;
}
