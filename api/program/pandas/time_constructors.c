/* pd.Timestamp, pd.Timedelta, pd.to_datetime, pd.to_timedelta and pd.date_range. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"

#include <math.h>
#include <time.h>

/* Counts of a unit. Those with fractions give nanoseconds, rounded as pandas rounds them. */
static Value of_numbers(Python *py, Value numbers, Value unit_name, DType (*dtype_of)(TimeUnit)) {
    TimeUnit unit = TIME_NANO;
    if (is_some(unit_name) && !read_time_unit(py, unit_name, &unit))
        return NO_VALUE;
    if (!has_dtype(numbers, DTYPES_INTEGER | DTYPES_FLOAT))
        return refuse(py, "these values cannot be read as times or durations");
    Value missing = is_missing(py, numbers),
          known = NP(py, "where", missing, int_value(0), numbers);
    Value whole = OP_AS(py, DTYPE_INT64, "checked_cast", known),
          times = in_pandas_unit(py, from_ticks(py, whole, dtype_of(unit)));
    if (has_dtype(numbers, DTYPES_FLOAT) &&
        is_true(py, OP(py, "any", NP(py, "not_equal", whole, known)))) {
        int64_t tick = nanos_per_tick(unit);
        Value fraction =
            NP(py, "round", NP(py, "subtract", known, whole), int_value((int)log10((double)tick)));
        Value nanos = OP_AS(py, DTYPE_INT64, "cast", NP(py, "multiply", fraction, int_value(tick)));
        times = OP(py, "time_add", times, from_ticks(py, nanos, DTYPE_TIMEDELTA_NANO));
    }
    return with_missing(py, times, missing);
}

/* A Series gives a Series, a scalar a scalar, and anything else an Index. */
static Value like_argument(Python *py, Value argument, NamedArray result) {
    if (python_failed(py))
        return NO_VALUE;
    if (sequence_of(argument) && sequence_of(argument)->count == 0)
        return refuse(py, "the list is empty: expected one or more times or durations");
    if (is_series(argument))
        return series_new(py, frame_of(argument)->index, result);
    if (array_rank(result.values) > 1)
        return refuse(py, "TypeError: expected a scalar, or values along one axis");
    return array_rank(result.values) == 0 ? scalar_new(py, result)
                                          : index_value(py, index_new(py, &result, 1, false));
}

static NamedArray in_zone(Python *py, NamedArray times, Value zone) {
    return !is_some(zone) ? times
                          : (times.timezone ? times_converted : times_localized)(py, times, zone);
}

/* The server's clock is taken to show UTC. */
static Value now(Python *py, const Function *function, const Value *arguments) {
    struct timespec clock;
    (void)function;
    clock_gettime(CLOCK_REALTIME, &clock);
    trace_reads_clock(py->trace);
    Value ticks = int_value((int128_t)clock.tv_sec * 1000000 + clock.tv_nsec / 1000);
    return scalar_new(
        py,
        times_converted(py, (NamedArray){NONE, from_ticks(py, ticks, DTYPE_DATETIME_MICRO), "UTC"},
                        arguments[0]));
}

enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MICROSECOND, TZ, UNIT, NAMED_YEAR };

static NamedArray of_fields(Python *py, const Value *arguments) {
    int64_t parts[TZ] = {0}, ticks = 0;
    for (int i = YEAR; i < TZ; i++) {
        Value given =
            i == YEAR && is_given(arguments[NAMED_YEAR]) ? arguments[NAMED_YEAR] : arguments[i];
        if ((i <= DAY || is_given(given)) &&
            python_integer(py, given, "each part of a date", &parts[i]) &&
            (parts[i] < (i == YEAR) || parts[i] > (i == MICROSECOND ? 999999 : 9999)))
            parts[MONTH] = parts[i] = -1;
    }
    CivilTime civil = {parts[YEAR],
                       (int)parts[MONTH],
                       (int)parts[DAY],
                       (int)parts[HOUR],
                       (int)parts[MINUTE],
                       (int)parts[SECOND],
                       (int)parts[MICROSECOND] * 1000};
    if (parts[YEAR] < 1 || !civil_is_valid(&civil) ||
        !time_from_civil(&civil, 0, TIME_MICRO, &ticks))
        refuse(py, "ValueError: there is no such date or time of day");
    return (NamedArray){NONE, from_ticks(py, int_value(ticks), DTYPE_DATETIME_MICRO)};
}

static Value timestamp(Python *py, const Function *function, const Value *arguments) {
    Value given = arguments[YEAR], zone = arguments[TZ];
    if (!is_given(given) || is_given(arguments[MONTH]))
        return scalar_new(py, in_zone(py, of_fields(py, arguments), zone));
    if (given.type == &str_type && (text_is(given.text, "now") || text_is(given.text, "today")))
        return now(py, function, &zone);
    NamedArray time = given.type == &str_type ? time_of_text(py, given) : named_array_of(py, given);
    if (python_failed(py) || array_rank(time.values) > 0)
        return refuse(py, "TypeError: a Timestamp is one time: use pd.to_datetime for several");
    if (time.timezone && is_some(zone) && given.type != &str_type)
        return refuse(py, "ValueError: this time has a zone already: use tz_convert");
    if (!is_datetime(time.values))
        time = (NamedArray){NONE, of_numbers(py, time.values, arguments[UNIT], datetime_dtype),
                            is_some(zone) ? "UTC" : NULL};
    return scalar_new(py, in_zone(py, time, zone));
}

static Value to_datetime(Python *py, const Function *function, const Value *arguments) {
    enum { ARG, ERRORS, UTC, FORMAT, COUNTED_IN };
    Value given = arguments[ARG], errors = arguments[ERRORS];
    bool is_utc = is_given(arguments[UTC]) && is_true(py, arguments[UTC]),
         coerces = names_equal(py, errors, str_value("coerce"));
    NamedArray times = named_array_of(py, given);
    Value name = times.name;
    bool is_text = has_dtype(times.values, DTYPES_STRING);
    if (is_given(errors) && !coerces && !names_equal(py, errors, str_value("raise")))
        return refuse(py, "ValueError: errors is 'raise' or 'coerce'");
    if (is_some(arguments[is_text ? COUNTED_IN : FORMAT]) && !is_datetime(times.values))
        return refuse(py, "%s takes a format for strings, and a unit for numbers", function->name);
    if (given.type == &str_type && !is_some(arguments[FORMAT]))
        times = named_array_of(py, METHOD(py, pandas_module, "Timestamp", given));
    else if (is_text)
        times = times_of_strings(py, times.values, arguments[FORMAT], is_utc, coerces);
    else if (!is_datetime(times.values))
        times.values = of_numbers(py, times.values, arguments[COUNTED_IN], datetime_dtype);
    times.name = name;
    times.timezone = is_utc ? "UTC" : times.timezone;
    return like_argument(py, given, times);
}

static Value to_timedelta(Python *py, const Function *function, const Value *arguments) {
    Value given = arguments[0];
    if (given.type == &str_type && is_some(arguments[1]))
        return refuse(py, "ValueError: %s takes a unit only for numbers", function->name);
    NamedArray durations =
        given.type == &str_type ? duration_of_text(py, given) : named_array_of(py, given);
    if (!is_timedelta(durations.values))
        durations.values = of_numbers(py, durations.values, arguments[1], timedelta_dtype);
    return like_argument(py, given, durations);
}

/* Down to the seconds the parts are summed first, in floats if there are any, as pandas does. */
static Value timedelta(Python *py, const Function *function, const Value *arguments) {
    enum { VALUE, WEEKS = 2, SECONDS = 6, NANOSECONDS = 9 };
    static const int64_t factors[] = {7, 24, 60, 60, NANOS_PER_SECOND, 1000000, 1000, 1};
    bool has_part = false;
    for (int i = WEEKS; i <= NANOSECONDS; i++)
        has_part |= is_given(arguments[i]);
    if (has_part == is_given(arguments[VALUE]))
        return refuse(py, "ValueError: a Timedelta takes a value, or else parts such as days=1");
    if (!has_part) {
        Value result = to_timedelta(py, function, arguments);
        return result.type == &timedelta_type
                   ? result
                   : refuse(py, "a Timedelta is one duration: use pd.to_timedelta for several");
    }
    Value sum = int_value(0), nanos = int_value(0);
    for (int i = WEEKS; i <= NANOSECONDS; i++) {
        Value part = is_given(arguments[i]) ? python_scalar(py, arguments[i]) : int_value(0);
        if (!is_weak_real(part))
            return refuse(py, "TypeError: the parts of a Timedelta are numbers");
        sum = python_binary(py, OPERATOR_MULTIPLY, python_binary(py, OPERATOR_ADD, sum, part),
                            int_value(factors[i - WEEKS]));
        if (i >= SECONDS) {
            nanos = python_binary(py, OPERATOR_ADD, nanos,
                                  sum.type == &float_type ? int_from_real(py, sum.real) : sum);
            sum = int_value(0);
        }
    }
    if (!is_given(nanos))
        return NO_VALUE;
    return scalar_new(py, duration_of_nanos(py, nanos.integer,
                                            is_given(arguments[NANOSECONDS]) &&
                                                is_true(py, arguments[NANOSECONDS])));
}

/* Evenly spaced times by the clock, in the finer unit of the ends. */
static Value date_range(Python *py, const Function *function, const Value *arguments) {
    enum { START, END, PERIODS, FREQ, NAME };
    Value start = arguments[START], end = arguments[END], periods = arguments[PERIODS];
    int64_t nanos, count;
    if (is_some(start) + is_some(end) + is_some(periods) != 2)
        return refuse(py, "%s takes two of start, end and periods", function->name);
    NamedArray ends[] = {
        named_array_of(py, METHOD(py, pandas_module, "Timestamp", is_some(start) ? start : end)),
        named_array_of(py, METHOD(py, pandas_module, "Timestamp", is_some(end) ? end : start))};
    if (python_failed(py) ||
        !read_period(py, is_some(arguments[FREQ]) ? arguments[FREQ] : str_value("D"), &nanos))
        return NO_VALUE;
    DType dtype = common_dtype(ends, 2);
    if (!dtype || ends->timezone || nanos % nanos_per_tick(time_unit(dtype)) != 0)
        return refuse(py, "%s takes times with no zone, and a frequency that their unit can hold",
                      function->name);
    Value step = int_value(nanos / nanos_per_tick(time_unit(dtype)));
    Value first = array_cast(py, ends[0].values, dtype),
          span = OP(py, "time_subtract", ends[1].values, first);
    if (!is_some(periods))
        periods = NP(py, "maximum",
                     NP(py, "add", NP(py, "floor_divide", ticks_of(py, span), step), int_value(1)),
                     int_value(0));
    if (!python_integer(py, periods, "periods", &count))
        return NO_VALUE;
    if (count < 0 || count * step.integer > INT64_MAX)
        return refuse(py, "ValueError: the number of periods is out of range");
    Value steps = is_some(start) ? NP(py, "arange", int_value(count))
                                 : NP(py, "arange", int_value(1 - count), int_value(1));
    first = provided(py, first, is_present(py, span), "ValueError: an end of the range is NaT");
    NamedArray level = {
        is_given(arguments[NAME]) ? as_name(py, arguments[NAME]) : NONE,
        OP(py, "time_add", first,
           from_ticks(py, NP(py, "multiply", steps, step), timedelta_dtype(time_unit(dtype))))};
    return index_value(py, index_new(py, &level, 1, true));
}

static Value not_a_time(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function, (void)arguments;
    return (Value){&pandas_nat_type};
}

const Function time_functions[] = {
    {"Timestamp",
     "ts_input=..., month=..., day=..., hour=0, minute=0, second=0, microsecond=0, *, tz=None, "
     "unit=None, year=...",
     timestamp},
    {"Timestamp.now", "tz=None", now},
    {"Timestamp.today", "tz=None", now},
    {"Timedelta",
     "value=..., unit=None, *, weeks=0, days=0, hours=0, minutes=0, seconds=0, milliseconds=0, "
     "microseconds=0, nanoseconds=0",
     timedelta},
    {"to_datetime", "arg, errors='raise', *, utc=False, format=None, unit=None", to_datetime},
    {"to_timedelta", "arg, unit=None", to_timedelta},
    {"date_range", "start=None, end=None, periods=None, freq='D', *, name=None", date_range},
    {"NaT", "", not_a_time},
    {0},
};
