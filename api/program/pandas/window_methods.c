/* rolling, expanding and ewm, which settle the windows and compute nothing yet. */
#include "api/program/pandas/window.h"
#include "api/program/python/objects.h"
#include "core/tensor/time.h"

#include <ctype.h>
#include <math.h>

enum { SELF };

/* With these, pandas' windows order or label the groups otherwise than its aggregates do. */
static bool check_grouping(Python *py, const GroupBy *by) {
    if (!by->as_index)
        return python_fail(py, "windows are not supported with as_index=False: leave it out, and "
                               "use reset_index");
    if (by->groups.may_be_empty || is_given(by->groups.times))
        return python_fail(py, "windows are not supported within a Grouper's bins: group by "
                               ".dt.floor(...)");
    return !by->groups.is_unsorted || by->groups.labels->count == 1 ||
           python_fail(py,
                       "windows are not supported for several keys with sort=False: leave it out");
}

static RowWindows windows_along(Python *py, Value self) {
    Along along = along_of(py, self);
    if (is_group_method(&along) && check_grouping(py, along.by) && along.by->groups.may_drop_rows) {
        along.kept = OP(py, "greater_equal", along.ids, int_value(0));
        along.ids = OP(py, "boolean_mask", along.ids, along.kept);
        along.positions = row_positions(py, along.ids);
    }
    return (RowWindows){along};
}

static bool read_count(Python *py, Value given, const char *name, int64_t *count) {
    if (!is_some(given))
        return true;
    return (given.type != &bool_type && python_integer(py, given, name, count) && *count >= 0) ||
           python_fail(py, "%s must be an int of 0 or more", name);
}

/* The arguments of window_bounds. With no `ahead`, a window ends with its own row. */
static void reach_along(Python *py, RowWindows *windows, Value keys, int64_t back, Value ahead) {
    Value bounds = OP(py, "window_bounds", keys, int_value(back), ahead, windows->along.ids);
    windows->before = output_at(py, bounds, EARLIER);
    windows->after = output_at(py, bounds, LATER);
}

static void reach_rows(Python *py, RowWindows *windows, int64_t before, int64_t after) {
    windows->before = int_value(before);
    windows->after = int_value(after);
    if (windows->along.by)
        reach_along(py, windows, windows->along.positions, before, windows->after);
}

typedef struct Extent {
    int64_t length; /* in rows or in ticks */
    bool is_centred, has_left_end, has_right_end;
} Extent;

static void set_rows(Python *py, RowWindows *windows, Extent extent) {
    int64_t ahead = extent.length == 0 ? -1 : extent.is_centred ? (extent.length - 1) / 2 : 0;
    reach_rows(py, windows, extent.length - 1 - ahead + extent.has_left_end,
               ahead - !extent.has_right_end);
}

/* The ends of a centred window of an odd length lie between ticks. */
static void set_duration(Python *py, RowWindows *windows, Value times, Extent extent) {
    if (extent.is_centred && extent.length % 2 == 1)
        extent.has_left_end = extent.has_right_end = true;
    int64_t back = extent.is_centred ? extent.length / 2 : extent.length;
    Value ahead = extent.is_centred      ? int_value(back - !extent.has_right_end)
                  : extent.has_right_end ? NONE
                                         : int_value(-1);
    reach_along(py, windows, along_sorted(py, &windows->along, times), back - !extent.has_left_end,
                ahead);
}

/* "2h", "7D" or "1h30min". 0 for any other text, and for one too long for an int64. */
static int128_t nanos_written(Text text) {
    static const char *const names[] = {"D", "h", "min", "s", "ms", "us", "ns"};
    int128_t total = 0;
    for (size_t at = 0, start; at < text.length && total <= INT64_MAX;) {
        int128_t count = 0;
        for (start = at;
             at < text.length && isdigit((unsigned char)text.bytes[at]) && count <= INT64_MAX; at++)
            count = 10 * count + (text.bytes[at] - '0');
        count = at == start ? 1 : count;
        for (start = at; at < text.length && !isdigit((unsigned char)text.bytes[at]);)
            at++;
        size_t unit = 0;
        while (unit < COUNT_OF(names) &&
               !text_is((Text){text.bytes + start, at - start}, names[unit]))
            unit++;
        if (unit == COUNT_OF(names))
            return 0;
        total += count * nanos_per_tick((TimeUnit)(TIME_DAY + unit));
    }
    return total;
}

static bool read_duration(Python *py, Value window, DType dtype, int64_t *ticks) {
    int128_t nanos = window.type == &str_type ? nanos_written(window.text) : 0;
    if (window.type == &timedelta_type) {
        const Traced *traced = array_read(py, named_array_of(py, window).values);
        const Tensor *span = traced ? trace_peek(py->trace, traced, py->at) : NULL;
        if (!span)
            return false;
        nanos = (int128_t) * (const int64_t *)span->data * nanos_per_tick(time_unit(span->dtype));
    }
    int64_t tick = nanos_per_tick(time_unit(dtype));
    if (nanos <= 0 || nanos > INT64_MAX || nanos % tick != 0)
        return python_fail(py,
                           "window must be a number of rows, or a whole number of the ticks of "
                           "%s in D, h, min, s, ms, us or ns, such as '90min'",
                           dtype_name(dtype));
    *ticks = (int64_t)(nanos / tick);
    return true;
}

/* pandas leaves the column out of a result if it equals the index, which only a run could tell. */
static bool read_on(Python *py, RowWindows *windows, Value on) {
    const DataFrame *frame = frame_of(windows->along.frame);
    if (!is_some(on))
        return true;
    if (!is_dataframe(windows->along.frame))
        return python_fail(py, "on= needs a DataFrame: select the column after rolling(...)");
    windows->on = frame_column(py, frame, on);
    if (!windows->on)
        return false;
    return (has_dtype(windows->on->values, DTYPES_TIME) &&
            (frame->index->count > 1 || !has_dtype(index_rows(frame->index), DTYPES_TIME))) ||
           python_fail(py,
                       "on= takes a column of times, beside an index of something else: use "
                       "set_index(%s) instead",
                       name_label(py, on).text);
}

static bool roll_by_time(Python *py, RowWindows *windows, Value window, Extent extent) {
    const RowIndex *index = frame_of(windows->along.frame)->index;
    Value times = windows->on ? windows->on->values : index_rows(index);
    if (!has_dtype(times, DTYPES_TIME) || (!windows->on && index->count > 1))
        return python_fail(py, "a window that is a duration needs an index of times: use "
                               "set_index, or name a column with on=");
    if (!read_duration(py, window, array_dtype(times), &extent.length))
        return false;
    set_duration(py, windows, times, extent);
    return true;
}

static bool roll_by_rows(Python *py, RowWindows *windows, Value window, Value min_periods,
                         Extent extent) {
    if (!is_some(window) || !read_count(py, window, "window", &extent.length))
        return python_fail(py, "window must be a number of rows or a duration");
    if (!is_some(min_periods))
        windows->min_periods = extent.length;
    set_rows(py, windows, extent);
    return windows->min_periods <= extent.length ||
           python_fail(py, "min_periods is %" PRId64 ": expected at most the window, %" PRId64,
                       windows->min_periods, extent.length);
}

static Value rolling(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { WINDOW = SELF + 1, MIN_PERIODS, CENTER, WIN_TYPE, ON, CLOSED };
    enum { RIGHT, BOTH, LEFT, NEITHER };
    static const char *const sides[] = {"right", "both", "left", "neither", NULL};
    RowWindows windows = windows_along(py, arguments[SELF]);
    Value window = arguments[WINDOW], center = arguments[CENTER];
    int closed;
    windows.min_periods = 1;
    if (!read_count(py, arguments[MIN_PERIODS], "min_periods", &windows.min_periods) ||
        !choice_argument(py, arguments[CLOSED], "closed", sides, &closed) ||
        !read_on(py, &windows, arguments[ON]))
        return NO_VALUE;
    if (is_some(center) && center.type != &bool_type)
        return refuse(py, "center must be True or False");
    Extent extent = {.is_centred = flag_or(py, center, false),
                     .has_left_end = closed == BOTH || closed == LEFT,
                     .has_right_end = closed <= BOTH};
    bool is_set = window.type == &str_type || window.type == &timedelta_type
                      ? roll_by_time(py, &windows, window, extent)
                      : roll_by_rows(py, &windows, window, arguments[MIN_PERIODS], extent);
    return is_set ? object_new(py, &rolling_type, &windows, sizeof windows) : NO_VALUE;
}

static Value expanding(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { MIN_PERIODS = SELF + 1 };
    RowWindows windows = windows_along(py, arguments[SELF]);
    windows.min_periods = !is_given(arguments[MIN_PERIODS]);
    if (arguments[MIN_PERIODS].type == &none_type)
        return refuse(py, "min_periods=None is not supported: give a number");
    if (!read_count(py, arguments[MIN_PERIODS], "min_periods", &windows.min_periods))
        return NO_VALUE;
    reach_rows(py, &windows, INT64_MAX, 0);
    return object_new(py, &rolling_type, &windows, sizeof windows);
}

enum { COM = SELF + 1, SPAN, HALFLIFE, ALPHA };

/* The centre of mass, from whichever of the four arguments is given. */
static bool read_decay(Python *py, const Value *arguments, double *com) {
    static const char *const names[] = {[COM] = "com", "span", "halflife", "alpha"};
    static const char *const ranges[] = {
        [COM] = "0 or more", "1 or more", "more than 0", "more than 0, and at most 1"};
    int given = 0, count = 0;
    for (int i = COM; i <= ALPHA; i++) {
        given = is_some(arguments[i]) ? i : given;
        count += is_some(arguments[i]);
    }
    double value;
    if (count != 1)
        return python_fail(py, "ewm needs exactly one of com, span, halflife and alpha");
    if (!python_real(py, arguments[given], names[given], &value))
        return false;
    *com = given == COM        ? value
           : given == SPAN     ? (value - 1) / 2
           : given == HALFLIFE ? 1 / (1 - exp(log(0.5) / value)) - 1
                               : (1 - value) / value;
    return (*com >= 0 && isfinite(*com) && (given == COM || value > 0)) ||
           python_fail(py, "%s is %g: expected %s", names[given], value, ranges[given]);
}

static Value ewm(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { MIN_PERIODS = ALPHA + 1, ADJUST, IGNORE_NA };
    RowWindows windows = windows_along(py, arguments[SELF]);
    double com;
    if (!read_decay(py, arguments, &com) ||
        !read_count(py, arguments[MIN_PERIODS], "min_periods", &windows.min_periods))
        return NO_VALUE;
    windows.alpha = 1 / (1 + com);
    windows.weighting = flag_or(py, arguments[ADJUST], true) ? "adjusted" : "recursive";
    windows.ignores_nan = flag_or(py, arguments[IGNORE_NA], false);
    return object_new(py, &ewm_type, &windows, sizeof windows);
}

const Function window_methods[] = {
    {"rolling",
     "self, window, min_periods=None, center=False, win_type!, on=None, closed=None, step!",
     rolling},
    {"expanding", "self, min_periods=1", expanding},
    {"ewm",
     "self, com=None, span=None, halflife=None, alpha=None, min_periods=0, adjust=True, "
     "ignore_na=False, times!",
     ewm},
    {0},
};
