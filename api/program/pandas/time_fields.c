/* What Series.dt, an Index of times, a Timestamp and a Timedelta have in common. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

/* The values of `self`, which must be of these dtypes. */
static NamedArray read_self(Python *py, const Function *function, Value self, DTypeSet dtypes) {
    NamedArray times = named_array_of(py, self);
    if (!python_failed(py) && !has_dtype(times.values, dtypes))
        times.values = refuse(py, "AttributeError: %s has no %s",
                              dtype_name(array_dtype(times.values)), function->name);
    return times;
}

static Value like_self(Python *py, Value self, NamedArray result) {
    if (!frame_of(self))
        return scalar_new(py, result);
    if (self.type == &index_type && has_dtype(result.values, DTYPES_BOOL))
        return result.values;
    return frame_like(py, self, frame_of(self)->index, &result);
}

static Value field_of(Python *py, const NamedArray *times, const char *field, DType dtype) {
    return OP_AS(py, dtype, "time_field", times->values, str_value(field),
                 times->timezone ? str_value(times->timezone) : NONE);
}

/* A scalar's field is Python's int. */
static Value whole_numbers(Python *py, Value self, const NamedArray *times, Value numbers,
                           DType dtype) {
    numbers = as_array(py, numbers, frame_of(self) ? dtype : DTYPE_INT64);
    return like_self(py, self,
                     with_values(times, with_missing(py, numbers, is_missing(py, times->values))));
}

static Value field(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0], DTYPES_DATETIME);
    return whole_numbers(py, arguments[0], &times, field_of(py, &times, function->op, DTYPE_INT32),
                         DTYPE_INT32);
}

/* Whether the field that the row names is 1, or is as great as the month allows. */
static Value is_month_edge(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0], DTYPES_DATETIME);
    Value edge = function->op ? field_of(py, &times, function->op, DTYPE_FLOAT64) : float_value(1);
    return like_self(
        py, arguments[0],
        with_values(&times, OP(py, "equal", field_of(py, &times, "day", DTYPE_FLOAT64), edge)));
}

static Value formatted(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0], DTYPES_DATETIME);
    Value format = function->op ? str_value(function->op) : arguments[1];
    if (format.type != &str_type)
        return refuse(py, "TypeError: the format must be a str");
    return like_self(py, arguments[0],
                     with_values(&times, OP(py, "time_format", times.values, format,
                                            times.timezone ? str_value(times.timezone) : NONE)));
}

typedef enum Rounding { DOWN, UP, NEAREST } Rounding;

static Value rounded_ticks(Python *py, Value ticks, int64_t period, Rounding rounding) {
    Value step = int_value(period), rest = OP(py, "floormod", ticks, step),
          down = OP(py, "subtract", ticks, rest);
    Value is_odd = OP(py, "floormod", OP(py, "floordiv", ticks, step), int_value(2));
    Value goes_up = rounding == UP ? OP(py, "greater", rest, int_value(0))
                                   : OP(py, "greater", OP(py, "add", rest, is_odd),
                                        OP(py, "subtract", step, rest));
    return OP(py, "where", goes_up, OP(py, "add", down, step), down);
}

/* By the zone's clocks. As in pandas, a result that they skip or show twice is an error. */
static Value round_times(Python *py, const Function *function, const Value *arguments) {
    NamedArray times =
        read_self(py, function, arguments[0], function->op ? DTYPES_DATETIME : DTYPES_TIME);
    int64_t nanos;
    if (python_failed(py) ||
        !read_period(py, function->op ? str_value(function->op) : arguments[1], &nanos))
        return NO_VALUE;
    DType dtype = array_dtype(times.values);
    int64_t tick = nanos_per_tick(time_unit(dtype));
    if (nanos % tick != 0)
        return nanos < tick ? like_self(py, arguments[0], times)
                            : refuse(py, "the frequency is no whole number of the ticks of %s",
                                     dtype_name(dtype));
    Value wall = wall_times(py, &times);
    if (function->variant == DOWN)
        wall = OP(py, "time_floor", wall, str_value("nanosecond"), int_value(nanos));
    else
        wall = with_missing(py,
                            from_ticks(py,
                                       rounded_ticks(py, ticks_of(py, wall), nanos / tick,
                                                     (Rounding)function->variant),
                                       dtype),
                            is_missing(py, wall));
    return like_self(py, arguments[0],
                     times_localized(py, (NamedArray){times.name, wall},
                                     times.timezone ? str_value(times.timezone) : NONE));
}

enum { LOCALIZE, CONVERT };

static Value change_zone(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0], DTYPES_DATETIME);
    return like_self(py, arguments[0],
                     (function->variant == LOCALIZE ? times_localized
                                                    : times_converted)(py, times, arguments[1]));
}

/* A frame's own methods of these names change its index. */
static Value change_zone_of_index(Python *py, const Function *function, const Value *arguments) {
    const DataFrame *frame = frame_of(arguments[0]);
    Value index = change_zone(py, function, (Value[]){index_value(py, frame->index), arguments[1]});
    return is_given(index) ? frame_like(py, arguments[0], frame_of(index)->index, frame->columns)
                           : NO_VALUE;
}

static Value in_seconds(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0],
                                 function->variant ? DTYPES_DATETIME : DTYPES_TIMEDELTA);
    if (python_failed(py))
        return NO_VALUE;
    Value seconds = NP(py, "divide", ticks_of(py, times.values),
                       int_value(ticks_per_second(time_unit(array_dtype(times.values)))));
    return like_self(py, arguments[0],
                     with_values(&times, with_missing(py, seconds, is_missing(py, times.values))));
}

/* The whole days, rounded down, or the seconds that are left of them. */
static Value part_of_duration(Python *py, const Function *function, const Value *arguments) {
    NamedArray times = read_self(py, function, arguments[0], DTYPES_TIMEDELTA);
    if (python_failed(py))
        return NO_VALUE;
    Value seconds = OP(py, "floordiv", ticks_of(py, times.values),
                       int_value(ticks_per_second(time_unit(array_dtype(times.values)))));
    return whole_numbers(py, arguments[0], &times,
                         OP(py, function->op, seconds, int_value(SECONDS_PER_DAY)),
                         (DType)function->variant);
}

/* The accessor's `object` is a Value: the Series. */
static Value accessor_attribute(Python *py, Value self, const char *name) {
    if (strcmp(name, "date") == 0)
        return refuse(
            py, "dt.date gives Python's objects, which are not supported: use dt.normalize()");
    Value member = pandas_member(py, OWNER_DT, *(const Value *)self.object, name);
    return is_given(member) ? member : refuse_pandas_member(py, OWNER_DT, name);
}

static const Type accessor_type = {"DatetimeProperties", .attribute = accessor_attribute};

Value time_accessor(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!is_temporal(series_column(arguments[0])->values))
        return refuse(
            py, "AttributeError: .dt takes only times and durations: use pd.to_datetime first");
    return object_new(py, &accessor_type, arguments, sizeof(Value));
}

const Function time_methods[] = {
    {"year", "", field, "year"},
    {"quarter", "", field, "quarter"},
    {"month", "", field, "month"},
    {"day", "", field, "day"},
    {"hour", "", field, "hour"},
    {"minute", "", field, "minute"},
    {"second", "", field, "second"},
    {"microsecond", "", field, "microsecond"},
    {"dayofweek", "", field, "dayofweek"},
    {"day_of_week", "", field, "dayofweek"},
    {"weekday", "", field, "dayofweek"},
    {"dayofyear", "", field, "dayofyear"},
    {"day_of_year", "", field, "dayofyear"},
    {"days_in_month", "", field, "days_in_month"},
    {"is_month_start", "", is_month_edge},
    {"is_month_end", "", is_month_edge, "days_in_month"},
    {"day_name", "self", formatted, "%A"},
    {"month_name", "self", formatted, "%B"},
    {"strftime", "self, date_format", formatted},
    {"normalize", "self", round_times, "D", DOWN},
    {"tz_localize", "self, tz", change_zone, .variant = LOCALIZE},
    {"tz_convert", "self, tz", change_zone, .variant = CONVERT},
    {0},
};

const Function duration_methods[] = {
    {"days", "", part_of_duration, "floordiv", DTYPE_INT64},
    {"seconds", "", part_of_duration, "floormod", DTYPE_INT32},
    {"total_seconds", "self", in_seconds, .variant = false},
    {0},
};

const Function rounding_methods[] = {
    {"floor", "self, freq", round_times, .variant = DOWN},
    {"ceil", "self, freq", round_times, .variant = UP},
    {"round", "self, freq", round_times, .variant = NEAREST},
    {0},
};

const Function timestamp_methods[] = {
    {"weekday", "self", field, "dayofweek"},
    {"timestamp", "self", in_seconds, .variant = true},
    {0},
};

const Function zone_methods[] = {
    {"tz_localize", "self, tz", change_zone_of_index, .variant = LOCALIZE},
    {"tz_convert", "self, tz", change_zone_of_index, .variant = CONVERT},
    {0},
};
