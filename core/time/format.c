/* Checking a format, and printing by it. */
#include "core/time/format.h"

#include "core/time/calendar.h"

const char *const weekday_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                     "Friday", "Saturday", "Sunday"};
const char *const month_names[] = {"January",   "February", "March",    "April",
                                   "May",       "June",     "July",     "August",
                                   "September", "October",  "November", "December"};

char format_take_directive(Text *format, bool *is_unpadded) {
    *is_unpadded = format->length > 2 && format->bytes[1] == '-';
    size_t length = min_size(format->length, 2 + *is_unpadded);
    char letter = (char)(length > 1 ? format->bytes[length - 1] : '\0');
    *format = (Text){format->bytes + length, format->length - length};
    return letter;
}

bool format_check(Task *task, Text format, const char *directives, const Location *location) {
    if (format.length > MAX_FORMAT_LENGTH)
        return task_fail(task, ERROR_BAD_VALUE, location,
                         "the format has %zu bytes, and the limit is %d", format.length,
                         MAX_FORMAT_LENGTH);
    for (const char *at; format.length && (at = memchr(format.bytes, '%', format.length));) {
        Text found = format = (Text){at, format.length - (size_t)(at - format.bytes)};
        bool is_unpadded;
        char letter = format_take_directive(&format, &is_unpadded);
        if (!letter || !strchr(directives, letter))
            return task_fail(task, ERROR_BAD_VALUE, location,
                             "the format has an unknown directive at \"%s\": expected one of the "
                             "characters %s after a %%",
                             text_label(found).text, directives);
    }
    return true;
}

const char *format_expansion(char letter) {
    static const char *const expansions[128] = {['c'] = "%a %b %e %H:%M:%S %Y",
                                                ['D'] = "%m/%d/%y",
                                                ['x'] = "%m/%d/%y",
                                                ['F'] = "%Y-%m-%d",
                                                ['T'] = "%H:%M:%S",
                                                ['X'] = "%H:%M:%S",
                                                ['R'] = "%H:%M",
                                                ['h'] = "%b"};
    return expansions[letter & 127];
}

/* The calendar repeats, so a year of the first era stands in for one that may be vast. */
static CivilDate like_date(const CivilTime *civil) {
    int year = (int)(civil->year % YEARS_PER_ERA);
    return (CivilDate){year < 0 ? year + YEARS_PER_ERA : year, civil->month, civil->day};
}

typedef struct Number {
    int value, width; /* a width of 0 for a directive that is no number */
} Number;

static Number number_of_date(char letter, CivilDate date) {
    int64_t days = days_from_civil(date);
    int weekday = weekday_of(days), day = day_of_year(date);
    switch (letter) {
    case 'y':
        return (Number){(int)(date.year % 100), 2};
    case 'j':
        return (Number){day, 3};
    case 'u':
        return (Number){weekday + 1, 1};
    case 'w':
        return (Number){(weekday + 1) % 7, 1};
    case 'U':
        return (Number){(day + 6 - (weekday + 1) % 7) / 7, 2};
    case 'W':
        return (Number){(day + 6 - weekday) / 7, 2};
    case 'V':
        return (Number){iso_week_of(days).week, 2};
    default:
        return (Number){0};
    }
}

static Number number_of(char letter, const CivilTime *civil) {
    switch (letter) {
    case 'm':
        return (Number){civil->month, 2};
    case 'd':
    case 'e':
        return (Number){civil->day, 2};
    case 'H':
        return (Number){civil->hour, 2};
    case 'I':
        return (Number){(civil->hour + 11) % 12 + 1, 2};
    case 'M':
        return (Number){civil->minute, 2};
    case 'S':
        return (Number){civil->second, 2};
    case 'f':
        return (Number){civil->nanosecond / 1000, 6};
    default:
        return number_of_date(letter, like_date(civil));
    }
}

/* `pad` is what fills the width, or 0 for nothing. */
static char *put_number(char *out, Number number, char pad) {
    int digits = 1;
    for (int rest = number.value / 10; rest > 0; rest /= 10)
        digits++;
    for (int i = digits; pad && i < number.width; i++)
        *out++ = pad;
    for (int i = digits; i-- > 0; number.value /= 10)
        out[i] = (char)('0' + number.value % 10);
    return out + digits;
}

static char *put_name(char *out, const char *name, bool is_short) {
    return mempcpy(out, name, is_short ? SHORT_NAME : strlen(name));
}

static char *put_iso_year(char *out, CivilTime civil) {
    CivilDate date = like_date(&civil);
    civil.year += iso_week_of(days_from_civil(date)).year - date.year;
    return civil_print(out, &civil, TIME_YEAR);
}

static char *put_plain_offset(char *out, int offset) {
    char text[MAX_TIME_LENGTH];
    for (const char *at = text, *end = time_print_offset(text, offset); at < end; at++)
        if (*at != ':')
            *out++ = *at;
    return out;
}

static char *put_abbreviation(char *out, const ZoneCursor *zone) {
    out = put_name(out, zone->abbreviation ? zone->abbreviation : "UTC", false);
    return zone->abbreviation || !zone->offset ? out : time_print_offset(out, zone->offset);
}

static char *put_directive(char *out, char letter, char pad, const CivilTime *civil,
                           const ZoneCursor *zone) {
    switch (letter) {
    case 'Y':
        return civil_print(out, civil, TIME_YEAR);
    case 'G':
        return put_iso_year(out, *civil);
    case 'a':
    case 'A':
        return put_name(out, weekday_names[weekday_of(days_from_civil(like_date(civil)))],
                        letter == 'a');
    case 'b':
    case 'B':
        return put_name(out, month_names[civil->month - 1], letter == 'b');
    case 'p':
        return put_name(out, civil->hour < 12 ? "AM" : "PM", false);
    case 'z':
        return zone ? put_plain_offset(out, zone->offset) : out;
    case 'Z':
        return zone ? put_abbreviation(out, zone) : out;
    case '%':
        return put_name(out, "%", false);
    default:
        return put_number(out, number_of(letter, civil), pad);
    }
}

char *format_print(char *out, Text format, const CivilTime *civil, const ZoneCursor *zone) {
    while (format.length > 0) {
        if (*format.bytes != '%') {
            *out++ = *format.bytes++;
            format.length--;
            continue;
        }
        bool is_unpadded;
        char letter = format_take_directive(&format, &is_unpadded);
        char pad = (char)(is_unpadded ? '\0' : letter == 'e' ? ' ' : '0');
        const char *expansion = format_expansion(letter);
        out = expansion ? format_print(out, text_of(expansion), civil, zone)
                        : put_directive(out, letter, pad, civil, zone);
    }
    return out;
}
