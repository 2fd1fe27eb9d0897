/* Reading a time by a format. */
#include "core/time/calendar.h"
#include "core/time/format.h"

#include <ctype.h>

typedef struct Scanner {
    Text rest;
    WrittenTime *written;
    int day_of_year; /* 0 unless it is given */
    bool has_twelve_hours, is_afternoon;
} Scanner;

static void skip(Text *text, size_t count) {
    *text = (Text){text->bytes + count, text->length - count};
}

static bool skip_spaces(Text *text) {
    size_t before = text->length;
    while (text->length > 0 && isspace((unsigned char)*text->bytes))
        skip(text, 1);
    return text->length < before;
}

static bool take_word(Text *rest, Text word) {
    bool is_there = rest->length >= word.length &&
                    text_equals_in_any_case((Text){rest->bytes, word.length}, word);
    if (is_there)
        skip(rest, word.length);
    return is_there;
}

/* Takes up to `width` digits, while their value stays at most `highest`, and says how many. */
static int take_number(Text *rest, int width, int highest, int *value) {
    int count = 0;
    for (*value = 0; count < width && rest->length > 0 && isdigit((unsigned char)*rest->bytes);
         count++) {
        int longer = *value * 10 + (*rest->bytes - '0');
        if (longer > highest)
            break;
        *value = longer;
        skip(rest, 1);
    }
    return count;
}

/* Gives the name's position from 1, or 0. */
static int take_name(Text *rest, const char *const *names, int count, bool is_short) {
    for (int i = 0; i < count; i++)
        if (take_word(rest, (Text){names[i], is_short ? SHORT_NAME : strlen(names[i])}))
            return i + 1;
    return 0;
}

static bool take_year(Text *rest, int width, CivilTime *civil) {
    int year;
    bool is_whole = take_number(rest, width, 9999, &year) == width;
    civil->year = width == 4 ? year : year < 69 ? 2000 + year : 1900 + year;
    return is_whole;
}

static bool take_fraction(Text *rest, CivilTime *civil) {
    int count = take_number(rest, 9, NANOS_PER_SECOND, &civil->nanosecond);
    for (int i = count; i < 9; i++)
        civil->nanosecond *= 10;
    return count > 0;
}

static bool take_directive(Scanner *scanner, char letter) {
    Text *rest = &scanner->rest;
    CivilTime *civil = &scanner->written->civil;
    switch (letter) {
    case 'Y':
    case 'y':
        return take_year(rest, letter == 'Y' ? 4 : 2, civil);
    case 'm':
        return take_number(rest, 2, 12, &civil->month);
    case 'b':
    case 'B':
        return (civil->month = take_name(rest, month_names, 12, letter == 'b'));
    case 'd':
    case 'e':
        take_word(rest, text_of(" "));
        return take_number(rest, 2, 31, &civil->day);
    case 'j':
        return take_number(rest, 3, 366, &scanner->day_of_year) && scanner->day_of_year;
    case 'a':
    case 'A':
        return take_name(rest, weekday_names, 7, letter == 'a');
    case 'H':
        return take_number(rest, 2, 23, &civil->hour);
    case 'I':
        scanner->has_twelve_hours = true;
        return take_number(rest, 2, 12, &civil->hour) && civil->hour;
    case 'p':
        scanner->is_afternoon = take_word(rest, text_of("PM"));
        return scanner->is_afternoon || take_word(rest, text_of("AM"));
    case 'M':
        return take_number(rest, 2, 59, &civil->minute);
    case 'S':
        return take_number(rest, 2, 59, &civil->second);
    case 'f':
        return take_fraction(rest, civil);
    case 'z':
        scanner->written->has_offset = true;
        return time_scan_offset(rest, &scanner->written->offset);
    default:
        return take_word(rest, text_of("%"));
    }
}

static bool take_format(Scanner *scanner, Text format) {
    bool matches = true, is_unpadded;
    while (matches && format.length > 0) {
        if (skip_spaces(&format)) {
            matches = skip_spaces(&scanner->rest);
        } else if (*format.bytes != '%') {
            matches = take_word(&scanner->rest, (Text){format.bytes, 1});
            skip(&format, 1);
        } else {
            char letter = format_take_directive(&format, &is_unpadded);
            const char *expansion = format_expansion(letter);
            matches = expansion ? take_format(scanner, text_of(expansion))
                                : take_directive(scanner, letter);
        }
    }
    return matches;
}

bool format_scan(Text text, Text format, WrittenTime *written) {
    *written = (WrittenTime){{1900, 1, 1}, TIME_NANO, .is_nat = is_nat_text(text)};
    Scanner scanner = {text, written};
    CivilTime *civil = &written->civil;
    if (written->is_nat)
        return true;
    if (!take_format(&scanner, format) || scanner.rest.length > 0)
        return false;
    if (scanner.has_twelve_hours)
        civil->hour = civil->hour % 12 + 12 * scanner.is_afternoon;
    if (scanner.day_of_year) {
        CivilDate date = civil_from_days(
            days_from_civil((CivilDate){(int64_t)civil->year, 1, scanner.day_of_year}));
        civil->month = date.year == civil->year ? date.month : 0;
        civil->day = date.day;
    }
    return civil_is_valid(civil);
}
