/* Several figures for each group of one column: describe, ohlc, quantiles and value_counts. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

enum { SELF };

/* A column of a summary. */
typedef struct Figure {
    const char *name, *aggregate;
    double q;
} Figure;

static const Figure description[] = {
    {"count", "count"},
    {"mean", "mean"},
    {"std", "std"},
    {"min", "min"},
    {"25%", "quantile", 0.25},
    {"50%", "quantile", 0.5},
    {"75%", "quantile", 0.75},
    {"max", "max"},
};
static const Figure prices[] = {
    {"open", "first"}, {"high", "max"}, {"low", "min"}, {"close", "last"}};

static bool check_one_column(Python *py, const Function *function, const GroupBy *by,
                             DTypeSet dtypes) {
    if (!is_series(by->values))
        return python_fail(py, "%s of groups takes one column: select it first", function->name);
    return has_dtype(series_column(by->values)->values, dtypes) ||
           python_fail(py, "%s of groups takes %s", function->name, dtype_set_label(dtypes).text);
}

enum { DESCRIBE, OHLC };

static Value summary(Python *py, const Function *function, const Value *arguments) {
    const GroupBy *by = groupby_of(arguments[SELF]);
    bool describes = function->variant == DESCRIBE;
    if (!check_one_column(py, function, by, DTYPE_BIT(DTYPE_INT64) | DTYPE_BIT(DTYPE_FLOAT64)))
        return NO_VALUE;
    if (describes && !by->rule.is_sorted)
        return refuse(py, "describe of groups needs sort=True");
    const Shape *rows = describes ? array_shape(py, series_column(by->values)->values) : NULL;
    if (rows && rows->dims[0] == 0)
        return refuse(py, "describe of groups needs at least one row: use agg");
    const Figure *figures = describes ? description : prices;
    size_t count = describes ? COUNT_OF(description) : COUNT_OF(prices);
    Value grouped =
        groupby_new(py, &groupby_type, &(GroupBy){by->values, by->values, by->groups, true});
    NamedArray columns[COUNT_OF(description)];
    for (size_t i = 0; i < count; i++) {
        Value q = float_value(figures[i].q);
        Value series = pandas_call(py, grouped, figures[i].aggregate, &q, figures[i].q > 0);
        if (!is_given(series))
            return NO_VALUE;
        Value values = series_column(series)->values;
        columns[i] = (NamedArray){str_value(figures[i].name),
                                  describes ? array_cast(py, values, DTYPE_FLOAT64) : values};
    }
    return groupby_result(py, by, dataframe_new(py, by->groups.labels, columns, count));
}

/* The results of each q, end to end, become each group's results in turn. */
static Value interleaved(Python *py, Value parts) {
    return OP(py, "reshape", OP(py, "stack", parts, int_value(1)), TUPLE(py, int_value(-1)));
}

Value several_quantiles(Python *py, Value self, const Sequence *qs, Value interpolation) {
    const GroupBy *by = groupby_of(self);
    if (!is_series(by->values) || !by->as_index)
        return refuse(py, "several quantiles of groups take one column, and as_index=True");
    Value numbers = row_positions(py, index_rows(by->groups.labels));
    Value zeros = OP_AS(py, DTYPE_FLOAT64, "zeros_like", numbers);
    Value owners = list_new(py, NULL, 0), levels = list_new(py, NULL, 0);
    Value results = list_new(py, NULL, 0);
    for (size_t i = 0; i < qs->count; i++) {
        Value q = qs->items[i];
        if (q.type != &float_type || (i > 0 && q.real <= qs->items[i - 1].real))
            return refuse(py, "several quantiles must be floats that ascend");
        Value result = METHOD(py, self, "quantile", q,
                              is_given(interpolation) ? interpolation : str_value("linear"));
        if (!is_given(result))
            return NO_VALUE;
        list_append(py, owners, numbers);
        list_append(py, levels, OP(py, "add", zeros, q));
        list_append(py, results, series_column(result)->values);
    }
    NamedArray level = {NONE, interleaved(py, levels)};
    return series_new(py, labels_with_level(py, &by->groups, interleaved(py, owners), level),
                      with_values(series_column(by->values), interleaved(py, results)));
}

enum { NORMALIZE = 1, SORT, ASCENDING };

/* By group, then by count, and then as first seen. */
static Value value_counts(Python *py, const Function *function, const Value *arguments) {
    const GroupBy *by = groupby_of(arguments[SELF]);
    if (!check_one_column(py, function, by, DTYPES_ORDERED))
        return NO_VALUE;
    if (!by->rule.is_sorted || by->rule.keeps_missing || by->groups.may_be_empty)
        return refuse(py, "value_counts of groups needs sort=True, dropna=True and no Grouper");
    const NamedArray *column = series_column(by->values);
    Value pairs =
        OP(py, "group_ids", as_key(py, column->values), by->groups.ids, bool_value(false));
    Value firsts = output_at(py, pairs, 1), owners = OP(py, "gather", by->groups.ids, firsts);
    Value counts = group_sizes(py, &(Groups){output_at(py, pairs, 0)});
    NamedArray figures = {str_value("count"), counts};
    if (flag_or(py, arguments[NORMALIZE], false)) {
        Value totals = OP(py, "gather", OP(py, "unsorted_segment_sum", counts, owners), owners);
        figures = (NamedArray){str_value("proportion"), NP(py, "divide", counts, totals)};
    }
    int sign = !flag_or(py, arguments[SORT], true)        ? 0
               : flag_or(py, arguments[ASCENDING], false) ? 1
                                                          : -1;
    Value order = OP(py, "argsort", OP(py, "multiply", counts, int_value(sign)));
    order = OP(py, "gather", order, OP(py, "argsort", OP(py, "gather", owners, order)));
    NamedArray level = with_values(column, OP(py, "gather", column->values, firsts));
    Value series = series_new(py, labels_with_level(py, &by->groups, owners, level), figures);
    return groupby_result(py, by, frame_take(py, series, order, true));
}

const Function group_summaries[] = {
    {"ohlc", "self", summary, .variant = OHLC},
    {0},
};

const Function groupby_summaries[] = {
    {"describe", "self", summary, .variant = DESCRIBE},
    {"value_counts", "self, normalize=False, sort=True, ascending=False", value_counts},
    {0},
};
