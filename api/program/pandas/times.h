/* Times and durations in columns and as scalars. pandas keeps them in seconds or finer. */
#pragma once

#include "api/program/numpy/times.h"
#include "api/program/pandas/frame.h"

/* times.c */

/* An array in a unit that pandas has. Any other than of times is given back. */
Value in_pandas_unit(Python *py, Value values);

/* times_of, for Python's int too. */
Value from_ticks(Python *py, Value ticks, DType dtype);

/* astype, to or from a time. */
Value times_cast(Python *py, const NamedArray *column, DType dtype);

/* columns_binary, where an operand is a time or a duration. */
NamedArray times_binary(Python *py, Operator operation, NamedArray left, NamedArray right);

/* An operand as values of the column's own dtype. */
Value time_to_store(Python *py, const NamedArray *column, NamedArray other);

/* `zone` is a str, or None. */
NamedArray times_localized(Python *py, NamedArray times, Value zone);
NamedArray times_converted(Python *py, NamedArray times, Value zone);

/* What the clocks of their zone show. */
Value wall_times(Python *py, const NamedArray *times);

/* offsets.c */

extern const Type date_offset_type;

/* Its type's `binary`. */
Value offset_binary(Python *py, Operator operation, Value left, Value right);

/* time_texts.c */

NamedArray time_of_text(Python *py, Value text);
NamedArray duration_of_text(Python *py, Value text);

/* A scalar in microseconds, or in nanoseconds if it needs them or was written with them. */
NamedArray duration_of_nanos(Python *py, int128_t nanos, bool names_nanos);

/* Reads a unit such as "min" or "days". */
bool read_time_unit(Python *py, Value name, TimeUnit *unit);

/* Reads a frequency of a fixed length, such as "15min". */
bool read_period(Python *py, Value frequency, int64_t *nanos);

/* A text such as "2015-06" names a period. This is the text of the next. */
Value end_of_period(Python *py, Value text);

/* Whether a text picks all the labels of its period, since they are finer than it is. It may peek.
 */
bool is_period_among(Python *py, Value text, const NamedArray *labels);

/* time_strings.c. `format` may be None. Without `is_utc`, strings with offsets must all have the
 * one that gives the column its zone. */
NamedArray times_of_strings(Python *py, Value strings, Value format, bool is_utc, bool coerces);

/* time_fields.c */
FunctionBody time_accessor;
