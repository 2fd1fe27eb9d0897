/* Cutting times into bins, as resample does.
 *
 * A time is first a number: its ticks for a fixed step, and else its day or its month by the local
 * calendar. Bins are then counted from the one that holds the first time. */
#include "api/program/pandas/groupby.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

enum { MONTHS = 12, WEEKDAYS = 7, MAX_MULTIPLE = 1000000000 };

typedef struct Frequency {
    const char *name;
    TimeUnit unit;  /* TIME_DAY or TIME_MONTH for one that follows the calendar */
    int length;     /* in that unit */
    bool marks_end; /* of its period, so its bins are closed and labelled on the right */
    const char *usual_anchor;
} Frequency;

static const Frequency frequencies[] = {
    {"ns", TIME_NANO, 1},
    {"us", TIME_MICRO, 1},
    {"ms", TIME_MILLI, 1},
    {"s", TIME_SECOND, 1},
    {"min", TIME_MINUTE, 1},
    {"h", TIME_HOUR, 1},
    {"D", TIME_DAY, 1},
    {"d", TIME_DAY, 1},
    {"W", TIME_DAY, WEEKDAYS, true, "SUN"},
    {"MS", TIME_MONTH, 1},
    {"ME", TIME_MONTH, 1, true},
    {"QS", TIME_MONTH, 3, false, "JAN"},
    {"QE", TIME_MONTH, 3, true, "DEC"},
    {"YS", TIME_MONTH, MONTHS, false, "JAN"},
    {"YE", TIME_MONTH, MONTHS, true, "DEC"},
};

/* Each from the one that 1970 starts with. */
static const char *const weekdays[] = {"THU", "FRI", "SAT", "SUN", "MON", "TUE", "WED", NULL};
static const char *const months[] = {"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL",
                                     "AUG", "SEP", "OCT", "NOV", "DEC", NULL};

typedef enum Origin { ORIGIN_START_DAY, ORIGIN_START, ORIGIN_EPOCH } Origin;

typedef struct Bins {
    const NamedArray *times;
    const Frequency *frequency;
    int64_t multiple;
    int64_t anchor; /* a day or a month that has an edge */
    int64_t step;   /* ticks, if it is fixed */
    bool closes_right, labels_right;
    Origin origin;
} Bins;

static bool is_fixed(const Bins *bins) {
    return bins->frequency->unit > TIME_DAY;
}

static int position_among(Text text, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (text_is(text, names[i]))
            return i;
    return -1;
}

/* "15min", "W-MON" or "2QS". */
static bool scan_rule(Text rule, Bins *bins) {
    size_t at = 0, dash;
    int64_t multiple = 0;
    for (; at < rule.length && rule.bytes[at] >= '0' && rule.bytes[at] <= '9'; at++)
        if ((multiple = 10 * multiple + rule.bytes[at] - '0') > MAX_MULTIPLE)
            return false;
    bins->multiple = at ? multiple : 1;
    for (dash = at; dash < rule.length && rule.bytes[dash] != '-';)
        dash++;
    for (size_t i = 0; i < COUNT_OF(frequencies); i++)
        if (text_is((Text){rule.bytes + at, dash - at}, frequencies[i].name))
            bins->frequency = &frequencies[i];
    const Frequency *frequency = bins->frequency;
    if (!frequency || bins->multiple == 0)
        return false;
    if (!frequency->usual_anchor)
        return dash == rule.length;
    Text anchor = dash < rule.length ? (Text){rule.bytes + dash + 1, rule.length - dash - 1}
                                     : text_of(frequency->usual_anchor);
    bins->anchor = position_among(anchor, frequency->unit == TIME_DAY ? weekdays : months);
    return bins->anchor >= 0;
}

static bool read_choice(Python *py, Value given, const char *name, const char *const *choices,
                        int *choice) {
    if (!is_some(given))
        return true;
    *choice = given.type == &str_type ? position_among(given.text, choices) : -1;
    Label expected = {""};
    for (size_t i = 0; choices[i]; i++)
        label_append(&expected, "%s'%s'", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    return *choice >= 0 ||
           python_fail(py, "this %s is not supported: expected %s", name, expected.text);
}

static bool read_options(Python *py, const Binning *binning, Bins *bins) {
    static const char *const sides[] = {"left", "right", NULL};
    static const char *const origins[] = {"start_day", "start", "epoch", NULL};
    int usual = bins->frequency->marks_end, closed = usual, label = usual, origin = 0;
    if (!read_choice(py, binning->closed, "closed", sides, &closed) ||
        !read_choice(py, binning->label, "label", sides, &label) ||
        !read_choice(py, binning->origin, "origin", origins, &origin))
        return false;
    bins->closes_right = closed;
    bins->labels_right = label;
    bins->origin = (Origin)origin;
    if (closed != usual && !is_fixed(bins) && bins->frequency->length != WEEKDAYS)
        return python_fail(py, "closed='%s' is not supported with %s: leave it out", sides[closed],
                           bins->frequency->name);
    return origin != ORIGIN_EPOCH || !bins->times->timezone ||
           python_fail(py, "origin='epoch' is not supported for times with a zone");
}

static bool read_step(Python *py, Bins *bins) {
    DType dtype = array_dtype(bins->times->values);
    int128_t nanos = (int128_t)bins->multiple * nanos_per_tick(bins->frequency->unit);
    int64_t tick = nanos_per_tick(time_unit(dtype));
    bins->step = (int64_t)(nanos / tick);
    return (nanos % tick == 0 && nanos <= INT64_MAX) ||
           python_fail(py, "the rule is no whole number of the ticks of %s, or is too long",
                       dtype_name(dtype));
}

static bool read_bins(Python *py, const Binning *binning, Bins *bins) {
    Text rule;
    if (!is_datetime(bins->times->values))
        return python_fail(py,
                           "bins of time need times, and found %s: name a column of them, as "
                           "in resample(rule, on='time')",
                           dtype_name(array_dtype(bins->times->values)));
    if (!python_text(py, binning->rule, "the rule", &rule))
        return false;
    if (!scan_rule(rule, bins))
        return python_fail(py,
                           "the rule '%s' is not supported: expected s, min, h, D, W, W-MON, "
                           "MS, ME, QS, QE, YS or YE, or a multiple such as 15min",
                           text_label(rule).text);
    return read_options(py, binning, bins) && (!is_fixed(bins) || read_step(py, bins));
}

/* Arithmetic on int64. What comes of a NaT is rubbish, and is masked at the end. */

static Value plus(Python *py, Value numbers, int64_t constant) {
    return constant == 0 ? numbers : OP(py, "add", numbers, int_value(constant));
}

static Value times_by(Python *py, Value numbers, int64_t factor) {
    return factor == 1 ? numbers : OP(py, "multiply", numbers, int_value(factor));
}

static Value over(Python *py, Value numbers, int64_t divisor) {
    return divisor == 1 ? numbers : OP(py, "floordiv", numbers, int_value(divisor));
}

/* The local day or month of each time, and back to the time at which one starts. */
static Value local_number(Python *py, const Bins *bins, Value times, TimeUnit unit) {
    if (bins->times->timezone)
        times = OP(py, "utc_to_local", times, str_value(bins->times->timezone));
    return ticks_of(py, OP_AS(py, datetime_dtype(unit), "cast", times));
}

static Value start_of(Python *py, const Bins *bins, Value numbers, TimeUnit unit) {
    Value times = OP_AS(py, array_dtype(bins->times->values), "cast",
                        OP_AS(py, datetime_dtype(unit), "bitcast", numbers));
    return bins->times->timezone ? OP(py, "local_to_utc", times, str_value(bins->times->timezone))
                                 : times;
}

/* The ticks at the left edge of the first bin. */
static Value first_edge(Python *py, const Bins *bins, Value first) {
    Value ticks = ticks_of(py, first), origin = bins->origin == ORIGIN_START ? ticks : int_value(0);
    if (bins->origin == ORIGIN_START_DAY)
        origin =
            ticks_of(py, start_of(py, bins, local_number(py, bins, first, TIME_DAY), TIME_DAY));
    Value since = plus(py, OP(py, "subtract", ticks, origin), -bins->closes_right);
    return OP(py, "add", origin, times_by(py, over(py, since, bins->step), bins->step));
}

/* Edge k is the day or the month anchor + k * length. This gives the last edge at or before each
 * time, or for bins that close on the right, the first at or after it. */
static Value edge_near(Python *py, const Bins *bins, Value times) {
    int length = bins->frequency->length;
    Value numbers = local_number(py, bins, times, bins->frequency->unit);
    return over(py, plus(py, numbers, (bins->closes_right ? length - 1 : 0) - bins->anchor),
                length);
}

/* What the bins are counted from. */
static Value base_of(Python *py, const Bins *bins, Value first) {
    return is_fixed(bins) ? first_edge(py, bins, first) : edge_near(py, bins, first);
}

static Value bin_of_rows(Python *py, const Bins *bins, Value base) {
    Value times = bins->times->values;
    if (is_fixed(bins))
        return over(py, OP(py, "subtract", ticks_of(py, times), plus(py, base, bins->closes_right)),
                    bins->step);
    Value edges = OP(py, "subtract", edge_near(py, bins, times), base);
    return over(py, plus(py, edges, bins->closes_right ? bins->multiple - 1 : 0), bins->multiple);
}

static Value label_of_bins(Python *py, const Bins *bins, Value base, Value numbers) {
    const Frequency *frequency = bins->frequency;
    if (is_fixed(bins))
        return OP_AS(
            py, array_dtype(bins->times->values), "bitcast",
            OP(py, "add", base, times_by(py, plus(py, numbers, bins->labels_right), bins->step)));
    numbers = plus(py, numbers, bins->labels_right - bins->closes_right);
    Value edges = OP(py, "add", base, times_by(py, numbers, bins->multiple));
    edges = plus(py, times_by(py, edges, frequency->length), bins->anchor);
    if (frequency->unit == TIME_DAY || !frequency->marks_end)
        return start_of(py, bins, edges, frequency->unit);
    Value next_months = OP_AS(py, DTYPE_DATETIME_MONTH, "bitcast", plus(py, edges, 1));
    Value next_days = ticks_of(py, OP_AS(py, DTYPE_DATETIME_DAY, "cast", next_months));
    return start_of(py, bins, plus(py, next_days, -1), TIME_DAY);
}

static Value pick(Python *py, Value values, Value ids, Value count, const char *which) {
    return output_at(
        py, OP(py, "unsorted_segment_pick", values, ids, count, NO_VALUE, str_value(which)), 0);
}

static Groups groups_of_bins(Python *py, const Bins *bins, Value ids) {
    Value times = bins->times->values;
    return (Groups){OP(py, "where", is_missing(py, times), int_value(-1), ids),
                    .may_drop_rows = true, .may_be_empty = true, .times = times};
}

static Groups bin_all_rows(Python *py, const Bins *bins) {
    Value times = bins->times->values, zeros = OP_AS(py, DTYPE_INT64, "zeros_like", times);
    Value base = base_of(py, bins, pick(py, times, zeros, int_value(1), "min"));
    Groups groups = groups_of_bins(py, bins, bin_of_rows(py, bins, base));
    Value labels = label_of_bins(py, bins, base, row_positions(py, group_sizes(py, &groups)));
    NamedArray level = with_values(bins->times, labels);
    groups.labels = index_new(py, &level, 1, true);
    return groups;
}

/* Each group has its own run of bins, after those of the group before. */
static Groups bin_each_group(Python *py, const Bins *bins, const Groups *within) {
    Value has_group = OP(py, "greater_equal", within->ids, int_value(0));
    Value owners = OP(py, "maximum", within->ids, int_value(0));
    Value bases = base_of(py, bins, pick(py, bins->times->values, within->ids, NO_VALUE, "min"));
    Value local =
        groups_of_bins(py, bins, bin_of_rows(py, bins, OP(py, "gather", bases, owners))).ids;
    Value counts = plus(py, pick(py, local, within->ids, NO_VALUE, "max"), 1);
    Value ends = OP(py, "cumsum", counts), starts = OP(py, "subtract", ends, counts);
    Value ids = OP(py, "add", local, OP(py, "gather", starts, owners));
    Groups groups = groups_of_bins(py, bins, OP(py, "where", has_group, ids, int_value(-1)));

    Value numbers = row_positions(py, group_sizes(py, &groups));
    owners = OP(py, "searchsorted", ends, numbers, str_value("right"));
    numbers = OP(py, "subtract", numbers, OP(py, "gather", starts, owners));
    Value labels = label_of_bins(py, bins, OP(py, "gather", bases, owners), numbers);
    groups.labels = labels_with_level(py, within, owners, with_values(bins->times, labels));
    return groups;
}

Groups groups_by_time(Python *py, const NamedArray *times, const Binning *binning,
                      const Groups *within) {
    Bins bins = {times};
    if (python_failed(py) || !read_bins(py, binning, &bins))
        return (Groups){0};
    return within ? bin_each_group(py, &bins, within) : bin_all_rows(py, &bins);
}
