/* np.arange of times or durations. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/times.h"

enum { START, STOP, STEP };

/* A string is a time, in the unit that it is written in. An int stays as it is. */
static Value read_bound(Python *py, Value bound) {
    if (bound.type == &str_type)
        bound = construct_time(py, DTYPES_DATETIME, &(Arguments){&bound, 1});
    if (!is_given(bound) || bound.type == &int_type ||
        (is_time_array(bound) && array_rank(bound) == 0))
        return bound;
    return refuse(py, "arange of times takes single times, durations, ISO 8601 strings and ints");
}

static bool is_datetime(Value bound) {
    return is_array(bound) && dtype_in(array_dtype(bound), DTYPES_DATETIME);
}

/* The start's kind, in the finest unit. */
static DType natural_dtype(const Value *bounds) {
    DType finest = DTYPE_UNKNOWN;
    for (int i = START; i <= STEP; i++)
        if (is_array(bounds[i]) &&
            (!finest || time_unit(array_dtype(bounds[i])) > time_unit(finest)))
            finest = array_dtype(bounds[i]);
    if (!finest)
        return DTYPE_UNKNOWN;
    return (is_datetime(bounds[START]) ? datetime_dtype : timedelta_dtype)(time_unit(finest));
}

/* As a count of the dtype's unit, which must be no coarser than the bound's own. */
static bool read_ticks(Python *py, Value bound, DType dtype, int64_t *ticks) {
    if (bound.type == &int_type)
        return python_integer(py, bound, "a bound of arange", ticks);
    DType own = array_dtype(bound);
    TimeUnit unit = time_unit(dtype);
    if (time_common_unit(own, datetime_dtype(unit)) != unit)
        return python_fail(py,
                           "arange cannot count a %s in the unit of %s: convert it with .astype",
                           dtype_name(own), dtype_name(dtype));
    bound = as_array(py, bound, (DType)(dtype_set_first(time_kind(own)) + (int)unit));
    return python_integer(py, ticks_of(py, bound), "a bound of arange", ticks) &&
           (*ticks != NAT || python_fail(py, "arange does not take NaT"));
}

bool counts_time(const Value *bounds, Value dtype) {
    return is_time_array(bounds[START]) || is_time_array(bounds[STOP]) ||
           is_time_array(bounds[STEP]) || unitless_kind(dtype) ||
           dtype_in(dtype_of_value(dtype), DTYPES_TIME);
}

Value time_range(Python *py, const Value *given, Value given_dtype) {
    Value bounds[] = {read_bound(py, given[START]), read_bound(py, given[STOP]),
                      read_bound(py, given[STEP])};
    if (python_failed(py))
        return NO_VALUE;
    if (!is_some(given_dtype) && (given[START].type == &str_type || given[STOP].type == &str_type))
        return refuse(py, "arange of strings needs a dtype, such as \"datetime64[D]\"");
    DType dtype = natural_dtype(bounds);
    bool is_natural = !is_some(given_dtype) || dtype_in(dtype, unitless_kind(given_dtype));
    if (!is_natural && !dtype_argument(py, given_dtype, &dtype))
        return NO_VALUE;
    bool gives_times = dtype_in(dtype, DTYPES_DATETIME);
    if (!dtype_in(dtype, DTYPES_TIME) || is_datetime(bounds[START]) != gives_times ||
        is_datetime(bounds[STEP]) || (is_datetime(bounds[STOP]) && !gives_times))
        return refuse(py,
                      "arange takes a start and a stop of its dtype, and a duration as the step");
    if (is_natural && gives_times && bounds[STOP].type == &int_type &&
        time_unit(array_dtype(bounds[START])) != time_unit(dtype))
        return refuse(py, "the stop of arange has no unit, and the others differ: give a time");
    int64_t ticks[STEP + 1];
    for (int i = START; i <= STEP; i++)
        if (!read_ticks(py, bounds[i], dtype, &ticks[i]))
            return NO_VALUE;
    if (ticks[STEP] == 0)
        return refuse(py, "the step of arange is 0");
    /* After a time, a stop that is none says how far to go. */
    int128_t stop =
        (int128_t)ticks[STOP] + (gives_times && !is_datetime(bounds[STOP]) ? ticks[START] : 0);
    if (ticks[STEP] > 0 ? stop < ticks[START] : stop > ticks[START])
        stop = ticks[START];
    return times_of(py,
                    OP_AS(py, DTYPE_INT64, "range", int_value(ticks[START]), int_value(stop),
                          int_value(ticks[STEP])),
                    dtype);
}
