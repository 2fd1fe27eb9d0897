#include "core/time/tzdata.h"

#include <cctz/time_zone.h>
#include <cstdio>
#include <new>

namespace {

using Instant = cctz::time_point<cctz::seconds>;

ZonePeriod period_at(const cctz::time_zone &zone, Instant instant) {
    const auto found = zone.lookup(instant);
    ZonePeriod period = {instant.time_since_epoch().count(), found.offset, ""};
    std::snprintf(period.abbreviation, sizeof period.abbreviation, "%s", found.abbr);
    return period;
}

size_t list_periods(const cctz::time_zone &zone, ZonePeriod *periods, size_t most) {
    Instant instant{cctz::seconds{-(int64_t{1} << 40)}}; // before any zone's history
    periods[0] = period_at(zone, instant);
    periods[0].start = INT64_MIN;
    size_t count = 1;
    for (cctz::time_zone::civil_transition next;
         count < most && zone.next_transition(instant, &next);) {
        const auto found = zone.lookup(next.to);
        const bool keeps_offset = found.kind == cctz::time_zone::civil_lookup::UNIQUE;
        instant = keeps_offset ? found.pre : found.trans;
        periods[count++] = period_at(zone, instant);
    }
    return count;
}

} // namespace

size_t tzdata_read(const char *path, ZonePeriod *periods, size_t most) {
    try {
        cctz::time_zone zone;
        return cctz::load_time_zone(path, &zone) ? list_periods(zone, periods, most) : 0;
    } catch (const std::bad_alloc &) {
        return 0;
    }
}
