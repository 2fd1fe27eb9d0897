/* Time zones: "UTC", fixed offsets such as "+02:00", and the names of the system's tzdata. */
#pragma once

#include "core/runtime/task.h"
#include "core/tensor/time.h"

/* The rules of a named zone are loaded once and never freed, so a Zone may be copied at will. */
typedef struct Zone {
    const struct ZoneRules *rules; /* NULL for a fixed offset */
    int offset;                    /* then this: seconds east of UTC */
} Zone;

/* Fails with bad_value at `location` if there is no such zone. */
bool zone_find(Task *task, Text name, const Location *location, Zone *zone);

/* Looks up offsets, and remembers for how long the last one holds. Start with `{zone}`. It is for
 * one thread. */
typedef struct ZoneCursor {
    Zone zone;
    int64_t from, until; /* in seconds since 1970 */
    int offset;
    const char *abbreviation; /* such as "CEST"; NULL for a fixed offset */
} ZoneCursor;

void zone_seek(ZoneCursor *cursor, int64_t seconds);

/* The seconds east of UTC that the zone's clocks are at an instant. */
static inline int zone_offset(ZoneCursor *cursor, int64_t seconds) {
    if (UNLIKELY(seconds < cursor->from || seconds >= cursor->until))
        zone_seek(cursor, seconds);
    return cursor->offset;
}

/* When the clocks show a wall time: once, twice as they go back, or never as they go forward. In
 * the last case both instants are that of the jump. */
typedef struct Instants {
    int count;
    int64_t first, last;
} Instants;

/* `wall` counts seconds as if the clocks showed UTC. */
Instants zone_instants(ZoneCursor *cursor, int64_t wall);

/* What the clocks show at a UTC time that is not NaT. The cursor then has its offset. */
CivilTime zone_civil(ZoneCursor *cursor, int64_t ticks, TimeUnit unit);

/* Writes a UTC time as the zone's clocks show it, "2024-03-31T03:30:00+02:00", down to the unit
 * and to the second at least, or NaT. It needs MAX_TIME_LENGTH bytes, and returns the end. */
char *zone_print(char *out, ZoneCursor *cursor, int64_t ticks, TimeUnit unit);
