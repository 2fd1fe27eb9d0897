/* A block of times goes through short loops: to seconds, to the zone's clock, and to the field.
 * Each divides only by constants. */
#include "core/drivers/time/fields.h"

#include "core/runtime/pool.h"
#include "core/time/calendar.h"

#include <assert.h>
#include <math.h>

enum { BLOCK = 1024 };

typedef struct Fields {
    const Tensor *times;
    Zone zone;
    TimeField field;
    Tensor *output;
} Fields;

static ALWAYS_INLINE void divide_all(int64_t *restrict values, const int64_t *ticks, size_t count,
                                     int64_t divisor) {
    for (size_t i = 0; i < count; i++)
        values[i] = floor_quotient(ticks[i], divisor);
}

static void to_seconds(int64_t *seconds, const int64_t *ticks, size_t count, TimeUnit unit) {
    if (unit == TIME_NANO)
        divide_all(seconds, ticks, count, 1000000000);
    else if (unit == TIME_MICRO)
        divide_all(seconds, ticks, count, 1000000);
    else if (unit == TIME_MILLI)
        divide_all(seconds, ticks, count, 1000);
    else
        divide_all(seconds, ticks, count, 1);
}

/* In the last hours that an int64 of seconds holds, the clock is left at UTC. */
static void to_wall(int64_t *seconds, size_t count, ZoneCursor *cursor) {
    for (size_t i = 0; i < count; i++) {
        int64_t wall;
        if (!__builtin_add_overflow(seconds[i], zone_offset(cursor, seconds[i]), &wall))
            seconds[i] = wall;
    }
}

static int64_t field_of_day(int64_t days, TimeField field) {
    if (field == FIELD_DAY_OF_WEEK)
        return weekday_of(days);
    if (field == FIELD_ISO_YEAR || field == FIELD_ISO_WEEK)
        return field == FIELD_ISO_YEAR ? iso_week_of(days).year : iso_week_of(days).week;
    CivilDate date = civil_from_days(days);
    return field == FIELD_YEAR          ? date.year
           : field == FIELD_QUARTER     ? (date.month + 2) / 3
           : field == FIELD_MONTH       ? date.month
           : field == FIELD_DAY         ? date.day
           : field == FIELD_DAY_OF_YEAR ? day_of_year(date)
                                        : days_in_month(date.year, date.month);
}

/* Neighbours mostly share a day, whose field is then found once. */
static void to_calendar_field(int64_t *seconds, size_t count, TimeField field) {
    int64_t day = INT64_MIN, value = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t today = floor_quotient(seconds[i], SECONDS_PER_DAY);
        if (today != day)
            value = field_of_day(day = today, field);
        seconds[i] = value;
    }
}

static ALWAYS_INLINE void to_clock_field(int64_t *seconds, size_t count, int64_t whole,
                                         unsigned part) {
    for (size_t i = 0; i < count; i++)
        seconds[i] = (unsigned)floor_remainder(seconds[i], whole) / part;
}

static void to_fraction_field(int64_t *seconds, const int64_t *ticks, size_t count, TimeUnit unit,
                              TimeField field) {
    uint64_t per_second = (uint64_t)ticks_per_second(unit), tick = (uint64_t)nanos_per_tick(unit);
    for (size_t i = 0; i < count; i++) {
        unsigned nanos =
            (unsigned)(((uint64_t)ticks[i] - (uint64_t)seconds[i] * per_second) * tick);
        seconds[i] = field == FIELD_MICROSECOND ? nanos / 1000 : nanos % 1000;
    }
}

static void store_fields(const Tensor *output, size_t at, const int64_t *restrict values,
                         const int64_t *restrict ticks, size_t count) {
    void *out = tensor_at(output, at);
    if (output->dtype == DTYPE_FLOAT64)
        for (size_t i = 0; i < count; i++)
            ((double *)out)[i] = ticks[i] == NAT ? NAN : (double)values[i];
    else if (output->dtype == DTYPE_INT64)
        for (size_t i = 0; i < count; i++)
            ((int64_t *)out)[i] = ticks[i] == NAT ? -1 : values[i];
    else
        for (size_t i = 0; i < count; i++)
            ((int32_t *)out)[i] = ticks[i] == NAT ? -1 : (int32_t)values[i];
}

static bool take_fields(void *context, size_t begin, size_t end) {
    const Fields *job = context;
    TimeUnit unit = time_unit(job->times->dtype);
    ZoneCursor cursor = {job->zone};
    for (size_t at = begin; at < end; at += BLOCK) {
        int64_t values[BLOCK];
        const int64_t *ticks = tensor_at(job->times, at);
        size_t count = min_size(BLOCK, end - at);
        to_seconds(values, ticks, count, unit);
        if (job->field <= FIELD_SECOND && (job->zone.rules || job->zone.offset))
            to_wall(values, count, &cursor);
        if (job->field < FIELD_HOUR)
            to_calendar_field(values, count, job->field);
        else if (job->field == FIELD_HOUR)
            to_clock_field(values, count, SECONDS_PER_DAY, 3600);
        else if (job->field == FIELD_MINUTE)
            to_clock_field(values, count, 3600, 60);
        else if (job->field == FIELD_SECOND)
            to_clock_field(values, count, 60, 1);
        else
            to_fraction_field(values, ticks, count, unit, job->field);
        store_fields(job->output, at, values, ticks, count);
    }
    return true;
}

bool take_time_field(Task *task, const Tensor *times, Zone zone, TimeField field, Tensor *output) {
    assert(time_unit(times->dtype) >= TIME_SECOND);
    return parallel_for(task, tensor_count(times), grain_for(2), take_fields,
                        &(Fields){times, zone, field, output});
}
