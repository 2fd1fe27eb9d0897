/* One time to and from ISO 8601. */
#include "core/tensor/time.h"

enum { MAX_YEAR_DIGITS = 19, MAX_FRACTION_DIGITS = 18 };

static bool take(Text *rest, char wanted) {
    if (rest->length == 0 || *rest->bytes != wanted)
        return false;
    *rest = (Text){rest->bytes + 1, rest->length - 1};
    return true;
}

/* Takes up to `most` digits, and says how many. */
static int take_digits(Text *rest, int most, uint64_t *value) {
    size_t count = 0, end = min_size((size_t)most, rest->length);
    for (*value = 0; count < end && (unsigned char)(rest->bytes[count] - '0') < 10; count++)
        *value = *value * 10 + (uint64_t)(rest->bytes[count] - '0');
    if (count > 0)
        *rest = (Text){rest->bytes + count, rest->length - count};
    return (int)count;
}

static bool take_pair(Text *rest, int *field) {
    uint64_t value;
    bool is_pair = take_digits(rest, 2, &value) == 2;
    *field = (int)value;
    return is_pair;
}

static bool take_year(Text *rest, CivilTime *civil) {
    bool is_negative = take(rest, '-'), is_signed = is_negative || take(rest, '+');
    uint64_t year;
    int count = take_digits(rest, MAX_YEAR_DIGITS, &year);
    civil->year = is_negative ? -(int128_t)year : year;
    return count >= 4 - is_signed;
}

static bool take_fraction(Text *rest, WrittenTime *written) {
    uint64_t nanos, dropped;
    int count = take_digits(rest, 9, &nanos);
    take_digits(rest, MAX_FRACTION_DIGITS - 9, &dropped);
    for (int i = count; i < 9; i++)
        nanos *= 10;
    written->civil.nanosecond = (int)nanos;
    written->unit = (TimeUnit)(TIME_SECOND + (count + 2) / 3);
    return count > 0;
}

bool time_scan_offset(Text *rest, int *offset) {
    *offset = 0;
    if (take(rest, 'Z'))
        return true;
    bool is_west = take(rest, '-');
    int hours, minutes = 0, seconds = 0;
    if (!(is_west || take(rest, '+')) || !take_pair(rest, &hours))
        return false;
    if (take(rest, ':')) {
        if (!take_pair(rest, &minutes) || (take(rest, ':') && !take_pair(rest, &seconds)))
            return false;
    } else if (rest->length > 0 && (unsigned char)(*rest->bytes - '0') < 10 &&
               !take_pair(rest, &minutes)) {
        return false;
    }
    *offset = (hours * 3600 + minutes * 60 + seconds) * (is_west ? -1 : 1);
    return hours < 24 && minutes < 60 && seconds < 60;
}

static bool take_clock(Text *rest, WrittenTime *written) {
    written->unit = TIME_HOUR;
    if (!take_pair(rest, &written->civil.hour))
        return false;
    if (!take(rest, ':'))
        return true;
    written->unit = TIME_MINUTE;
    if (!take_pair(rest, &written->civil.minute))
        return false;
    if (!take(rest, ':'))
        return true;
    written->unit = TIME_SECOND;
    return take_pair(rest, &written->civil.second) &&
           (!take(rest, '.') || take_fraction(rest, written));
}

static bool take_time(Text *rest, WrittenTime *written) {
    if (!take_year(rest, &written->civil))
        return false;
    if (!take(rest, '-'))
        return true;
    written->unit = TIME_MONTH;
    if (!take_pair(rest, &written->civil.month))
        return false;
    if (!take(rest, '-'))
        return true;
    written->unit = TIME_DAY;
    if (!take_pair(rest, &written->civil.day))
        return false;
    if (!take(rest, 'T') && !take(rest, ' '))
        return true;
    if (!take_clock(rest, written))
        return false;
    written->has_offset = rest->length > 0;
    take(rest, ' ');
    return !written->has_offset || time_scan_offset(rest, &written->offset);
}

bool time_scan_iso(Text text, WrittenTime *written) {
    *written = (WrittenTime){{.month = 1, .day = 1}, TIME_YEAR};
    written->is_nat = is_nat_text(text);
    return written->is_nat ||
           (take_time(&text, written) && text.length == 0 && civil_is_valid(&written->civil));
}

bool time_parse(Text text, TimeUnit unit, int64_t *ticks) {
    WrittenTime written;
    *ticks = NAT;
    if (!time_scan_iso(text, &written) || is_bare_number(&written, unit))
        return false;
    return written.is_nat || time_from_civil(&written.civil, written.offset, unit, ticks);
}

static char *put_digits(char *out, uint64_t value, int count) {
    for (int i = count; i-- > 0; value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + count;
}

static char *put_pair(char *out, char before, int value) {
    *out = before;
    return put_digits(out + 1, (uint64_t)value, 2);
}

/* Four characters at least, of which a sign is one. */
static char *put_year(char *out, int128_t year) {
    if (year >= 0 && year <= 9999)
        return put_digits(out, (uint64_t)year, 4);
    uint64_t size = (uint64_t)(year < 0 ? -year : year);
    int count = 3;
    for (uint64_t rest = size / 1000; rest > 0; rest /= 10)
        count++;
    *out = '-';
    return put_digits(out + (year < 0), size, count);
}

char *civil_print(char *out, const CivilTime *civil, TimeUnit unit) {
    out = put_year(out, civil->year);
    out = unit >= TIME_MONTH ? put_pair(out, '-', civil->month) : out;
    out = unit >= TIME_WEEK ? put_pair(out, '-', civil->day) : out;
    out = unit >= TIME_HOUR ? put_pair(out, 'T', civil->hour) : out;
    out = unit >= TIME_MINUTE ? put_pair(out, ':', civil->minute) : out;
    out = unit >= TIME_SECOND ? put_pair(out, ':', civil->second) : out;
    if (unit <= TIME_SECOND)
        return out;
    *out = '.';
    return put_digits(out + 1, (uint64_t)(civil->nanosecond / nanos_per_tick(unit)),
                      3 * (int)(unit - TIME_SECOND));
}

char *time_print(char *out, int64_t ticks, TimeUnit unit) {
    if (ticks == NAT)
        return mempcpy(out, "NaT", 3);
    CivilTime civil = time_to_civil(ticks, unit);
    return civil_print(out, &civil, unit);
}

char *time_print_offset(char *out, int offset) {
    int size = offset < 0 ? -offset : offset;
    out = put_pair(put_pair(out, offset < 0 ? '-' : '+', size / 3600), ':', size / 60 % 60);
    return size % 60 ? put_pair(out, ':', size % 60) : out;
}

Label time_label(int64_t ticks, DType dtype) {
    static const char *const units[] = {"years",        "months",     "weeks",   "days",
                                        "hours",        "minutes",    "seconds", "milliseconds",
                                        "microseconds", "nanoseconds"};
    Label label = {""};
    if (ticks == NAT || dtype_in(dtype, DTYPES_DATETIME))
        time_print(label.text, ticks, time_unit(dtype));
    else
        label_append(&label, "%" PRId64 " %s", ticks, units[time_unit(dtype)]);
    return label;
}

Label time_range_label(DType dtype) {
    Label label = {""};
    label_append(&label, "from %s to %s", time_label(NAT + 1, dtype).text,
                 time_label(INT64_MAX, dtype).text);
    return label;
}
