/* The types Rolling and ExponentialMovingWindow, and the statistics that they give. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/window.h"
#include "api/program/python/objects.h"

#include <math.h>

enum { SELF };

static bool is_named(Python *py, const NamedArray *column, const NamedArray *items, size_t count) {
    return is_some(column->name) && named_find(py, items, count, column->name);
}

Value measured_columns(Python *py, const RowWindows *windows) {
    Value frame = windows->along.frame;
    if (!is_dataframe(frame))
        return frame;
    const RowIndex *keys =
        is_group_method(&windows->along) ? windows->along.by->groups.labels : NULL;
    const DataFrame *all = frame_of(frame);
    NamedArray *kept = columns_allocate(py, all->count);
    size_t count = 0;
    for (size_t i = 0; kept && i < all->count; i++)
        if (!(keys && is_named(py, &all->columns[i], keys->levels, keys->count)) &&
            !(windows->on && is_named(py, &all->columns[i], windows->on, 1)))
            kept[count++] = all->columns[i];
    return dataframe_new(py, all->index, kept, count);
}

/* Within groups, selecting makes `on` the index. */
static Value select_columns(Python *py, Value self, Value key) {
    RowWindows windows = *windows_of(self);
    Value frame = windows.along.frame;
    if (!is_dataframe(frame) || windows.is_selected)
        return refuse(py, "its columns are already selected: select them once");
    const RowIndex *index = frame_of(frame)->index;
    if (is_group_method(&windows.along)) {
        frame = measured_columns(py, &windows);
        index = windows.on ? index_new(py, windows.on, 1, false) : index;
        windows.on = NULL;
    }
    if (!is_given(frame))
        return NO_VALUE;
    if (key.type == &list_type) {
        frame = frame_select(py, frame, key);
        windows.along.frame =
            is_given(frame) ? frame_like(py, frame, index, frame_of(frame)->columns) : NO_VALUE;
    } else {
        const NamedArray *column = frame_column(py, frame_of(frame), key);
        windows.along.frame = column ? series_new(py, index, *column) : NO_VALUE;
    }
    windows.is_selected = true;
    return python_failed(py) ? NO_VALUE : object_new(py, self.type, &windows, sizeof windows);
}

static Value windows_attribute(Python *py, Value self, const char *name) {
    Owner owner = self.type == &ewm_type ? OWNER_EWM : OWNER_ROLLING;
    Value member = pandas_member(py, owner, self, name), frame = windows_of(self)->along.frame;
    if (is_given(member) || python_failed(py))
        return member;
    return is_dataframe(frame) &&
                   named_find(py, frame_of(frame)->columns, frame_of(frame)->count, str_value(name))
               ? select_columns(py, self, str_value(name))
               : refuse_pandas_member(py, owner, name);
}

const Type rolling_type = {"Rolling", .attribute = windows_attribute, .item = select_columns};
const Type ewm_type = {"ExponentialMovingWindow", .attribute = windows_attribute,
                       .item = select_columns};

/* Results */

/* The keys of each sorted row, and then its labels. */
static const RowIndex *grouped_index(Python *py, const Along *along) {
    const RowIndex *keys = along->by->groups.labels, *index = frame_of(along->frame)->index;
    NamedArray *levels = columns_allocate(py, keys->count + index->count);
    for (size_t i = 0; levels && i < keys->count + index->count; i++) {
        bool is_key = i < keys->count;
        const NamedArray *level = is_key ? &keys->levels[i] : &index->levels[i - keys->count];
        levels[i] = with_values(level, is_key ? OP(py, "gather", level->values, along->ids)
                                              : along_sorted(py, along, level->values));
    }
    return index_new(py, levels, keys->count + index->count, index->is_unique);
}

/* `on` goes back where it was among the columns, or else last. */
static Value with_on(Python *py, const RowWindows *windows, Value result, Value times) {
    const DataFrame *source = frame_of(windows->along.frame), *frame = frame_of(result);
    NamedArray *columns = columns_allocate(py, frame->count + 1);
    size_t place = 0;
    for (size_t i = 0; i < source->count && !is_named(py, &source->columns[i], windows->on, 1); i++)
        place += named_find(py, frame->columns, frame->count, source->columns[i].name) != NULL;
    for (size_t i = 0; columns && i <= frame->count; i++)
        columns[i] = i == place ? with_values(windows->on, times) : frame->columns[i - (i > place)];
    return dataframe_new(py, frame->index, columns, frame->count + 1);
}

typedef struct Statistic {
    const Function *function;
    const RowWindows *windows;
    Value first, second; /* the last arguments of its op */
} Statistic;

enum { PLAIN, COUNT, EXPONENTIAL_MEAN, EXPONENTIAL_VARIANCE, EXPONENTIAL_STD };

/* pandas takes infinities for missing values, except to count. */
static Value numbers_of(Python *py, const Statistic *statistic, const NamedArray *column) {
    if (statistic->function->variant == COUNT)
        return array_cast(py, is_present(py, column->values), DTYPE_FLOAT64);
    if (!has_dtype(column->values, DTYPES_BOOL | DTYPES_NUMBER))
        return refuse_column(py, statistic->function->name, column);
    Value numbers = array_cast(py, column->values, DTYPE_FLOAT64);
    return has_dtype(column->values, DTYPES_FLOAT)
               ? OP(py, "where", OP(py, "is_inf", numbers), float_value(NAN), numbers)
               : numbers;
}

/* For an alpha of one half, and only then, pandas' mean weighs a value by the gap before it. */
static Value smoothed(Python *py, const Statistic *statistic, Value numbers) {
    const RowWindows *windows = statistic->windows;
    int variant = statistic->function->variant;
    bool is_elapsed = variant == EXPONENTIAL_MEAN && windows->alpha == 0.5 &&
                      strcmp(windows->weighting, "recursive") == 0;
    Value result =
        OP(py, statistic->function->op, numbers, float_value(windows->alpha),
           str_value(is_elapsed ? "elapsed" : windows->weighting), int_value(windows->min_periods),
           bool_value(windows->ignores_nan), windows->along.ids);
    return variant == EXPONENTIAL_STD ? OP(py, "sqrt", result) : result;
}

static Value measure_column(Python *py, const NamedArray *column, const void *context) {
    const Statistic *statistic = context;
    const RowWindows *windows = statistic->windows;
    Value numbers = along_sorted(py, &windows->along, numbers_of(py, statistic, column));
    Value arguments[] = {numbers,          windows->before,
                         windows->after,   int_value(windows->min_periods),
                         statistic->first, statistic->second};
    size_t count = COUNT_OF(arguments) - !is_given(statistic->first) - !is_given(statistic->second);
    Value result = statistic->function->variant >= EXPONENTIAL_MEAN
                       ? smoothed(py, statistic, numbers)
                       : apply_op(py, statistic->function->op, DTYPE_UNKNOWN, arguments, count);
    return is_group_method(&windows->along) ? result : along_restored(py, &windows->along, result);
}

static Value measure(Python *py, const Statistic *statistic, Value numeric_only) {
    const RowWindows *windows = statistic->windows;
    const Along *along = &windows->along;
    Value result = numeric_columns(py, measured_columns(py, windows), numeric_only, DTYPES_NUMBER);
    result = frame_map(py, result, measure_column, statistic);
    bool is_grouped = is_group_method(along);
    if (is_grouped && is_given(result))
        result = frame_like(py, result, grouped_index(py, along), frame_of(result)->columns);
    if (windows->on && is_dataframe(result))
        result = with_on(py, windows, result,
                         is_grouped ? along_sorted(py, along, windows->on->values)
                                    : windows->on->values);
    return result;
}

static Value plain(Python *py, const Function *function, const Value *arguments) {
    return measure(py, &(Statistic){function, windows_of(arguments[SELF])}, arguments[SELF + 1]);
}

static Value median(Python *py, const Function *function, const Value *arguments) {
    Statistic statistic = {function, windows_of(arguments[SELF]), float_value(0.5),
                           str_value("midpoint")};
    return measure(py, &statistic, arguments[SELF + 1]);
}

static Value deviation(Python *py, const Function *function, const Value *arguments) {
    enum { DDOF = SELF + 1, NUMERIC_ONLY };
    int64_t ddof = 1;
    if (is_given(arguments[DDOF]) && !python_integer(py, arguments[DDOF], "ddof", &ddof))
        return NO_VALUE;
    return measure(py, &(Statistic){function, windows_of(arguments[SELF]), int_value(ddof)},
                   arguments[NUMERIC_ONLY]);
}

static Value quantile(Python *py, const Function *function, const Value *arguments) {
    enum { Q = SELF + 1, INTERPOLATION, NUMERIC_ONLY };
    double q;
    if (!python_real(py, arguments[Q], "q", &q))
        return NO_VALUE;
    Statistic statistic = {function, windows_of(arguments[SELF]), float_value(q),
                           arguments[INTERPOLATION]};
    return measure(py, &statistic, arguments[NUMERIC_ONLY]);
}

#define PLAIN_PARAMETERS "self, numeric_only=False"

const Function rolling_statistics[] = {
    {"count", PLAIN_PARAMETERS, plain, "rolling_sum", COUNT},
    {"sum", PLAIN_PARAMETERS, plain, "rolling_sum"},
    {"mean", PLAIN_PARAMETERS, plain, "rolling_mean"},
    {"min", PLAIN_PARAMETERS, plain, "rolling_min"},
    {"max", PLAIN_PARAMETERS, plain, "rolling_max"},
    {"median", PLAIN_PARAMETERS, median, "rolling_quantile"},
    {"var", "self, ddof=1, numeric_only=False", deviation, "rolling_variance"},
    {"std", "self, ddof=1, numeric_only=False", deviation, "rolling_std"},
    {"quantile", "self, q, interpolation='linear', numeric_only=False", quantile,
     "rolling_quantile"},
    {0},
};

const Function ewm_statistics[] = {
    {"mean", PLAIN_PARAMETERS, plain, "exponential_mean", EXPONENTIAL_MEAN},
    {"var", "self, *, numeric_only=False", plain, "exponential_variance", EXPONENTIAL_VARIANCE},
    {"std", "self, *, numeric_only=False", plain, "exponential_variance", EXPONENTIAL_STD},
    {0},
};
