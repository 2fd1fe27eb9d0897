/* The time that follows "since" in a CF unit, as people write it: "1900-1-1 0:0:0.0 -6:00". */
#pragma once

#include "core/tensor/time.h"

typedef enum Calendar {
    CALENDAR_STANDARD, /* Julian until October 1582, and with no year 0 */
    CALENDAR_PROLEPTIC_GREGORIAN,
} Calendar;

typedef struct ReferenceTime {
    int128_t nanos;    /* since 1970, in UTC */
    bool has_odd_zone; /* that pandas heeds, and cftime overlooks */
} ReferenceTime;

/* False unless the whole text is a time of that calendar. */
bool reference_time_scan(Text text, Calendar calendar, ReferenceTime *reference);
