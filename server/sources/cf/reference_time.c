#include "server/sources/cf/reference_time.h"

#include "core/time/calendar.h"

#include <ctype.h>

static void skip(Text *rest, size_t count) {
    rest->bytes += count;
    rest->length -= count;
}

static bool take_word(Text *rest, Text word) {
    bool is_next = rest->length >= word.length &&
                   text_equals_in_any_case((Text){rest->bytes, word.length}, word);
    skip(rest, is_next ? word.length : 0);
    return is_next;
}

static bool take(Text *rest, const char *word) {
    return take_word(rest, text_of(word));
}

/* Gives how many digits there were, of at most `most`. With none, `*number` stays as it is. */
static size_t take_digits(Text *rest, size_t most, int *number) {
    size_t count = 0;
    for (; count < min_size(most, rest->length) && isdigit((unsigned char)rest->bytes[count]);
         count++)
        *number = (count ? 10 * *number : 0) + rest->bytes[count] - '0';
    skip(rest, count);
    return count;
}

static bool take_month_name(Text *rest, int *month) {
    for (int i = 0; i < 12; i++) {
        if (take_word(rest, (Text){month_names[i], SHORT_NAME})) {
            *month = i + 1;
            return true;
        }
    }
    return false;
}

/* 1900, 1900-1, 1-1-1, 1900/01/01, 19000101 or 15-JAN-1901. */
static bool take_date(Text *rest, CivilTime *civil) {
    int first = 0;
    size_t digits = take_digits(rest, 8, &first);
    if (digits == 8) {
        *civil = (CivilTime){first / 10000, first / 100 % 100, first % 100};
        return true;
    }
    *civil = (CivilTime){first, 1, 1};
    const char *separator = take(rest, "-") ? "-" : take(rest, "/") ? "/" : NULL;
    if (digits == 0 || digits > 4 || !separator)
        return digits == 4;
    if (digits <= 2 && take_month_name(rest, &civil->month)) {
        int year = 0;
        bool has_year = take(rest, separator) && take_digits(rest, 4, &year) == 4;
        civil->day = first;
        civil->year = year;
        return has_year;
    }
    return take_digits(rest, 2, &civil->month) &&
           (!take(rest, separator) || take_digits(rest, 2, &civil->day));
}

static bool take_clock(Text *rest, CivilTime *civil) {
    if (!take_digits(rest, 2, &civil->hour) || !take(rest, ":"))
        return true;
    if (!take_digits(rest, 2, &civil->minute))
        return false;
    if (!take(rest, ":"))
        return true;
    if (!take_digits(rest, 2, &civil->second))
        return false;
    for (size_t digits = take(rest, ".") ? take_digits(rest, 9, &civil->nanosecond) : 9; digits < 9;
         digits++)
        civil->nanosecond *= 10;
    return true;
}

/* `*offset` is in seconds east of UTC. */
static bool take_zone(Text *rest, bool is_midnight, int *offset, bool *is_odd) {
    /* pandas takes a zone with no sign for another time of day. */
    if (rest->length == 0 || take(rest, "Z") || take(rest, "UTC") || take(rest, "GMT") ||
        (is_midnight && (take(rest, "0:00") || take(rest, "00:00"))))
        return true;
    int sign = take(rest, "+") ? 1 : take(rest, "-") ? -1 : 0, hours = 0, minutes = 0;
    size_t digits = take_digits(rest, 2, &hours);
    if ((take(rest, ":") || rest->length > 0) && take_digits(rest, 2, &minutes) != 2)
        return false;
    *offset = sign * 60 * (60 * hours + minutes);
    *is_odd = digits == 1 && *offset != 0;
    return sign != 0 && digits > 0 && hours < 24 && minutes < 60;
}

static bool count_days(CivilDate date, Calendar calendar, int64_t *days) {
    int64_t stamp = (date.year * 100 + date.month) * 100 + date.day;
    bool is_julian = calendar == CALENDAR_STANDARD && stamp < 15821015;
    /* The Julian calendar repeats every four years, as the Gregorian does from 2000 to 2003. */
    CivilDate like = {is_julian ? 2000 + date.year % 4 : date.year, date.month, date.day};
    if (like.month < 1 || like.month > 12 || like.day < 1 ||
        like.day > days_in_month(like.year, like.month) ||
        (is_julian && (date.year == 0 || stamp > 15821004)))
        return false;
    enum { DAYS_IN_FOUR_YEARS = 1461, JULIAN_LAG_IN_2000 = 13 };
    *days = days_from_civil(like) +
            (is_julian ? (date.year - like.year) / 4 * DAYS_IN_FOUR_YEARS + JULIAN_LAG_IN_2000 : 0);
    return true;
}

bool reference_time_scan(Text text, Calendar calendar, ReferenceTime *reference) {
    Text rest = text_trimmed(text);
    CivilTime civil;
    if (!take_date(&rest, &civil))
        return false;
    bool has_clock = take(&rest, "T") || take(&rest, " ");
    rest = text_trimmed(rest);
    if (has_clock && !take_clock(&rest, &civil))
        return false;
    rest = text_trimmed(rest);
    int seconds = (civil.hour * 60 + civil.minute) * 60 + civil.second, offset = 0;
    int64_t days;
    *reference = (ReferenceTime){0};
    if (!take_zone(&rest, seconds == 0 && civil.nanosecond == 0, &offset,
                   &reference->has_odd_zone) ||
        rest.length > 0 || civil.hour > 23 || civil.minute > 59 || civil.second > 59 ||
        !count_days((CivilDate){(int64_t)civil.year, civil.month, civil.day}, calendar, &days))
        return false;
    reference->nanos =
        ((int128_t)days * SECONDS_PER_DAY + seconds - offset) * NANOS_PER_SECOND + civil.nanosecond;
    return true;
}
