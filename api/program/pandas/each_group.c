/* The function gets a stand-in for its Series. Arithmetic on that works on all the rows at once,
 * and its aggregates and windows are those of the GroupBy. Anything else is refused, and the caller
 * then goes through the groups one by one. */
#include "api/program/pandas/each_group.h"

#include "api/program/python/objects.h"

typedef enum Extent {
    EXTENT_ROWS,     /* each group's Series: a Series with the rows of all */
    EXTENT_GROUPS,   /* each group's scalar: a Series with a row for each group */
    EXTENT_WINDOW,   /* each group's rolling or ewm */
    EXTENT_POSITIONS /* each group's iloc */
} Extent;

/* The `object` of both types. That of a method has the extent of its result. */
typedef struct StandIn {
    const GroupBy *by;
    Value value;
    Extent extent;
    bool takes_rows;    /* a method's arguments may be stand-ins */
    bool only_keywords; /* by position, a Series' parameters are not the GroupBy's */
} StandIn;

static const Type stand_in_type, method_type;

static Value wrapped(Python *py, const Type *type, StandIn model) {
    return python_failed(py) ? NO_VALUE : object_new(py, type, &model, sizeof model);
}

static Value give_up(Python *py) {
    return refuse(py, "this needs each group by itself");
}

/* pandas promotes a NumPy scalar otherwise than a Series, but not among these dtypes. */
static bool is_wide(Value series) {
    Value values = series_column(series)->values;
    return array_dtype(values) == DTYPE_INT64 || array_dtype(values) == DTYPE_FLOAT64 ||
           !has_dtype(values, DTYPES_NUMBER);
}

static Value stand_in(Python *py, const GroupBy *by, Value value, Extent extent) {
    const RowIndex *index =
        extent == EXTENT_GROUPS ? by->groups.labels : frame_of(by->values)->index;
    bool fits = is_series(value) && is_wide(value) && index_is_same(frame_of(value)->index, index);
    if (is_given(value) && extent != EXTENT_WINDOW && !fits)
        return give_up(py);
    return wrapped(py, &stand_in_type, (StandIn){by, value, extent});
}

static bool is_constant(Value value) {
    return is_number(value) || value.type == &str_type || value.type == &none_type ||
           value.type == &timestamp_type || value.type == &timedelta_type || python_class(value) ||
           (is_array(value) && array_rank(value) == 0);
}

static bool has_extent(Value value, Extent extent) {
    return value.type == &stand_in_type && ((const StandIn *)value.object)->extent == extent;
}

/* An operand as a constant or as a Series of that extent. */
static Value operand(Python *py, const GroupBy *by, Value value, Extent extent) {
    if (is_constant(value))
        return value;
    const StandIn *given = value.type == &stand_in_type ? value.object : NULL;
    if (!given || given->by != by || given->extent > EXTENT_GROUPS)
        return give_up(py);
    if (given->extent == extent)
        return given->value;
    const NamedArray *column = series_column(given->value);
    Value rows = OP(py, "gather", column->values, OP(py, "maximum", by->groups.ids, int_value(0)));
    return series_new(py, frame_of(by->values)->index, with_values(column, rows));
}

/* Scalars follow NumPy's arithmetic, and not a Series'. */
static Value bare(Value value) {
    return is_series(value) && has_dtype(series_column(value)->values, DTYPES_BOOL | DTYPES_NUMBER)
               ? series_column(value)->values
               : value;
}

static Value of_groups(Python *py, const GroupBy *by, Value result) {
    if (is_array(result))
        result = series_new(py, by->groups.labels, (NamedArray){NONE, result});
    return stand_in(py, by, result, EXTENT_GROUPS);
}

static Value binary(Python *py, Operator operation, Value left, Value right) {
    const GroupBy *by = ((const StandIn *)(left.type == &stand_in_type ? left : right).object)->by;
    bool has_rows = has_extent(left, EXTENT_ROWS) || has_extent(right, EXTENT_ROWS);
    Extent extent = has_rows ? EXTENT_ROWS : EXTENT_GROUPS;
    left = operand(py, by, left, extent);
    right = operand(py, by, right, extent);
    if (operation == OPERATOR_MATMUL)
        return give_up(py);
    return has_rows ? stand_in(py, by, python_binary(py, operation, left, right), extent)
                    : of_groups(py, by, python_binary(py, operation, bare(left), bare(right)));
}

static Value unary(Python *py, Operator operation, Value self) {
    const StandIn *own = self.object;
    if (own->extent == EXTENT_GROUPS)
        return of_groups(py, own->by, python_unary(py, operation, bare(own->value)));
    Value rows = operand(py, own->by, self, EXTENT_ROWS);
    return stand_in(py, own->by, python_unary(py, operation, rows), EXTENT_ROWS);
}

static Value call_method(Python *py, Value self, const Arguments *arguments) {
    const StandIn *method = self.object;
    if (method->only_keywords && arguments->count > arguments->keyword_count)
        return give_up(py);
    Arguments passed = *arguments;
    Value *values = python_allocate(py, arguments->count, sizeof *values);
    for (size_t i = 0; values && i < arguments->count; i++)
        values[i] = method->takes_rows || is_constant(arguments->values[i])
                        ? operand(py, method->by, arguments->values[i], EXTENT_ROWS)
                        : give_up(py);
    passed.values = values;
    if (python_failed(py))
        return NO_VALUE;
    return stand_in(py, method->by, python_call(py, method->value, &passed), method->extent);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static const char *const elementwise[] = {"abs",   "round", "clip",   "fillna",  "isna",    "notna",
                                          "where", "mask",  "isnull", "notnull", "between", NULL};
static const char *const along_rows[] = {"shift",      "diff",   "cumsum",      "cumprod",
                                         "cummin",     "cummax", "ffill",       "bfill",
                                         "pct_change", "rank",   "interpolate", NULL};
static const char *const positional[] = {"quantile", "shift", "diff", "pct_change", NULL};
static const char *const windows[] = {"rolling", "expanding", "ewm", NULL};
static const char *const aggregates[] = {"sum",     "mean",  "median",   "min", "max", "std", "var",
                                         "nunique", "count", "quantile", "any", "all", NULL};

static Value attribute(Python *py, Value self, const char *name) {
    const StandIn *own = self.object;
    const GroupBy *by = own->by;
    if (own->extent == EXTENT_WINDOW || (own->extent == EXTENT_ROWS && is_among(name, elementwise)))
        return wrapped(py, &method_type,
                       (StandIn){by, python_attribute(py, own->value, name), EXTENT_ROWS,
                                 own->extent == EXTENT_ROWS});
    if (own->extent != EXTENT_ROWS)
        return give_up(py);
    if (strcmp(name, "iloc") == 0)
        return stand_in(py, by, own->value, EXTENT_POSITIONS);
    Value grouped =
        groupby_new(py, &groupby_type,
                    &(GroupBy){own->value, own->value, by->groups, true, .keeps_rows = true});
    if (strcmp(name, "size") == 0)
        return stand_in(py, by, METHOD0(py, grouped, "size"), EXTENT_GROUPS);
    Extent extent = is_among(name, aggregates) ? EXTENT_GROUPS
                    : is_among(name, windows)  ? EXTENT_WINDOW
                                               : EXTENT_ROWS;
    if (extent == EXTENT_ROWS && !is_among(name, along_rows))
        return give_up(py);
    return wrapped(
        py, &method_type,
        (StandIn){by, python_attribute(py, grouped, name), extent,
                  .only_keywords = extent != EXTENT_WINDOW && !is_among(name, positional)});
}

/* iloc[0] and iloc[-1] */
static Value item(Python *py, Value self, Value key) {
    const StandIn *own = self.object;
    const Groups *groups = &own->by->groups;
    if (own->extent != EXTENT_POSITIONS || key.type != &int_type || key.integer < -1 ||
        key.integer > 0 || groups->may_be_empty)
        return give_up(py);
    const NamedArray *column = series_column(own->value);
    Value picked = OP(py, "unsorted_segment_pick", column->values, groups->ids, NO_VALUE,
                      bool_value(false), str_value(key.integer == 0 ? "first" : "last"));
    Value series = series_new(py, groups->labels, with_values(column, output_at(py, picked, 0)));
    return stand_in(py, own->by, series, EXTENT_GROUPS);
}

static Value condition(Python *py, Value self) {
    (void)self;
    return give_up(py);
}

static Value is_instance(Python *py, Value value, Value class) {
    (void)value;
    (void)class;
    return give_up(py);
}

static const Type stand_in_type = {"Series",
                                   .attribute = attribute,
                                   .item = item,
                                   .unary = unary,
                                   .binary = binary,
                                   .condition = condition,
                                   .is_instance = is_instance};
static const Type method_type = {"method", .call = call_method};

Value call_with_first(Python *py, Value function, Value first, const Arguments *rest) {
    Value list = list_new(py, &first, 1);
    for (size_t i = 0; i < rest->count; i++)
        list_append(py, list, rest->values[i]);
    if (python_failed(py))
        return NO_VALUE;
    Arguments all = *rest;
    all.values = sequence_of(list)->items;
    all.count++;
    return python_call(py, function, &all);
}

/* `len`, and those of NumPy's functions that only call the Series' method of their name. */
static Value call_function(Python *py, Value function, Value series, const Arguments *rest) {
    static const char *const passed_on[] = {"sum", "mean", "min", "max", NULL};
    const Function *row =
        function.type == &function_type && !rest->count ? function.constant : NULL;
    if (row && row == builtin_find("len"))
        return attribute(py, series, "size");
    if (row && is_among(row->name, passed_on) && row != builtin_find(row->name))
        return METHOD0(py, series, row->name);
    return call_with_first(py, function, series, rest);
}

bool call_on_all_groups(Python *py, const GroupBy *by, Value function, const Arguments *rest,
                        EachResult *result) {
    const Location *at = py->at;
    Value series = stand_in(py, by, by->values, EXTENT_ROWS);
    Value value = is_given(series) ? call_function(py, function, series, rest) : NO_VALUE;
    py->at = at;
    if (python_failed(py)) {
        if (py->task->error.code == ERROR_BAD_PROGRAM)
            task_clear_error(py->task);
        return false;
    }
    const StandIn *given = value.type == &stand_in_type ? value.object : NULL;
    if (!given || given->by != by || given->extent > EXTENT_GROUPS)
        return false;
    *result = (EachResult){*series_column(given->value), given->extent == EXTENT_ROWS};
    return true;
}
