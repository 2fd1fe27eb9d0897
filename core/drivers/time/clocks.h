/* Moving times by what a zone's clocks show. */
#pragma once

#include "core/tensor/tensor.h"
#include "core/time/zone.h"

typedef struct Clocks {
    const Tensor *input; /* in seconds or finer */
    Zone zone;
    Tensor *output;           /* allocated, and of the input's dtype */
    const Location *location; /* to blame for a time that has no result */
} Clocks;

bool clocks_from_utc(Task *task, const Clocks *clocks);

/* Fails if the clocks skip a time, or show it twice. */
bool clocks_to_utc(Task *task, const Clocks *clocks);

/* Equal periods of the clock or of the calendar: of so many ticks, one of which starts at `origin`,
 * or else of so many months from the year 0. */
typedef struct Periods {
    int64_t ticks, origin;
    int64_t months;
} Periods;

/* Gives the start of each time's period. */
bool clocks_floor(Task *task, const Clocks *clocks, Periods periods);

/* Fails with bad_value at `location`: the clocks show `wall` `count` times, which is not once. */
bool fail_wall_time(Task *task, const char *wall, int count, const Location *location);
