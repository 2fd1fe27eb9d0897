/* Ops that read, write, round and take apart times, in UTC or by a zone's clocks. */
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/time/clocks.h"
#include "core/drivers/time/fields.h"
#include "core/drivers/time/texts.h"
#include "core/ops/catalogue.h"
#include "core/stream/map.h"
#include "core/time/format.h"

enum { INPUT, FORMAT, TEXT_ZONE, COERCE };
enum { FIELD = 1, FIELD_ZONE };
enum { PERIOD = 1, MULTIPLE, FLOOR_ZONE };
enum { CLOCK_ZONE = 1 };

static bool is_given(const Call *call, int argument) {
    return call->operands[argument].text.bytes != NULL;
}

/* UTC if the argument is absent. */
static bool call_zone(Call *call, int argument, Zone *zone) {
    const Operand *name = &call->operands[argument];
    *zone = (Zone){0};
    return !is_given(call, argument) || zone_find(call->task, name->text, name->location, zone);
}

static bool check_zone(Call *call, int argument) {
    return call_zone(call, argument, &(Zone){0});
}

static bool check_format(Call *call, int argument) {
    const Operand *format = &call->operands[argument];
    bool prints = call->op->outputs->dtype == DTYPE_STRING;
    return format_check(call->task, format->text, prints ? PRINTED_DIRECTIVES : SCANNED_DIRECTIVES,
                        format->location);
}

static bool run_texts(Call *call) {
    Zone zone;
    TimeTexts job = {call_tensor(call, INPUT), call->operands[FORMAT].text,
                     .zone = is_given(call, TEXT_ZONE) ? &zone : NULL,
                     .output = call_allocate(call, 0)};
    if (!job.output || !call_zone(call, TEXT_ZONE, &zone))
        return false;
    return job.output->dtype == DTYPE_STRING
               ? times_to_texts(call->task, &job)
               : texts_to_times(call->task, &job, call_flag(call, COERCE),
                                call->operands[INPUT].location);
}

static size_t cost_of_texts(const Call *call) {
    return tensor_count(call->outputs) * (64 + 16 * call->operands[FORMAT].text.length);
}

/* The drivers count seconds, or finer. */
static DType with_seconds(DType dtype) {
    TimeUnit unit = time_unit(dtype);
    return unit < TIME_SECOND ? (DType)(dtype + (TIME_SECOND - unit)) : dtype;
}

static const char *const field_names[] = {
    "year",      "quarter",       "month",       "day",        "dayofweek",
    "dayofyear", "days_in_month", "iso_year",    "iso_week",   "hour",
    "minute",    "second",        "microsecond", "nanosecond", NULL};

static bool run_field(Call *call) {
    Zone zone;
    Tensor times = tensor_share(call_tensor(call, INPUT));
    bool done = call_zone(call, FIELD_ZONE, &zone) && call_allocate(call, 0) &&
                convert_tensor(call->task, &times, with_seconds(times.dtype)) &&
                take_time_field(call->task, &times, zone, (TimeField)call->operands[FIELD].choice,
                                call->outputs);
    tensor_release(&times);
    return done;
}

static size_t cost_of_calendar(const Call *call) {
    return 16 * tensor_count(call->outputs);
}

/* After the quarter, these are the TimeUnits from the month on. */
enum { PERIOD_YEAR, PERIOD_QUARTER, PERIOD_MONTH, PERIOD_WEEK };
static const char *const period_names[] = {"year",        "quarter",     "month",      "week",
                                           "day",         "hour",        "minute",     "second",
                                           "millisecond", "microsecond", "nanosecond", NULL};

static bool fail_floor(Call *call, int argument, const char *problem) {
    return call_fail(call, argument, ERROR_BAD_VALUE,
                     "%s cannot be rounded to a multiple of %" PRId64 " %s: %s",
                     dtype_name(call->dtype), call_integer(call, MULTIPLE),
                     period_names[call->operands[PERIOD].choice], problem);
}

/* In the ticks of with_seconds. */
static bool read_periods(Call *call, Periods *periods) {
    int period = call->operands[PERIOD].choice;
    int128_t multiple = call_integer(call, MULTIPLE);
    bool is_duration = dtype_in(call->dtype, DTYPES_TIMEDELTA);
    if (period <= PERIOD_MONTH) {
        int128_t months = multiple * (period == PERIOD_YEAR      ? 12
                                      : period == PERIOD_QUARTER ? 3
                                                                 : 1);
        *periods = (Periods){.months = (int64_t)months};
        return is_duration          ? fail_floor(call, PERIOD, "expected a week or less")
               : months > INT32_MAX ? fail_floor(call, MULTIPLE, "expected a shorter period")
                                    : true;
    }
    int128_t nanos = multiple * nanos_per_tick((TimeUnit)(period - PERIOD_WEEK + TIME_WEEK));
    int64_t own_tick = nanos_per_tick(time_unit(call->dtype));
    int64_t tick = nanos_per_tick(time_unit(with_seconds(call->dtype)));
    if (own_tick % nanos == 0) /* every element starts a period already */
        nanos = tick;
    else if (nanos % own_tick != 0)
        return fail_floor(call, PERIOD, "cast it to a finer unit");
    int64_t monday = -3 * (nanos_per_tick(TIME_DAY) / tick); /* 1970 began on a Thursday */
    *periods =
        (Periods){(int64_t)(nanos / tick), period == PERIOD_WEEK && !is_duration ? monday : 0};
    return nanos / tick <= INT64_MAX || fail_floor(call, MULTIPLE, "expected a shorter period");
}

static bool infer_floor(Call *call) {
    if (call->dtype && is_given(call, FLOOR_ZONE) &&
        !dtype_in(call->dtype, DTYPE_RANGE(DTYPE_DATETIME_SECOND, DTYPE_DATETIME_NANO)))
        return call_fail(call, INPUT, ERROR_BAD_DTYPE,
                         "input has dtype %s: with a timezone, expected datetime64[s] or finer",
                         dtype_name(call->dtype));
    return infer_same_shape(call) && (!call->dtype || read_periods(call, &(Periods){0}));
}

static bool run_floor(Call *call) {
    Task *task = call->task;
    Tensor times = tensor_share(call_tensor(call, INPUT));
    Clocks clocks = {&times, .output = call->outputs, .location = call->operands[INPUT].location};
    Periods periods;
    call->outputs->dtype = with_seconds(call->dtype);
    bool done = read_periods(call, &periods) && call_zone(call, FLOOR_ZONE, &clocks.zone) &&
                convert_tensor(task, &times, call->outputs->dtype) && call_allocate(call, 0) &&
                clocks_floor(task, &clocks, periods) &&
                convert_tensor(task, call->outputs, call->dtype);
    tensor_release(&times);
    return done;
}

enum { FROM_UTC, TO_UTC };

static bool run_clocks(Call *call) {
    Clocks clocks = {call_tensor(call, INPUT), .output = call_allocate(call, 0),
                     .location = call->operands[INPUT].location};
    return clocks.output && call_zone(call, CLOCK_ZONE, &clocks.zone) &&
           (call->op->variant == TO_UTC ? clocks_to_utc : clocks_from_utc)(call->task, &clocks);
}

#define ZONE(summary, without)                                                                     \
    { "timezone", ARG_TEXT, summary, .absent = (without), .check = check_zone }
#define CLOCKS(op_name, direction)                                                                 \
    .name = (op_name), .variant = (direction), .infer = infer_same_shape, .run = run_clocks,       \
    .stream = stream_first_elementwise, .takes_unknown_rank = true, .cost = cost_of_calendar,      \
    .dtypes = DTYPE_RANGE(DTYPE_DATETIME_SECOND, DTYPE_DATETIME_NANO),                             \
    .arguments = {{"input", ARG_VALUE, "The times, in seconds or finer"},                          \
                  ZONE("A name such as Europe/Berlin, or an offset such as +02:00", NULL)}

static const Op ops[] = {
    {
        .name = "string_to_time",
        .summary = "Reads each string as a time of `dtype`, by default datetime64[us], rounding "
                   "down. One with an offset becomes UTC. An empty one is NaT.",
        .example = JSON({"input" : [ "31.03.2024", "" ], "format" : "%d.%m.%Y"}),
        .dtypes = DTYPES_DATETIME,
        .arguments =
            {
                {"input", ARG_TENSOR, "The strings to read", .dtypes = DTYPES_STRING},
                {"format", ARG_TEXT, "As for strptime", .absent = "ISO 8601",
                 .check = check_format},
                ZONE("Where the times that have no offset were read from the clock", "UTC"),
                {"coerce", ARG_FLAG, "Give NaT in place of an error", .fallback = DEFAULT(false)},
            },
        .infer = infer_same_shape,
        .takes_unknown_rank = true,
        .run = run_texts,
        .stream = stream_first_elementwise,
        .cost = cost_of_texts,
    },
    {
        .name = "time_format",
        .summary = "Writes each time as a string. With a format, NaT is the empty string.",
        .example = JSON({"input" : ["2024-03-31T01:30"], "timezone" : "Europe/Berlin"}),
        .dtypes = DTYPES_DATETIME,
        .arguments =
            {
                {"input", ARG_VALUE, "The times to write"},
                {"format", ARG_TEXT, "As for strftime", .absent = "ISO 8601",
                 .check = check_format},
                ZONE("The zone whose clocks to show", "UTC, with no offset"),
            },
        .outputs = {{.dtype = DTYPE_STRING}},
        .infer = infer_same_shape,
        .takes_unknown_rank = true,
        .run = run_texts,
        .stream = stream_first_elementwise,
        .cost = cost_of_texts,
    },
    {
        .name = "time_field",
        .summary =
            "One part of each time, as a number of `dtype`. Monday is day 0 of the week. NaT "
            "gives NaN, or -1 as an integer.",
        .example = JSON({"input" : [ "2024-03-31T14:05", "NaT" ], "field" : "dayofyear"}),
        .dtypes = DTYPE_RANGE(DTYPE_INT32, DTYPE_INT64) | DTYPE_BIT(DTYPE_FLOAT64),
        .arguments =
            {
                {"input", ARG_TENSOR, "The times to take apart", .dtypes = DTYPES_DATETIME},
                {"field", ARG_CHOICE, "The part to take", .choices = field_names},
                ZONE("The zone whose clocks to read", "UTC"),
            },
        .infer = infer_same_shape,
        .takes_unknown_rank = true,
        .run = run_field,
        .stream = stream_first_elementwise,
        .cost = cost_of_calendar,
    },
    {
        .name = "time_floor",
        .summary = "The start of the period that holds each time. Weeks start on Monday. Multiples "
                   "of a week or less count from 1970, and longer ones from the year 0.",
        .example = JSON({"input" : ["2024-03-31T14:50"], "unit" : "minute", "multiple" : 15}),
        .dtypes = DTYPE_RANGE(DTYPE_DATETIME_DAY, DTYPE_DATETIME_NANO) |
                  DTYPE_RANGE(DTYPE_TIMEDELTA_DAY, DTYPE_TIMEDELTA_NANO),
        .arguments =
            {
                {"input", ARG_VALUE, "The times or durations to round down, in days or finer"},
                {"unit", ARG_CHOICE, "What a period is made of", .choices = period_names},
                {"multiple", ARG_INTEGER, "How many of those", .fallback = DEFAULT(1),
                 .check = check_positive},
                ZONE("The zone by whose clocks a period starts. The result is still UTC", "UTC"),
            },
        .infer = infer_floor,
        .takes_unknown_rank = true,
        .run = run_floor,
        .stream = stream_first_elementwise,
        .cost = cost_of_calendar,
    },
    {
        CLOCKS("utc_to_local", FROM_UTC),
        .summary = "What the zone's clocks show at each UTC time.",
        .example = JSON({"input" : [ "2024-01-01", "2024-07-01" ], "timezone" : "Europe/Berlin"}),
    },
    {
        CLOCKS("local_to_utc", TO_UTC),
        .summary = "The UTC time at which the zone's clocks show each time. One that they skip or "
                   "show twice is an error.",
        .example = JSON({"input" : [ "2024-01-01", "2024-07-01" ], "timezone" : "Europe/Berlin"}),
    },
};

const Family times_family = {"Times", ops, COUNT_OF(ops)};
