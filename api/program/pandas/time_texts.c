/* Times, durations and frequencies that a program spells out. */
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"

#include <ctype.h>

enum { YEAR_DIGITS = 4, MAX_DIGITS = 18 };

/* pandas reads more digits than a year's as a date, and NumPy as a year. */
static bool scan_time(Python *py, Value value, WrittenTime *written) {
    Text text = text_trimmed(value.text);
    size_t digits = 0;
    while (digits < text.length && isdigit((uint8_t)text.bytes[digits]))
        digits++;
    if (time_scan_iso(text, written) &&
        (written->is_nat || (digits == YEAR_DIGITS && written->civil.year >= 1000)))
        return true;
    return python_fail(py,
                       "\"%s\" is not a time that is supported: write it as 2024-03-31 or "
                       "2024-03-31 14:05:00, or give pd.to_datetime a format",
                       text_label(text).text);
}

NamedArray time_of_text(Python *py, Value text) {
    WrittenTime written;
    int64_t ticks = NAT;
    if (!scan_time(py, text, &written))
        return (NamedArray){NONE};
    TimeUnit unit = !written.is_nat && written.unit == TIME_NANO ? TIME_NANO : TIME_MICRO;
    if (!written.is_nat &&
        !time_from_civil(&written.civil, written.has_offset ? written.offset : 0, unit, &ticks))
        refuse(py, "OutOfBoundsDatetime: %s is out of range", text_label(text.text).text);
    char zone[MAX_TIME_LENGTH] = "UTC";
    if (written.has_offset && written.offset != 0)
        *time_print_offset(zone, written.offset) = '\0';
    return (NamedArray){NONE, from_ticks(py, int_value(ticks), datetime_dtype(unit)),
                        written.has_offset ? task_duplicate(py->task, zone) : NULL};
}

static bool scan_period(Python *py, Value text, WrittenTime *written) {
    return scan_time(py, text, written) &&
           (!written->is_nat || python_fail(py, "NaT picks no rows: use isna"));
}

Value end_of_period(Python *py, Value text) {
    WrittenTime written;
    int64_t ticks;
    char *next = python_allocate(py, 2, MAX_TIME_LENGTH);
    if (!next || !scan_period(py, text, &written))
        return NO_VALUE;
    if (!time_from_civil(&written.civil, 0, written.unit, &ticks) || ticks == INT64_MAX)
        return refuse(py, "OutOfBoundsDatetime: %s is out of range", text_label(text.text).text);
    char *end = time_print(next, ticks + 1, written.unit);
    end = written.has_offset ? time_print_offset(end, written.offset) : end;
    return text_value((Text){next, (size_t)(end - next)});
}

bool is_period_among(Python *py, Value text, const NamedArray *labels) {
    WrittenTime written;
    if (!scan_period(py, text, &written) || written.unit >= time_unit(array_dtype(labels->values)))
        return false;
    if (written.unit < TIME_DAY)
        return true;
    Value wall = wall_times(py, labels);
    Value whole = OP_AS(py, array_dtype(labels->values), "cast",
                        OP_AS(py, datetime_dtype(written.unit), "cast", wall));
    return is_true(py, OP(py, "any", OP(py, "less", whole, wall)));
}

static const char *const unit_words[TIME_UNIT_COUNT] = {
    [TIME_WEEK] = " W w ",
    [TIME_DAY] = " D d day days ",
    [TIME_HOUR] = " h hr hour hours ",
    [TIME_MINUTE] = " min m minute minutes ",
    [TIME_SECOND] = " s sec second seconds ",
    [TIME_MILLI] = " ms milli millis millisecond milliseconds ",
    [TIME_MICRO] = " us micro micros microsecond microseconds ",
    [TIME_NANO] = " ns nano nanos nanosecond nanoseconds ",
};

static void skip_any_of(Text *rest, const char *bytes) {
    while (rest->length > 0 && rest->bytes[0] && strchr(bytes, rest->bytes[0]))
        *rest = text_between(*rest, 1, rest->length);
}

static bool take_byte(Text *rest, char byte) {
    bool is_there = rest->length > 0 && rest->bytes[0] == byte;
    *rest = text_between(*rest, is_there, rest->length);
    return is_there;
}

static bool take_unit(Text *rest, TimeUnit *unit) {
    size_t length = 0;
    while (length < rest->length && isalpha((uint8_t)rest->bytes[length]))
        length++;
    Label word = text_label(text_between(*rest, 0, length));
    *rest = text_between(*rest, length, rest->length);
    for (*unit = TIME_WEEK; length > 0 && *unit < TIME_UNIT_COUNT; ++*unit)
        if (is_among_words(word.text, unit_words[*unit]))
            return true;
    return false;
}

/* A number without a sign, as a fraction. */
typedef struct Decimal {
    int128_t digits, scale;
} Decimal;

static bool take_decimal(Text *rest, Decimal *number) {
    int count = 0;
    *number = (Decimal){0, 1};
    for (bool has_point = false;; count++) {
        has_point = has_point || (count > 0 && take_byte(rest, '.'));
        if (rest->length == 0 || !isdigit((uint8_t)rest->bytes[0]) || count == MAX_DIGITS)
            return count > 0 && count < MAX_DIGITS;
        number->digits = 10 * number->digits + (rest->bytes[0] - '0');
        number->scale *= has_point ? 10 : 1;
        *rest = text_between(*rest, 1, rest->length);
    }
}

static bool add_nanos(Decimal number, TimeUnit unit, int128_t *total) {
    int128_t scaled = number.digits * nanos_per_tick(unit);
    *total += scaled / number.scale;
    return scaled % number.scale == 0 && *total <= INT64_MAX;
}

/* The minutes and seconds after the hours of "02:30:00". */
static bool take_clock(Text *rest, Decimal hours, int128_t *total) {
    Decimal minutes, seconds;
    return take_decimal(rest, &minutes) && take_byte(rest, ':') && take_decimal(rest, &seconds) &&
           hours.scale == 1 && minutes.scale == 1 && rest->length == 0 &&
           add_nanos(hours, TIME_HOUR, total) && add_nanos(minutes, TIME_MINUTE, total) &&
           add_nanos(seconds, TIME_SECOND, total);
}

/* pandas has a rule of its own for a sign before a clock. */
static bool scan_duration(Text rest, int128_t *total, bool *names_nanos) {
    bool is_negative = take_byte(&rest, '-');
    *total = 0;
    do {
        Decimal number;
        TimeUnit unit;
        if (!take_decimal(&rest, &number))
            return false;
        if (take_byte(&rest, ':'))
            return !is_negative && take_clock(&rest, number, total);
        skip_any_of(&rest, " ");
        if (!take_unit(&rest, &unit) || !add_nanos(number, unit, total))
            return false;
        *names_nanos |= unit == TIME_NANO;
        skip_any_of(&rest, " ,");
    } while (rest.length > 0);
    *total = is_negative ? -*total : *total;
    return true;
}

NamedArray duration_of_nanos(Python *py, int128_t nanos, bool names_nanos) {
    TimeUnit unit =
        !names_nanos && nanos % nanos_per_tick(TIME_MICRO) == 0 ? TIME_MICRO : TIME_NANO;
    if (magnitude_of(nanos) > INT64_MAX)
        return (NamedArray){NONE, refuse(py, "a duration of more than 292 years is not supported")};
    return (NamedArray){
        NONE, from_ticks(py, int_value(nanos / nanos_per_tick(unit)), timedelta_dtype(unit))};
}

NamedArray duration_of_text(Python *py, Value text) {
    int128_t nanos = 0;
    bool names_nanos = false;
    if (spend_on_text(py, text.text) &&
        !scan_duration(text_trimmed(text.text), &nanos, &names_nanos))
        refuse(py,
               "\"%s\" is not a duration that is supported: write it as 90min, 1.5h, 2 days or "
               "1 day 02:30:00",
               text_label(text.text).text);
    return duration_of_nanos(py, nanos, names_nanos);
}

bool read_time_unit(Python *py, Value name, TimeUnit *unit) {
    Text text;
    return python_text(py, name, "unit", &text) &&
           ((take_unit(&text, unit) && text.length == 0) ||
            python_fail(py, "ValueError: the unit is not W, D, h, min, s, ms, us or ns"));
}

bool read_period(Python *py, Value frequency, int64_t *nanos) {
    Text text;
    if (frequency.type == &timedelta_type) {
        Value values = named_array_of(py, frequency).values;
        if (!python_integer(py, ticks_of(py, OP_AS(py, DTYPE_TIMEDELTA_NANO, "cast", values)),
                            "freq", nanos))
            return false;
    } else if (python_text(py, frequency, "freq", &text)) {
        Decimal number = {1, 1};
        TimeUnit unit;
        int128_t total = 0;
        bool has_number = text.length > 0 && isdigit((uint8_t)text.bytes[0]);
        bool is_valid = (!has_number || take_decimal(&text, &number)) &&
                        is_among_words(text_label(text).text, " D d h min s ms us ns ") &&
                        take_unit(&text, &unit) && add_nanos(number, unit, &total);
        *nanos = is_valid ? (int64_t)total : 0;
    }
    return !python_failed(py) &&
           (*nanos > 0 ||
            python_fail(py, "ValueError: expected a frequency of a fixed length, such as "
                            "15min, h or D. For weeks, months and years, use resample"));
}
