/* Weeks, and the English names of days and months. */
#pragma once

#include "core/tensor/time.h"

/* Monday is 0. */
static inline int weekday_of(int64_t days) {
    return (int)floor_remainder(days + 3, 7);
}

/* January 1 is 1. */
static inline int day_of_year(CivilDate date) {
    int leap_day = date.month > 2 && is_leap_year(date.year);
    return (367 * date.month - 362) / 12 - 2 * (date.month > 2) + leap_day + date.day;
}

/* An ISO 8601 week runs from Monday, and belongs to the year of its Thursday. */
typedef struct IsoWeek {
    int64_t year;
    int week; /* from 1 */
} IsoWeek;

static inline IsoWeek iso_week_of(int64_t days) {
    CivilDate thursday = civil_from_days(days - weekday_of(days) + 3);
    return (IsoWeek){thursday.year, (day_of_year(thursday) + 6) / 7};
}

enum { SHORT_NAME = 3 }; /* letters, as in "Mon" and "Jan" */

extern const char *const weekday_names[7], *const month_names[12];
