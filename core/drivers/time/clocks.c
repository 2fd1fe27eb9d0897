#include "core/drivers/time/clocks.h"

#include "core/base/divisor.h"
#include "core/drivers/common/first_fault.h"
#include "core/runtime/pool.h"

#include <assert.h>

/* One thread's view of the zone, in ticks. */
typedef struct Clock {
    ZoneCursor cursor;
    Divisor per_second;
} Clock;

static Clock clock_of(const Clocks *clocks) {
    int64_t per_second = ticks_per_second(time_unit(clocks->input->dtype));
    assert(per_second > 0);
    return (Clock){{clocks->zone}, divisor_of(per_second)};
}

/* The three functions below are false if the result is out of range. */
static inline bool shift(const Clock *clock, int64_t ticks, int64_t seconds, int64_t *shifted) {
    return !__builtin_add_overflow(ticks, seconds * (int64_t)clock->per_second.value, shifted) &&
           *shifted != NAT;
}

static inline bool wall_of(Clock *clock, int64_t ticks, int64_t *wall) {
    return shift(clock, ticks, zone_offset(&clock->cursor, divide_down(ticks, clock->per_second)),
                 wall);
}

static inline bool floor_to_ticks(int64_t wall, Divisor length, int64_t origin, int64_t *start) {
    int64_t since;
    return !__builtin_sub_overflow(wall, origin, &since) &&
           !__builtin_mul_overflow(divide_down(since, length), (int64_t)length.value, start) &&
           !__builtin_add_overflow(*start, origin, start) && *start != NAT;
}

static bool fail_out_of_range(Task *task, const Clocks *clocks, size_t fault) {
    DType dtype = clocks->input->dtype;
    return task_continues(task) &&
           task_fail(task, ERROR_BAD_VALUE, clocks->location,
                     "the result for %s is out of the range of %s, %s",
                     time_label(((const int64_t *)clocks->input->data)[fault], dtype).text,
                     dtype_name(dtype), time_range_label(dtype).text);
}

static size_t from_utc(const void *context, size_t begin, size_t end) {
    const Clocks *clocks = context;
    const int64_t *times = clocks->input->data;
    int64_t *walls = clocks->output->data;
    Clock clock = clock_of(clocks);
    for (size_t i = begin; i < end; i++)
        if (times[i] == NAT)
            walls[i] = NAT;
        else if (!wall_of(&clock, times[i], &walls[i]))
            return i;
    return end;
}

bool clocks_from_utc(Task *task, const Clocks *clocks) {
    size_t fault;
    return attempt_all(task, tensor_count(clocks->input), grain_for(2), from_utc, clocks, &fault) ||
           fail_out_of_range(task, clocks, fault);
}

static size_t to_utc(const void *context, size_t begin, size_t end) {
    const Clocks *clocks = context;
    const int64_t *walls = clocks->input->data;
    int64_t *times = clocks->output->data;
    Clock clock = clock_of(clocks);
    for (size_t i = begin; i < end; i++) {
        times[i] = NAT;
        if (walls[i] == NAT)
            continue;
        int64_t seconds = divide_down(walls[i], clock.per_second);
        Instants instants = zone_instants(&clock.cursor, seconds);
        if (instants.count != 1 || !shift(&clock, walls[i], instants.first - seconds, &times[i]))
            return i;
    }
    return end;
}

bool fail_wall_time(Task *task, const char *wall, int count, const Location *location) {
    return task_fail(task, ERROR_BAD_VALUE, location,
                     "%s %s: expected a time that the zone's clocks show once. Give such times in "
                     "UTC, or with their offsets",
                     wall,
                     count ? "is ambiguous, as the clocks go back"
                           : "does not exist, as the clocks go forward");
}

bool clocks_to_utc(Task *task, const Clocks *clocks) {
    size_t fault;
    if (attempt_all(task, tensor_count(clocks->input), grain_for(4), to_utc, clocks, &fault))
        return true;
    if (!task_continues(task))
        return false;
    Clock clock = clock_of(clocks);
    int64_t wall = ((const int64_t *)clocks->input->data)[fault];
    int count = zone_instants(&clock.cursor, divide_down(wall, clock.per_second)).count;
    return count == 1 ? fail_out_of_range(task, clocks, fault)
                      : fail_wall_time(task, time_label(wall, clocks->input->dtype).text, count,
                                       clocks->location);
}

typedef struct Flooring {
    const Clocks *clocks;
    Periods periods;
} Flooring;

/* The wall times of one period of months, from `start` up to `end`. */
typedef struct Months {
    int64_t start, end;
} Months;

static int64_t first_day_of(int64_t months_since_year_0) {
    return days_from_civil((CivilDate){floor_quotient(months_since_year_0, 12),
                                       (int)floor_remainder(months_since_year_0, 12) + 1, 1});
}

static bool find_months(const Clock *clock, int64_t wall, int64_t count, Months *months) {
    int64_t per_day = SECONDS_PER_DAY * (int64_t)clock->per_second.value;
    CivilDate date =
        civil_from_days(floor_quotient(divide_down(wall, clock->per_second), SECONDS_PER_DAY));
    int64_t month = 12 * date.year + date.month - 1;
    month -= count > 1 ? floor_remainder(month, count) : 0;
    if (__builtin_mul_overflow(first_day_of(month + count), per_day, &months->end))
        months->end = INT64_MAX;
    return !__builtin_mul_overflow(first_day_of(month), per_day, &months->start);
}

/* When the period that holds `time` began, given what the clocks showed then. If they showed that
 * twice, a day or more begins at the first, and a part of a day at the one that `time` follows. If
 * they skipped it, the period begins with the jump. */
static bool instant_of_start(Clock clock, Periods periods, int64_t time, int64_t wall,
                             int64_t *start) {
    if (!clock.cursor.zone.rules)
        return shift(&clock, wall, -clock.cursor.zone.offset, start);
    int64_t per_second = (int64_t)clock.per_second.value;
    int64_t seconds = divide_down(wall, clock.per_second);
    Instants instants = zone_instants(&clock.cursor, seconds);
    if (instants.count == 0)
        return !__builtin_mul_overflow(instants.first, per_second, start);
    bool is_short = !periods.months && periods.ticks < SECONDS_PER_DAY * per_second;
    return (is_short && shift(&clock, wall, instants.last - seconds, start) && *start <= time) ||
           shift(&clock, wall, instants.first - seconds, start);
}

static size_t floor_by_calendar(const void *context, size_t begin, size_t end) {
    const Clocks *clocks = ((const Flooring *)context)->clocks;
    Periods periods = ((const Flooring *)context)->periods;
    const int64_t *times = clocks->input->data;
    int64_t *starts = clocks->output->data;
    Clock clock = clock_of(clocks);
    Divisor length = divisor_of(periods.months ? 1 : periods.ticks);
    Months months = {0};
    int64_t last_first = NAT, last_from = 0, start = 0; /* neighbours mostly share a period */
    for (size_t i = begin; i < end; i++) {
        int64_t wall, first;
        if (times[i] == NAT) {
            starts[i] = NAT;
            continue;
        }
        if (!wall_of(&clock, times[i], &wall))
            return i;
        if (periods.months && (wall < months.start || wall >= months.end) &&
            !find_months(&clock, wall, periods.months, &months))
            return i;
        first = months.start;
        if (!periods.months && !floor_to_ticks(wall, length, periods.origin, &first))
            return i;
        if ((first != last_first || clock.cursor.from != last_from) &&
            !instant_of_start(clock, periods, times[i], first, &start))
            return i;
        last_first = first;
        last_from = clock.cursor.from;
        starts[i] = start;
    }
    return end;
}

static size_t floor_in_utc(const void *context, size_t begin, size_t end) {
    const Flooring *flooring = context;
    const int64_t *times = flooring->clocks->input->data, origin = flooring->periods.origin;
    int64_t *starts = flooring->clocks->output->data;
    Divisor length = divisor_of(flooring->periods.ticks);
    for (size_t i = begin; i < end; i++)
        if (times[i] == NAT)
            starts[i] = NAT;
        else if (!floor_to_ticks(times[i], length, origin, &starts[i]))
            return i;
    return end;
}

bool clocks_floor(Task *task, const Clocks *clocks, Periods periods) {
    bool is_plain = !periods.months && !clocks->zone.rules && !clocks->zone.offset;
    size_t fault;
    return attempt_all(task, tensor_count(clocks->input), grain_for(2),
                       is_plain ? floor_in_utc : floor_by_calendar, &(Flooring){clocks, periods},
                       &fault) ||
           fail_out_of_range(task, clocks, fault);
}
