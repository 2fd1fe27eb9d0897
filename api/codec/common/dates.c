#include "api/codec/common/dates.h"

enum { MAX_DATE_LENGTH = 64, FIRST_SHORT_YEAR = 1969 /* as in strptime */ };

/* One of a date's three. */
typedef struct Part {
    int value;
    int digits; /* 0 for the name of a month */
} Part;

static char peek(Text rest) {
    return (char)(rest.length ? *rest.bytes : '\0');
}

static bool skip(Text *rest, size_t count) {
    *rest = (Text){rest->bytes + count, rest->length - count};
    return count > 0;
}

static bool take(Text *rest, char wanted) {
    return skip(rest, rest->length > 0 && *rest->bytes == wanted);
}

static bool take_word(Text *rest, const char *word) {
    Text start = {rest->bytes, min_size(rest->length, strlen(word))};
    return text_equals_in_any_case(start, text_of(word)) && skip(rest, start.length);
}

static bool take_spaces(Text *rest) {
    size_t length = rest->length;
    while (take(rest, ' ') || (peek(*rest) & 0x80 && take_word(rest, "\u202F")))
        continue;
    return rest->length < length;
}

static Part take_number(Text *rest, int most_digits) {
    Part part = {0};
    for (; part.digits < most_digits && (unsigned char)(peek(*rest) - '0') < 10; part.digits++) {
        part.value = 10 * part.value + (peek(*rest) - '0');
        skip(rest, 1);
    }
    return part;
}

/* The position from 1 of a name, or of three or more of its first letters; else 0. */
static int take_name(Text *rest, const char *const *names) {
    Text word = {rest->bytes, 0};
    while (word.length < rest->length &&
           (unsigned char)((word.bytes[word.length] | 0x20) - 'a') < 26)
        word.length++;
    for (int i = 0; word.length >= 3 && names[i]; i++)
        if (word.length <= strlen(names[i]) &&
            text_equals_in_any_case(word, (Text){names[i], word.length}) && skip(rest, word.length))
            return i + 1;
    return 0;
}

static bool take_part(Text *rest, Part *part) {
    static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                         "June",     "July",     "August", "September", "October",
                                         "November", "December", NULL};
    *part = take_number(rest, 4);
    return part->digits > 0 || (part->value = take_name(rest, months)) > 0;
}

/* A slash, a hyphen or a point; or a space, for spaces with a comma or a point before them. */
static char take_separator(Text *rest) {
    char mark = peek(*rest);
    bool is_marked = (mark == '/' || mark == '-' || mark == '.' || mark == ',') && skip(rest, 1);
    if (take_spaces(rest))
        return (char)(mark == '/' || mark == '-' ? '\0' : ' ');
    return (char)(is_marked && mark != ',' ? mark : '\0');
}

static bool take_parts(Text *rest, Part parts[3]) {
    static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday",    NULL};
    if ((take_name(rest, weekdays) && take_separator(rest) != ' ') || !take_part(rest, &parts[0]))
        return false;
    char separator = take_separator(rest);
    if (!separator || !take_part(rest, &parts[1]))
        return false;
    if (rest->length == 0 && parts[0].digits == 0 && parts[1].digits == 4) { /* March 2024 */
        parts[2] = parts[1];
        parts[1] = (Part){1, 1};
        return true;
    }
    if (take_separator(rest) != separator || !take_part(rest, &parts[2]))
        return false;
    /* Neither 1 2 2024 nor a version such as 1.2.10 is a date. */
    return parts[0].digits == 0 || parts[1].digits == 0 ||
           (separator != ' ' &&
            (separator != '.' || parts[0].digits + parts[1].digits + parts[2].digits >= 6));
}

static bool take_pair(Text *rest, int *field) {
    Part part = take_number(rest, 2);
    *field = part.value;
    return part.digits == 2;
}

static bool take_seconds(Text *rest, CivilTime *civil) {
    if (!take(rest, ':'))
        return true;
    if (!take_pair(rest, &civil->second))
        return false;
    if (!take(rest, '.') && !take(rest, ','))
        return true;
    Part fraction = take_number(rest, 9);
    for (int i = fraction.digits; i < 9; i++)
        fraction.value *= 10;
    civil->nanosecond = fraction.value;
    return fraction.digits > 0;
}

static bool take_half_of_day(Text *rest, CivilTime *civil) {
    bool is_late = take_word(rest, "PM") || take_word(rest, "p.m.");
    if (!is_late && !take_word(rest, "AM") && !take_word(rest, "a.m."))
        return true;
    bool is_valid = civil->hour >= 1 && civil->hour <= 12;
    civil->hour = civil->hour % 12 + 12 * is_late;
    return is_valid;
}

static bool scan_clock(Text rest, WrittenTime *time) {
    if (!take(&rest, 'T') && take_separator(&rest) != ' ')
        return false;
    Part hour = take_number(&rest, 2);
    time->civil.hour = hour.value;
    if (hour.digits == 0 || !take(&rest, ':') || !take_pair(&rest, &time->civil.minute) ||
        !take_seconds(&rest, &time->civil))
        return false;
    take_spaces(&rest);
    if (rest.length > 0 && !take_half_of_day(&rest, &time->civil))
        return false;
    take_spaces(&rest);
    time->has_offset = rest.length > 0 && (take_word(&rest, "UTC") || take_word(&rest, "GMT"));
    if (rest.length == 0)
        return true;
    time->has_offset = time_scan_offset(&rest, &time->offset);
    return time->has_offset && rest.length == 0;
}

static bool arrange(const Part parts[3], DateOrder order, CivilTime *civil) {
    Part year = parts[order == ORDER_YMD ? 0 : 2], month = parts[order != ORDER_MDY];
    Part day = parts[order == ORDER_DMY ? 0 : order == ORDER_MDY ? 1 : 2];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits < 1 ||
        day.digits > 2)
        return false;
    int short_year = FIRST_SHORT_YEAR + (year.value + 100 - FIRST_SHORT_YEAR % 100) % 100;
    civil->year = year.digits == 2 ? short_year : year.value;
    civil->month = month.value;
    civil->day = day.value;
    return civil->year >= 1000 && civil_is_valid(civil);
}

/* The order that a date shows by a long year in front, or by a month's name; else 0. */
static DateOrder shown_order(const Part parts[3], DateOrder allowed) {
    if (parts[0].digits == 4 || parts[0].digits == 0)
        return parts[0].digits ? ORDER_YMD : ORDER_MDY;
    if (parts[1].digits == 0)
        return allowed == ORDER_YMD && parts[2].digits <= 2 ? ORDER_YMD : ORDER_DMY;
    return 0;
}

static bool try_orders(const Part parts[3], DateOrder allowed, Date *date) {
    CivilTime *first = &date->time.civil;
    date->orders = 0;
    for (DateOrder order = ORDER_DMY; order < ANY_ORDER; order <<= 1) {
        CivilTime civil = *first;
        if (!arrange(parts, order, &civil))
            continue;
        if (order & allowed && !(date->orders & allowed))
            *first = civil;
        date->is_ambiguous |=
            order & allowed &&
            (civil.day != first->day || civil.month != first->month || civil.year != first->year);
        date->orders |= order;
    }
    return date->orders != 0;
}

bool date_scan(Text text, DateOrder allowed, Date *date) {
    date->orders = ANY_ORDER;
    date->is_ambiguous = false;
    if (text.length < sizeof "1/1/24" - 1 || text.length > MAX_DATE_LENGTH)
        return false;
    if (text.bytes[4] == '-' && time_scan_iso(text, &date->time)) /* 5555-01 is rather a code */
        return date->time.unit >= TIME_DAY || *text.bytes == '1' || *text.bytes == '2';
    Part parts[3];
    date->time = (WrittenTime){.unit = TIME_NANO};
    if (!take_parts(&text, parts) || (text.length > 0 && !scan_clock(text, &date->time)))
        return false;
    DateOrder shown = shown_order(parts, allowed);
    return shown ? arrange(parts, shown, &date->time.civil) : try_orders(parts, allowed, date);
}
