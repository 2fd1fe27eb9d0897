/* Arithmetic on times and durations, and their zones. */
#include "api/program/pandas/times.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/python/str.h"

Value in_pandas_unit(Python *py, Value values) {
    if (!is_temporal(values) || time_unit(array_dtype(values)) >= TIME_SECOND)
        return values;
    return OP_AS(py, is_datetime(values) ? DTYPE_DATETIME_SECOND : DTYPE_TIMEDELTA_SECOND, "cast",
                 values);
}

Value from_ticks(Python *py, Value ticks, DType dtype) {
    return times_of(py, as_array(py, ticks, DTYPE_INT64), dtype);
}

Value times_cast(Python *py, const NamedArray *column, DType dtype) {
    Value values = column->values;
    if (is_temporal(values) && dtype == DTYPE_INT64)
        return ticks_of(py, values);
    bool is_of_kind = dtype_in(dtype, is_datetime(values) ? DTYPES_DATETIME : DTYPES_TIMEDELTA);
    if (!is_temporal(values) || !is_of_kind || time_unit(dtype) < TIME_SECOND || column->timezone)
        return refuse(py,
                      "astype does not make %s of these values: use pd.to_datetime, "
                      "pd.to_timedelta, dt.floor or dt.tz_localize",
                      dtype_name(dtype));
    return OP_AS(py, dtype, "cast", values);
}

static const char *zone_name(Python *py, Value zone) {
    Text text;
    if (!python_text(py, zone, "a time zone", &text))
        return NULL;
    if (text_is(text, "utc"))
        return "UTC";
    OP(py, "utc_to_local", from_ticks(py, int_value(0), DTYPE_DATETIME_SECOND), text_value(text));
    return python_failed(py) ? NULL : task_copy_string(py->task, text.bytes, text.length);
}

Value wall_times(Python *py, const NamedArray *times) {
    return times->timezone ? OP(py, "utc_to_local", times->values, str_value(times->timezone))
                           : times->values;
}

NamedArray times_localized(Python *py, NamedArray times, Value zone) {
    if (!is_some(zone))
        return (NamedArray){times.name, wall_times(py, &times)};
    if (times.timezone)
        refuse(py, "TypeError: these times have a zone already: use tz_convert");
    const char *name = zone_name(py, zone);
    return (NamedArray){
        times.name, name ? OP(py, "local_to_utc", times.values, str_value(name)) : NO_VALUE, name};
}

NamedArray times_converted(Python *py, NamedArray times, Value zone) {
    if (!times.timezone)
        times.values = refuse(
            py, "TypeError: these times have no zone to convert from: use tz_localize first");
    times.timezone = is_some(zone) ? zone_name(py, zone) : NULL;
    return times;
}

/* A text, or a missing value, as what it means beside these times. */
static NamedArray read_beside(Python *py, NamedArray other, const NamedArray *times) {
    if (other.values.type == &pandas_nat_type || other.values.type == &none_type)
        return with_values(times, missing_like(py, times->values));
    if (other.values.type != &str_type)
        return other;
    if (is_timedelta(times->values))
        return duration_of_text(py, other.values);
    other = time_of_text(py, other.values);
    return times->timezone && !other.timezone
               ? times_localized(py, other, str_value(times->timezone))
               : other;
}

static bool check_alike(Python *py, const NamedArray *a, const NamedArray *b) {
    if (python_failed(py))
        return false;
    if (is_datetime(a->values) != is_datetime(b->values) ||
        is_timedelta(a->values) != is_timedelta(b->values))
        return python_fail(
            py, "TypeError: a time goes only with a time, and a duration with a duration");
    return !a->timezone == !b->timezone ||
           python_fail(py,
                       "TypeError: one time has a zone and the other has none: use tz_localize");
}

Value time_to_store(Python *py, const NamedArray *column, NamedArray other) {
    other = read_beside(py, other, column);
    if (!check_alike(py, column, &other))
        return NO_VALUE;
    Value stored = OP_AS(py, array_dtype(column->values), "cast", other.values);
    Value restored = OP_AS(py, array_dtype(other.values), "cast", stored);
    return provided(
        py, stored, OP(py, "equal", ticks_of(py, restored), ticks_of(py, other.values)),
        "a time is finer than the column's unit: convert the column with .astype first");
}

static Value compare(Python *py, Operator operation, NamedArray left, NamedArray right) {
    if (!is_temporal(left.values))
        left = read_beside(py, left, &right);
    right = read_beside(py, right, &left);
    return check_alike(py, &left, &right) ? python_binary(py, operation, left.values, right.values)
                                          : NO_VALUE;
}

static NamedArray add_or_subtract(Python *py, Operator operation, NamedArray left,
                                  NamedArray right) {
    if (!is_temporal(left.values) || !is_temporal(right.values))
        refuse(py, "TypeError: only a duration is added to a time: write pd.Timedelta(days=1)");
    if (is_datetime(left.values) && is_datetime(right.values))
        check_alike(py, &left, &right);
    return with_values(is_datetime(left.values) ? &left : &right,
                       OP(py, operation == OPERATOR_ADD ? "time_add" : "time_subtract", left.values,
                          right.values));
}

static bool is_factor(Value value) {
    return is_weak_real(value) || has_dtype(value, DTYPES_INTEGER | DTYPES_FLOAT);
}

static Value scale(Python *py, Operator operation, Value left, Value right) {
    bool are_durations = is_timedelta(left) && is_timedelta(right);
    bool is_scaled = is_timedelta(left) && is_factor(right);
    if (operation == OPERATOR_MULTIPLY ? is_scaled || (is_factor(left) && is_timedelta(right))
        : operation == OPERATOR_DIVIDE ? is_scaled || are_durations
                                       : operation == OPERATOR_MODULO && are_durations)
        return python_binary(py, operation, left, right);
    if (operation != OPERATOR_FLOOR_DIVIDE || !are_durations)
        return refuse(py, "%s is not supported for these times or durations",
                      operator_symbols[operation]);
    return with_missing(py, python_binary(py, operation, left, right),
                        OP(py, "logical_or", is_missing(py, left), is_missing(py, right)));
}

NamedArray times_binary(Python *py, Operator operation, NamedArray left, NamedArray right) {
    if (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT)
        return add_or_subtract(py, operation, left, right);
    return (NamedArray){NONE, is_comparison(operation)
                                  ? compare(py, operation, left, right)
                                  : scale(py, operation, left.values, right.values)};
}
