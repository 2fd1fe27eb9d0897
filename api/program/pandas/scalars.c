/* One element of a column, as pandas gives it. */
#include "api/program/pandas/frame.h"
#include "api/program/python/objects.h"

#include <math.h>

Value scalar_new(Python *py, NamedArray element) {
    Value values = array_new(py, array_read(py, element.values));
    if (is_datetime(values) || is_timedelta(values))
        return object_new(py, is_datetime(values) ? &timestamp_type : &timedelta_type,
                          &(NamedArray){NONE, values, element.timezone}, sizeof(NamedArray));
    if (!has_dtype(values, DTYPES_STRING))
        return values;
    Value text = python_scalar(py, values);
    return is_given(text) && text.text.length == 0 ? float_value(NAN) : text;
}

NamedArray named_array_of(Python *py, Value value) {
    if (python_failed(py))
        return (NamedArray){NONE};
    if (value.type == &timestamp_type || value.type == &timedelta_type)
        return *(const NamedArray *)value.object;
    const DataFrame *frame = frame_of(value);
    if (!frame)
        return (NamedArray){NONE,
                            array_new(py, array_read(py, as_array(py, value, DTYPE_UNKNOWN)))};
    if (!is_dataframe(value) && frame->count == 1)
        return *frame->columns;
    return (NamedArray){NONE, refuse(py, "expected one column of values, and found %s",
                                     is_dataframe(value) ? "a DataFrame: pick a column"
                                                         : "an Index of several levels: use "
                                                           "get_level_values")};
}

const Type timestamp_type = {"Timestamp"}, timedelta_type = {"Timedelta"};
