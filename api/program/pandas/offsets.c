/* pd.DateOffset: whole months and days, which move a time by the calendar and its zone's clocks. */
#include "api/program/pandas/families.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

enum { MAX_COUNT = 100000 }; /* of each unit */

typedef struct DateOffset {
    int64_t months, days;
} DateOffset;

const Type date_offset_type = {"DateOffset", .binary = offset_binary};

static Value date_offset(Python *py, const Function *function, const Value *arguments) {
    enum { YEARS, MONTHS, WEEKS, DAYS, UNITS };
    int64_t counts[UNITS] = {0};
    bool has_unit = false;
    for (int i = 0; i < UNITS; i++) {
        if (!is_given(arguments[i]))
            continue;
        if (!python_integer(py, arguments[i], "a DateOffset's count", &counts[i]))
            return NO_VALUE;
        if (magnitude_of(counts[i]) > MAX_COUNT)
            return refuse(py, "a %s counts at most %d of a unit", function->name, MAX_COUNT);
        has_unit = true;
    }
    if (!has_unit)
        return refuse(py, "%s needs years, months, weeks or days", function->name);
    DateOffset offset = {12 * counts[YEARS] + counts[MONTHS], 7 * counts[WEEKS] + counts[DAYS]};
    return object_new(py, &date_offset_type, &offset, sizeof offset);
}

static Value first_day(Python *py, Value times, int64_t months_later) {
    Value months = OP_AS(py, DTYPE_DATETIME_MONTH, "cast", times);
    Value later = from_ticks(py, int_value(months_later), DTYPE_TIMEDELTA_MONTH);
    return OP_AS(py, DTYPE_DATETIME_DAY, "cast", OP(py, "time_add", months, later));
}

static Value days_later(Python *py, Value times, int64_t days) {
    return OP(py, "time_add", times, from_ticks(py, int_value(days), DTYPE_TIMEDELTA_DAY));
}

/* A day that the new month lacks becomes its last. */
static Value months_later(Python *py, Value times, int64_t months) {
    Value day = OP_AS(py, DTYPE_DATETIME_DAY, "cast", times);
    Value same_day = OP(py, "time_add", first_day(py, times, months),
                        OP(py, "time_subtract", day, first_day(py, times, 0)));
    Value last_day = days_later(py, first_day(py, times, months + 1), -1);
    return OP(py, "time_add", NP(py, "minimum", same_day, last_day),
              OP(py, "time_subtract", times, day));
}

static NamedArray moved(Python *py, NamedArray times, int64_t months, int64_t days) {
    Value wall = days_later(py, months_later(py, wall_times(py, &times), months), days);
    return times_localized(py, (NamedArray){times.name, wall},
                           times.timezone ? str_value(times.timezone) : NONE);
}

Value offset_binary(Python *py, Operator operation, Value left, Value right) {
    bool is_sum = operation == OPERATOR_ADD, comes_first = left.type == &date_offset_type;
    Value self = comes_first ? right : left;
    const DateOffset *offset = (comes_first ? left : right).object;
    NamedArray times =
        frame_of(self) || self.type == &timestamp_type ? named_array_of(py, self) : (NamedArray){0};
    if (!is_datetime(times.values) || !(is_sum || (operation == OPERATOR_SUBTRACT && !comes_first)))
        return refuse(py, "a DateOffset is only added to pandas' times, or taken from them");
    int sign = is_sum ? 1 : -1;
    times = moved(py, times, sign * offset->months, sign * offset->days);
    if (frame_of(self))
        return frame_like(py, self, frame_of(self)->index, &times);
    Value year = OP_AS(py, DTYPE_FLOAT64, "time_field", wall_times(py, &times), str_value("year"));
    Value is_beyond = OP(py, "logical_or", OP(py, "less", year, int_value(1)),
                         OP(py, "greater", year, int_value(9999)));
    times.values = provided(py, times.values, OP(py, "logical_not", is_beyond),
                            "ValueError: the year is not from 1 to 9999");
    return scalar_new(py, times);
}

const Function offset_functions[] = {
    {"DateOffset", "*, years=0, months=0, weeks=0, days=0", date_offset},
    {0},
};
