/* Times and durations, as NumPy has them. An element of a datetime64 or a timedelta64 is an int64
 * that counts ticks of its dtype's unit: for a time, since 1970-01-01T00:00 UTC in the Gregorian
 * calendar, with no leap seconds. The lowest int64 is NaT, which is to times what NaN is to floats.
 *
 * A tensor has no zone. The ops that take a `timezone` read its times as UTC:
 *
 *   bitcast(input), cast(x)                   to and from int64; `cast` also changes the unit
 *   is_nan(x)                                 finds NaT
 *   time_add(x, y), time_subtract(x, y)       of any units, which meet in the finer
 *   string_to_time(input, format, timezone, coerce)    to the call's `dtype`
 *   time_format(input, format, timezone)      as strftime, or else ISO 8601
 *   time_floor(input, unit, multiple, timezone)        year quarter month week day hour minute
 *                                             second millisecond microsecond nanosecond
 *   time_field(input, field, timezone)        year quarter month day hour minute second microsecond
 *                                             nanosecond dayofweek dayofyear days_in_month iso_year
 *                                             iso_week; NaT is -1, or NaN if `dtype` is a float
 *   utc_to_local(input, timezone), local_to_utc(input, timezone)
 *   as_string(input)
 *
 * core/time/zone.h has the zones. */
#pragma once

#include "core/tensor/dtype.h"

#define NAT INT64_MIN

/* From the coarsest to the finest, as the dtypes are. */
typedef enum TimeUnit {
    TIME_YEAR,
    TIME_MONTH,
    TIME_WEEK,
    TIME_DAY,
    TIME_HOUR,
    TIME_MINUTE,
    TIME_SECOND,
    TIME_MILLI,
    TIME_MICRO,
    TIME_NANO,
    TIME_UNIT_COUNT
} TimeUnit;

enum { SECONDS_PER_DAY = 86400, NANOS_PER_SECOND = 1000000000 };
enum { DAYS_PER_ERA = 146097, YEARS_PER_ERA = 400 }; /* after which the calendar repeats */

static inline TimeUnit time_unit(DType dtype) {
    return (TimeUnit)((dtype - DTYPE_DATETIME_YEAR) % TIME_UNIT_COUNT);
}

static inline DType datetime_dtype(TimeUnit unit) {
    return (DType)(DTYPE_DATETIME_YEAR + unit);
}

static inline DType timedelta_dtype(TimeUnit unit) {
    return (DType)(DTYPE_TIMEDELTA_YEAR + unit);
}

/* What stands in a dtype's brackets, and back. TIME_UNIT_COUNT if the text names no unit. */
const char *time_unit_name(TimeUnit unit);
TimeUnit time_unit_from_name(Text name);

/* The length of a tick. That of a year or a month is the calendar's mean. */
static inline int64_t nanos_per_tick(TimeUnit unit) {
    static const int64_t nanos[] = {
        31556952000000000, 2629746000000000, 604800000000000, 86400000000000, 3600000000000,
        60000000000,       1000000000,       1000000,         1000,           1};
    return nanos[unit];
}

/* 0 for a unit that is longer than a second. */
static inline int64_t ticks_per_second(TimeUnit unit) {
    return NANOS_PER_SECOND / nanos_per_tick(unit);
}

/* Division that rounds down, by a positive divisor, and its remainder. */
static inline int64_t floor_quotient(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_remainder(int64_t value, int64_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

typedef struct CivilDate {
    int64_t year;
    int month, day; /* from 1 */
} CivilDate;

static inline bool is_leap_year(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % YEARS_PER_ERA == 0);
}

static inline int days_in_month(int64_t year, int month) {
    return month == 2 ? 28 + is_leap_year(year) : 30 + (month + month / 8) % 2;
}

/* Days since 1970-01-01, and back. The first takes a year of at most 16 digits. */
int64_t days_from_civil(CivilDate date);
CivilDate civil_from_days(int64_t days);

/* What a calendar and a clock show. */
typedef struct CivilTime {
    int128_t year; /* that of a datetime64[Y] may pass an int64 */
    int month, day, hour, minute, second, nanosecond;
} CivilTime;

/* Whether there is such a day, and such a time of day. */
bool civil_is_valid(const CivilTime *civil);

/* For a time that is not NaT. */
CivilTime time_to_civil(int64_t ticks, TimeUnit unit);

/* The tick that holds a valid time, as shown `offset` seconds east of UTC. False if out of range.
 */
bool time_from_civil(const CivilTime *civil, int offset, TimeUnit unit, int64_t *ticks);

/* Between two datetime64 dtypes or two timedelta64 ones, rounding down. False if out of range. */
bool time_convert(int64_t ticks, DType from, DType to, int64_t *converted);

/* The unit in which two times or durations meet, which is the finer. TIME_UNIT_COUNT if a duration
 * in months or years would have to take a fixed length. */
TimeUnit time_common_unit(DType a, DType b);

/* A time as a text gives it. */
typedef struct WrittenTime {
    CivilTime civil;
    TimeUnit unit; /* the finest that is written: a bare number is a year */
    bool is_nat;   /* the text is empty or NaT, in any case */
    bool has_offset;
    int offset; /* seconds east of UTC */
} WrittenTime;

static inline bool is_nat_text(Text text) {
    return text.length == 0 || (text.length == 3 && text_equals_in_any_case(text, text_of("NaT")));
}

/* Whoever writes 20240331 or 1711848600 does not mean a year, unless years are what is wanted. */
static inline bool is_bare_number(const WrittenTime *written, TimeUnit wanted) {
    return written->unit == TIME_YEAR && wanted != TIME_YEAR && written->civil.year > 9999;
}

/* Reads ISO 8601, from "2024" to "2024-03-31T01:30:00.123456789+02:00". A space may stand for the
 * T. False unless the whole text is a valid time. */
bool time_scan_iso(Text text, WrittenTime *written);

/* Reads "Z", "+02", "+0200", "+02:00" or "+02:00:30" from the start of `rest`, and moves past. */
bool time_scan_offset(Text *rest, int *offset);

/* Reads ISO 8601 as UTC, rounding down to the unit. False if malformed or out of range. */
bool time_parse(Text text, TimeUnit unit, int64_t *ticks);

enum { MAX_TIME_LENGTH = 64 }; /* of a printed time, with its offset */

/* Write ISO 8601 down to the unit as NumPy does, or NaT, and return the end. */
char *time_print(char *out, int64_t ticks, TimeUnit unit);
char *civil_print(char *out, const CivilTime *civil, TimeUnit unit);

/* Writes "+02:00", with seconds if there are any, and returns the end. */
char *time_print_offset(char *out, int offset);

/* A time in ISO 8601, or a duration with its unit, for a message. */
Label time_label(int64_t ticks, DType dtype);

/* What a dtype holds, for a message: "from ... to ...". */
Label time_range_label(DType dtype);
