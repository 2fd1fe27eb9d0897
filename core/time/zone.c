#include "core/time/zone.h"

#include "core/time/tzdata.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define ZONE_FOLDER "/usr/share/zoneinfo/"
#define SECONDS_PER_ERA ((int64_t)DAYS_PER_ERA * SECONDS_PER_DAY)
#define YEAR_2200 INT64_C(7258118400)

enum { MAX_ZONE_NAME = 64, MAX_PERIODS = 2048 };
enum { MAX_JUMP = 2 * SECONDS_PER_DAY }; /* between any two offsets */

typedef struct ZoneRules {
    struct ZoneRules *next;
    char name[MAX_ZONE_NAME + 1];
    size_t count;
    ZonePeriod periods[];
} ZoneRules;

/* Only files that exist are kept, so the list has a few hundred zones at the most. */
static struct {
    pthread_mutex_t lock;
    ZoneRules *first;
} loaded = {PTHREAD_MUTEX_INITIALIZER};

/* Each part starts with a capital. That leaves no way out of the folder, and none to what else is
 * in it: localtime, posixrules, and the copies under right/ that count leap seconds. */
static bool is_zone_name(Text name) {
    bool is_good = name.length > 0 && name.length <= MAX_ZONE_NAME;
    for (size_t i = 0; is_good && i < name.length; i++) {
        unsigned char c = (unsigned char)name.bytes[i];
        is_good = i == 0 || name.bytes[i - 1] == '/' ? isupper(c)
                                                     : isalnum(c) || (c && strchr("/_+-", c));
    }
    return is_good;
}

static ZoneRules *load_rules(Text name) {
    char path[sizeof ZONE_FOLDER + MAX_ZONE_NAME];
    snprintf(path, sizeof path, ZONE_FOLDER "%.*s", (int)name.length, name.bytes);
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    ZonePeriod periods[MAX_PERIODS];
    size_t count = tzdata_read(path, periods, MAX_PERIODS);
    ZoneRules *rules = count ? calloc(1, sizeof *rules + count * sizeof *periods) : NULL;
    if (!rules)
        return NULL;
    memcpy(rules->name, name.bytes, name.length);
    memcpy(rules->periods, periods, count * sizeof *periods);
    rules->count = count;
    return rules;
}

static const ZoneRules *find_rules(Text name) {
    pthread_mutex_lock(&loaded.lock);
    ZoneRules *rules = loaded.first;
    while (rules && !text_is(name, rules->name))
        rules = rules->next;
    if (!rules && (rules = load_rules(name))) {
        rules->next = loaded.first;
        loaded.first = rules;
    }
    pthread_mutex_unlock(&loaded.lock);
    return rules;
}

static bool read_fixed_offset(Text name, int *offset) {
    *offset = 0;
    if (name.length >= 3 && text_equals_in_any_case((Text){name.bytes, 3}, text_of("UTC"))) {
        name = (Text){name.bytes + 3, name.length - 3};
        if (name.length == 0)
            return true;
    }
    return time_scan_offset(&name, offset) && name.length == 0;
}

bool zone_find(Task *task, Text name, const Location *location, Zone *zone) {
    *zone = (Zone){0};
    if (read_fixed_offset(name, &zone->offset))
        return true;
    *zone = (Zone){is_zone_name(name) ? find_rules(name) : NULL};
    return zone->rules ||
           task_fail(task, ERROR_BAD_VALUE, location,
                     "there is no time zone \"%s\": expected a name from the server's tzdata, such "
                     "as \"Europe/Berlin\", or \"UTC\", or an offset such as \"+02:00\"",
                     text_label(name).text);
}

static int64_t clamped(int128_t seconds) {
    return seconds > INT64_MAX ? INT64_MAX : seconds < INT64_MIN ? INT64_MIN : (int64_t)seconds;
}

void zone_seek(ZoneCursor *cursor, int64_t seconds) {
    const ZoneRules *rules = cursor->zone.rules;
    if (!rules) {
        *cursor = (ZoneCursor){cursor->zone, INT64_MIN, INT64_MAX, cursor->zone.offset};
        return;
    }
    /* Only a yearly rule reaches so far. It repeats with the calendar, for ever. */
    const ZonePeriod *period = rules->periods, *last = period + rules->count - 1;
    int128_t skipped = 0;
    if (seconds >= last->start && last->start > YEAR_2200)
        skipped = (int128_t)((seconds - last->start) / SECONDS_PER_ERA + 1) * SECONDS_PER_ERA;
    int64_t folded = (int64_t)(seconds - skipped);
    for (size_t left = rules->count; left > 1; left -= left / 2)
        period += period[left / 2].start <= folded ? left / 2 : 0;
    *cursor = (ZoneCursor){cursor->zone, clamped(period->start + skipped),
                           period == last ? INT64_MAX : clamped(period[1].start + skipped),
                           period->offset, period->abbreviation};
}

/* Tries each period that is near enough. */
static Instants search_instants(ZoneCursor cursor, int64_t wall) {
    Instants found = {0};
    int64_t end = clamped((int128_t)wall + MAX_JUMP);
    for (int64_t at = clamped((int128_t)wall - MAX_JUMP); at < end; at = cursor.until) {
        int64_t instant = clamped((int128_t)wall - zone_offset(&cursor, at));
        if (instant >= cursor.until && found.count == 0)
            found.first = found.last = cursor.until;
        if (instant >= cursor.from && instant < cursor.until)
            found = (Instants){found.count + 1, found.count ? found.first : instant, instant};
    }
    return found;
}

Instants zone_instants(ZoneCursor *cursor, int64_t wall) {
    int offset = zone_offset(cursor, wall);
    if (wall > cursor->from + MAX_JUMP && wall < cursor->until - MAX_JUMP)
        return (Instants){1, wall - offset, wall - offset};
    return search_instants(*cursor, wall);
}

CivilTime zone_civil(ZoneCursor *cursor, int64_t ticks, TimeUnit unit) {
    int64_t seconds, wall;
    bool fits = time_convert(ticks, datetime_dtype(unit), DTYPE_DATETIME_SECOND, &seconds) &&
                !__builtin_add_overflow(seconds, zone_offset(cursor, seconds), &wall);
    if (!fits) { /* billions of years away, which are shown as UTC */
        *cursor = (ZoneCursor){cursor->zone};
        return time_to_civil(ticks, unit);
    }
    CivilTime civil = time_to_civil(wall, TIME_SECOND);
    if (unit > TIME_SECOND)
        civil.nanosecond =
            (int)(floor_remainder(ticks, ticks_per_second(unit)) * nanos_per_tick(unit));
    return civil;
}

char *zone_print(char *out, ZoneCursor *cursor, int64_t ticks, TimeUnit unit) {
    if (ticks == NAT)
        return time_print(out, ticks, unit);
    CivilTime civil = zone_civil(cursor, ticks, unit);
    out = civil_print(out, &civil, unit > TIME_SECOND ? unit : TIME_SECOND);
    return time_print_offset(out, cursor->offset);
}
