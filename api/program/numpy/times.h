/* NumPy's datetime64 and timedelta64. Few functions take them, so every call of one goes through
 * call_with_times, which knows those that do and refuses the others. */
#pragma once

#include "api/program/numpy/numpy.h"
#include "core/tensor/time.h"

static inline bool is_time_array(Value value) {
    return is_array(value) && dtype_in(array_dtype(value), DTYPES_TIME);
}

/* The int64 of an array of times, and back. */
static inline Value ticks_of(Python *py, Value times) {
    return OP_AS(py, DTYPE_INT64, "cast", times);
}

static inline Value times_of(Python *py, Value ticks, DType dtype) {
    return OP_AS(py, dtype, "cast", ticks);
}

/* time_arithmetic.c and time_statistics.c: the counterparts, under the names of the rows that they
 * stand in for. Each gets that row's arguments. */
extern const Function time_ufuncs[], time_statistics[];

/* times.c */

/* np.datetime64("NaT") or np.timedelta64("NaT"), which takes the unit of whatever it meets. Its
 * `integer` is the DTypeSet of its kind. */
extern const Type nat_type;

/* DTYPES_DATETIME or DTYPES_TIMEDELTA. */
static inline DTypeSet time_kind(DType dtype) {
    return dtype_in(dtype, DTYPES_DATETIME) ? DTYPES_DATETIME : DTYPES_TIMEDELTA;
}

/* By a name such as "datetime64[D]" or "<m8[s]". DTYPE_UNKNOWN if it is none. */
DType time_dtype_named(Text name);

/* What times of one kind promote to. DTYPE_UNKNOWN for any other set. */
DType promote_times(DTypeSet dtypes);

/* As dtype_argument, but a datetime64 or a timedelta64 with no unit takes that of `object`. */
bool dtype_argument_for(Python *py, Value given, Value object, DType *dtype);

/* Stores one of Python's scalars, or NaT, in an array of times. */
bool store_time(Python *py, Value scalar, DType dtype, int64_t *ticks);

/* array_cast, to or from times. */
Value cast_times(Python *py, Value array, DType dtype);

/* np.datetime64(...) or np.timedelta64(...). */
Value construct_time(Python *py, DTypeSet kind, const Arguments *arguments);

/* time_ranges.c: whether np.arange is of times, given its start, stop and step, and then its
 * result. */
bool counts_time(const Value *bounds, Value dtype);
Value time_range(Python *py, const Value *given, Value given_dtype);

/* dtype_objects.c: the kind that np.datetime64 or "m8", say, names with no unit, or 0. */
DTypeSet unitless_kind(Value value);

/* DTYPE_UNKNOWN if the value names none. */
DType dtype_of_value(Value value);
