/* The calendar, and conversion between units. */
#include "core/tensor/time.h"

#include <assert.h>

static_assert(DTYPE_TIMEDELTA_YEAR - DTYPE_DATETIME_YEAR == TIME_UNIT_COUNT, "a dtype a unit");

/* Years are counted from March here, so that a leap day is its year's last. Every five months from
 * then have 153 days. */
enum { MARCH_OF_YEAR_0 = -719468, EPOCH_YEAR = 1970, WEEKS_PER_ERA = DAYS_PER_ERA / 7 };

static const char *const unit_names[] = {"Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"};

const char *time_unit_name(TimeUnit unit) {
    return unit_names[unit];
}

TimeUnit time_unit_from_name(Text name) {
    TimeUnit unit = TIME_YEAR;
    while (unit < TIME_UNIT_COUNT && !text_is(name, unit_names[unit]))
        unit++;
    return unit;
}

int64_t days_from_civil(CivilDate date) {
    int64_t year = date.year - (date.month < 3);
    int months = (date.month + 9) % 12;
    int64_t leap_days =
        floor_quotient(year, 4) - floor_quotient(year, 100) + floor_quotient(year, YEARS_PER_ERA);
    return MARCH_OF_YEAR_0 + 365 * year + leap_days + (153 * months + 2) / 5 + date.day - 1;
}

CivilDate civil_from_days(int64_t days) {
    /* In quarters of a day, the mean century and the mean year within one are whole. */
    unsigned quarters = 4 * (unsigned)(floor_remainder(days, DAYS_PER_ERA) - MARCH_OF_YEAR_0) + 3;
    unsigned century = quarters / DAYS_PER_ERA, in_century = quarters % DAYS_PER_ERA | 3;
    unsigned year = 100 * century + in_century / 1461, in_year = in_century % 1461 / 4;
    unsigned months = (5 * in_year + 2) / 153;
    return (CivilDate){floor_quotient(days, DAYS_PER_ERA) * YEARS_PER_ERA + year + (months >= 10),
                       (int)(months + 2) % 12 + 1, (int)(in_year - (153 * months + 2) / 5 + 1)};
}

bool civil_is_valid(const CivilTime *civil) {
    return civil->month >= 1 && civil->month <= 12 && civil->day >= 1 &&
           (civil->day <= 28 ||
            civil->day <= days_in_month((int)(civil->year % YEARS_PER_ERA), civil->month)) &&
           civil->hour < 24 && civil->minute < 60 && civil->second < 60;
}

static CivilTime midnight_of(int64_t days, int64_t later_years) {
    CivilDate date = civil_from_days(days);
    return (CivilTime){(int128_t)date.year + later_years, date.month, date.day};
}

CivilTime time_to_civil(int64_t ticks, TimeUnit unit) {
    if (unit == TIME_YEAR)
        return (CivilTime){(int128_t)EPOCH_YEAR + ticks, 1, 1};
    if (unit == TIME_MONTH)
        return (CivilTime){EPOCH_YEAR + floor_quotient(ticks, 12),
                           (int)floor_remainder(ticks, 12) + 1, 1};
    if (unit == TIME_WEEK)
        return midnight_of(7 * (ticks % WEEKS_PER_ERA), ticks / WEEKS_PER_ERA * YEARS_PER_ERA);
    int64_t per_day = nanos_per_tick(TIME_DAY) / nanos_per_tick(unit);
    CivilTime civil = midnight_of(floor_quotient(ticks, per_day), 0);
    int64_t nanos = floor_remainder(ticks, per_day) * nanos_per_tick(unit);
    int seconds = (int)(nanos / NANOS_PER_SECOND);
    civil.hour = seconds / 3600;
    civil.minute = seconds / 60 % 60;
    civil.second = seconds % 60;
    civil.nanosecond = (int)(nanos % NANOS_PER_SECOND);
    return civil;
}

static int128_t wide_quotient(int128_t value, int64_t divisor) {
    if (value == (int64_t)value)
        return floor_quotient((int64_t)value, divisor);
    return value / divisor - (value % divisor < 0);
}

static bool narrow(int128_t value, int64_t *ticks) {
    *ticks = (int64_t)value;
    return value == *ticks && value != NAT;
}

bool time_from_civil(const CivilTime *civil, int offset, TimeUnit unit, int64_t *ticks) {
    int64_t year = (int64_t)civil->year, eras = 0;
    if (civil->year != (int32_t)civil->year) {
        eras = (int64_t)(civil->year / YEARS_PER_ERA);
        year = (int64_t)(civil->year % YEARS_PER_ERA);
    }
    int64_t seconds =
        days_from_civil((CivilDate){year, civil->month, civil->day}) * SECONDS_PER_DAY +
        (civil->hour * 3600 + civil->minute * 60 + civil->second - offset);
    if (unit <= TIME_MONTH) {
        CivilDate utc = civil_from_days(floor_quotient(seconds, SECONDS_PER_DAY));
        int128_t years = (int128_t)eras * YEARS_PER_ERA + utc.year - EPOCH_YEAR;
        return narrow(unit == TIME_YEAR ? years : 12 * years + utc.month - 1, ticks);
    }
    int128_t whole = (int128_t)eras * DAYS_PER_ERA * SECONDS_PER_DAY + seconds;
    if (unit < TIME_SECOND)
        return narrow(wide_quotient(whole, nanos_per_tick(unit) / NANOS_PER_SECOND), ticks);
    return narrow(whole * ticks_per_second(unit) + civil->nanosecond / nanos_per_tick(unit), ticks);
}

bool time_convert(int64_t ticks, DType from, DType to, int64_t *converted) {
    assert(dtype_in(from, DTYPES_DATETIME) == dtype_in(to, DTYPES_DATETIME));
    TimeUnit before = time_unit(from), after = time_unit(to);
    *converted = ticks;
    if (ticks == NAT || from == to)
        return true;
    if (dtype_in(from, DTYPES_DATETIME) && (before <= TIME_MONTH || after <= TIME_MONTH)) {
        CivilTime civil = time_to_civil(ticks, before);
        return time_from_civil(&civil, 0, after, converted);
    }
    return narrow(wide_quotient((int128_t)ticks * nanos_per_tick(before), nanos_per_tick(after)),
                  converted);
}

TimeUnit time_common_unit(DType a, DType b) {
    TimeUnit unit = time_unit(a) > time_unit(b) ? time_unit(a) : time_unit(b);
    DTypeSet uneven = DTYPE_RANGE(DTYPE_TIMEDELTA_YEAR, DTYPE_TIMEDELTA_MONTH);
    return unit > TIME_MONTH && (DTYPE_BIT(a) | DTYPE_BIT(b)) & uneven ? TIME_UNIT_COUNT : unit;
}
