#include "server/sources/cf/times.h"

#include "core/drivers/common/convert.h"

#include <math.h>

/* Each has its own name, and then those that only cftime knows. */
static const struct {
    TimeUnit unit;
    const char *names[8];
} units[] = {
    {TIME_DAY, {"days", "d"}},
    {TIME_HOUR, {"hours", "hr", "hrs", "h"}},
    {TIME_MINUTE, {"minutes", "min", "mins"}},
    {TIME_SECOND, {"seconds", "sec", "secs", "s"}},
    {TIME_MILLI, {"milliseconds", "millisec", "millisecs", "msec", "msecs", "ms"}},
    {TIME_MICRO, {"microseconds", "microsec", "microsecs"}},
    {TIME_NANO, {"nanoseconds"}},
};

static const char *text_attribute(const json_t *attributes, const char *name) {
    const char *text = json_string_value(json_object_get(attributes, name));
    return text ? text : "";
}

static bool is_word(Text text, const char *word) {
    return text_equals_in_any_case(text, text_of(word));
}

static bool read_unit(Text name, TimeCoding *coding) {
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Text singular = {units[i].names[0], strlen(units[i].names[0]) - 1};
        for (const char *const *other = units[i].names; *other; other++) {
            if (is_word(name, *other) || text_equals_in_any_case(name, singular)) {
                coding->unit = units[i].unit;
                coding->rounds_to_micros = other != units[i].names;
                return true;
            }
        }
    }
    return false;
}

static TimeUnit duration_unit(const json_t *attributes) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(text_attribute(attributes, "units"), units[i].names[0]) == 0)
            return units[i].unit;
    return TIME_UNIT_COUNT;
}

bool has_duration_units(const json_t *attributes) {
    return duration_unit(attributes) != TIME_UNIT_COUNT;
}

static bool is_time(int128_t ticks) {
    return ticks > NAT && ticks <= INT64_MAX;
}

static TimeCoding read_datetime(const char *text, const char *calendar) {
    const char *since = strstr(text, " since ");
    Text name = text_of(*calendar ? calendar : "standard");
    bool is_standard = is_word(name, "standard") || is_word(name, "gregorian");
    TimeCoding coding = {DTYPE_DATETIME_NANO};
    if (!since || !(is_standard || is_word(name, "proleptic_gregorian")) ||
        !read_unit(text_trimmed((Text){text, (size_t)(since - text)}), &coding) ||
        !reference_time_scan(text_of(since + strlen(" since ")),
                             is_standard ? CALENDAR_STANDARD : CALENDAR_PROLEPTIC_GREGORIAN,
                             &coding.reference))
        return (TimeCoding){0};
    coding.rounds_to_micros |= !is_time(coding.reference.nanos);
    return coding;
}

/* Only an array that was written from a timedelta64 becomes one. It has seconds or a finer unit. */
TimeCoding time_coding_read(const json_t *attributes) {
    TimeUnit unit = duration_unit(attributes);
    if (unit == TIME_UNIT_COUNT)
        return read_datetime(text_attribute(attributes, "units"),
                             text_attribute(attributes, "calendar"));
    DType written = dtype_from_name(text_of(text_attribute(attributes, "dtype")));
    if (!dtype_in(written, DTYPES_TIMEDELTA))
        return (TimeCoding){0};
    TimeUnit finest = time_unit(written) > unit ? time_unit(written) : unit;
    return (TimeCoding){timedelta_dtype(finest > TIME_SECOND ? finest : TIME_SECOND), unit};
}

/* As cftime: a microsecond away from a whole second may be only the float's error. */
static long double round_to_micros(double number, TimeUnit unit) {
    long double exact = number * ((long double)nanos_per_tick(unit) / 1000), micros = rintl(exact);
    long double fraction = micros - 1e6L * floorl(micros / 1e6L);
    if (unit > TIME_SECOND)
        return micros;
    return fraction == 1 ? floorl(exact) : fraction == 999999 ? ceill(exact) : micros;
}

static bool float_to_datetime(const TimeCoding *coding, double number, int128_t *ticks) {
    double nanos = number * (double)nanos_per_tick(coding->unit);
    if (!(fabs(nanos) < 1e22)) /* some 300,000 years */
        return false;
    bool is_rounded = coding->rounds_to_micros || fabs(nanos) >= 0x1p63;
    *ticks = coding->reference.nanos +
             (is_rounded ? 1000 * (int128_t)round_to_micros(number, coding->unit) : (int64_t)nanos);
    return true;
}

/* xarray goes to ever finer units until no fraction is left, even past the one it has declared. */
static bool float_to_timedelta(const TimeCoding *coding, double number, int128_t *ticks) {
    TimeUnit unit = coding->unit;
    if (unit < TIME_SECOND) {
        number *= (double)nanos_per_tick(unit) / NANOS_PER_SECOND;
        unit = TIME_SECOND;
    }
    for (; unit < TIME_NANO && number != floor(number); unit++)
        number *= 1000;
    if (!(fabs(number) < 0x1p63))
        return false;
    int128_t nanos = (int128_t)(int64_t)number * nanos_per_tick(unit);
    *ticks = nanos / nanos_per_tick(time_unit(coding->dtype));
    return nanos % nanos_per_tick(time_unit(coding->dtype)) == 0;
}

static bool decode_float(const TimeCoding *coding, double number, int64_t *time) {
    int128_t ticks = NAT;
    bool is_held = isnan(number) || ((coding->dtype == DTYPE_DATETIME_NANO
                                          ? float_to_datetime(coding, number, &ticks)
                                          : float_to_timedelta(coding, number, &ticks)) &&
                                     is_time(ticks));
    *time = (int64_t)ticks;
    return is_held;
}

bool decode_times(const TimeCoding *coding, int64_t *times, const void *numbers, DType dtype,
                  size_t count) {
    bool is_float = dtype_in(dtype, DTYPES_FLOAT), are_held = true;
    int64_t factor = nanos_per_tick(coding->unit) / nanos_per_tick(time_unit(coding->dtype));
    convert_elements(times, is_float ? DTYPE_FLOAT64 : DTYPE_INT64, numbers, dtype, count);
    for (int64_t *time = times; time < times + count; time++) {
        if (is_float) {
            double number;
            memcpy(&number, time, sizeof number);
            are_held &= decode_float(coding, number, time);
        } else if (*time != NAT || dtype == DTYPE_UINT64) {
            int128_t number = dtype == DTYPE_UINT64 ? (int128_t)(uint64_t)*time : *time;
            int128_t ticks = coding->reference.nanos + number * factor;
            are_held &= is_time(ticks);
            *time = (int64_t)ticks;
        }
    }
    return are_held;
}

bool time_coding_try(TimeCoding *coding, const void *number, DType dtype) {
    int64_t time;
    if (!decode_times(coding, &time, number, dtype, 1))
        return false;
    coding->rounds_to_micros |= time != NAT && !is_time(time - coding->reference.nanos);
    return !coding->rounds_to_micros || !coding->reference.has_odd_zone;
}
