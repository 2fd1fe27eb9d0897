/* Several aggregates at once, and those of two columns: agg, describe, corr and cov. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/selecting.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/objects.h"

#include <math.h>

static Value by_name(Python *py, Value self, Value name) {
    const char *text = name.type == &str_type
                           ? task_copy_string(py->task, name.text.bytes, name.text.length)
                           : NULL;
    if (text && strcmp(text, "size") == 0 && is_series(self))
        return row_count(py, series_column(self)->values);
    if (!text || !function_find(aggregate_methods, text))
        return refuse(py, "agg takes the names of aggregates, such as \"mean\", and %s is not one",
                      is_given(name) && name.type->call ? "a function" : name_label(py, name).text);
    return METHOD0(py, self, text);
}

/* A Series with the labels `all`, of which it has an answer for those in `own`. */
static Value by_names(Python *py, Value series, Value own, Value all) {
    Value results = list_new(py, NULL, 0);
    const Sequence *names = name_list(py, all);
    for (size_t i = 0; names && i < names->count; i++)
        list_append(py, results,
                    is_true(py, python_contains(py, own, names->items[i]))
                        ? by_name(py, series, names->items[i])
                        : float_value(NAN));
    return python_failed(py) ? NO_VALUE
                             : METHOD(py, pandas_module, "Series", results, all, NONE,
                                      series_column(series)->name);
}

static Value as_list(Python *py, Value names) {
    return names.type == &list_type ? names : list_new(py, &names, 1);
}

/* A row for each aggregate that any column asks for. */
static Value table_of(Python *py, Value self, const Value *columns, const Value *wanted,
                      size_t count) {
    Value seen = dict_new(py), table = dict_new(py);
    for (size_t i = 0; i < count; i++) {
        const Sequence *names = name_list(py, wanted[i]);
        for (size_t j = 0; names && j < names->count; j++)
            dict_set(py, seen, names->items[j], NONE);
    }
    Value all = python_list(py, seen);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        Value result = by_names(py, python_item(py, self, columns[i]), as_list(py, wanted[i]), all);
        if (is_given(result))
            dict_set(py, table, columns[i], series_column(result)->values);
    }
    return METHOD(py, pandas_module, "DataFrame", table, all);
}

static Value by_dict(Python *py, Value self, Value dict) {
    const Value *columns, *wanted;
    size_t count;
    Value chosen = frame_select(py, self, python_list(py, dict));
    if (!is_given(chosen) || !dict_prepare(py, dict, &(size_t){0}))
        return NO_VALUE;
    dict_entries(dict, &columns, &wanted, &count);
    NamedArray *scalars = columns_allocate(py, count);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        if (wanted[i].type == &list_type)
            return table_of(py, self, columns, wanted, count);
        scalars[i] = named_array_of(py, by_name(py, python_item(py, self, columns[i]), wanted[i]));
        scalars[i].name = columns[i];
    }
    return across_columns(py, &(DataFrame){NULL, scalars, count}, scalars, NONE);
}

static Value agg(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], wanted = arguments[1];
    (void)function;
    if (wanted.type == &list_type && is_series(self))
        return by_names(py, self, wanted, wanted);
    if (wanted.type == &list_type) {
        Value dict = dict_new(py);
        for (size_t i = 0; i < frame_of(self)->count && !python_failed(py); i++)
            dict_set(py, dict, frame_of(self)->columns[i].name, wanted);
        wanted = dict;
    }
    return wanted.type == &dict_type && is_dataframe(self) ? by_dict(py, self, wanted)
                                                           : by_name(py, self, wanted);
}

static Value describe_column(Python *py, const NamedArray *column, const void *index) {
    Value series = series_new(py, index, *column), parts = list_new(py, NULL, 0);
    if (!has_dtype(column->values, DTYPES_INTEGER | DTYPE_BIT(DTYPE_FLOAT64)))
        return refuse(py,
                      "describe takes integers and float64: leave out times with "
                      ".select_dtypes(\"number\"), and convert other floats with .astype(float)");
    series = METHOD(py, series, "astype", dtype_value(DTYPE_FLOAT64));
    static const char *const first[] = {"count", "mean", "std", "min"};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        list_append(py, parts, METHOD0(py, series, first[i]));
    for (int quarter = 1; quarter < 4; quarter++)
        list_append(py, parts, METHOD(py, series, "quantile", float_value(quarter / 4.0)));
    list_append(py, parts, METHOD0(py, series, "max"));
    return as_array(py, parts, DTYPE_FLOAT64);
}

static Value describe(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], names = list_new(py, NULL, 0);
    const DataFrame *frame = frame_of(self);
    for (size_t i = 0; i < frame->count; i++)
        if (!has_dtype(frame->columns[i].values, DTYPES_STRING | DTYPES_BOOL))
            list_append(py, names, frame->columns[i].name);
    if (python_failed(py) || sequence_of(names)->count == 0)
        return refuse(py, "%s takes numbers", function->name);
    self = frame_map(py, is_series(self) ? self : frame_select(py, self, names), describe_column,
                     frame->index);
    Value labels = METHOD(py, str_value("count mean std min 25% 50% 75% max"), "split", NONE);
    const RowIndex *index = index_new(py, (NamedArray[]){named_array_of(py, labels)}, 1, true);
    return is_given(self) ? frame_like(py, self, index, frame_of(self)->columns) : NO_VALUE;
}

enum { COVARIANCE, CORRELATION };

/* The deviations from the mean in the rows that count, and 0 in the others. */
static Value deviations(Python *py, Value values, Value counts) {
    Value kept = OP(py, "where", counts, array_cast(py, values, DTYPE_FLOAT64), float_value(NAN));
    Value mean = OP(py, "mean", kept, NONE, NONE, bool_value(true));
    return OP(py, "where", counts, OP(py, "subtract", kept, mean), float_value(0));
}

static Value sum_of_products(Python *py, Value x, Value y) {
    return OP(py, "sum", OP(py, "multiply", x, y));
}

/* Over the rows where both are present. */
static Value of_pair(Python *py, const Function *function, Value a, Value b) {
    if (!has_dtype(a, DTYPES_NUMBER | DTYPES_BOOL) || !has_dtype(b, DTYPES_NUMBER | DTYPES_BOOL))
        return refuse(py, "%s takes numbers: select those columns, or give numeric_only=True",
                      function->name);
    Value counts = OP(py, "logical_and", is_present(py, a), is_present(py, b));
    Value x = deviations(py, a, counts), y = deviations(py, b, counts),
          product = sum_of_products(py, x, y);
    if (function->variant == COVARIANCE)
        return NP(py, "divide", product,
                  NP(py, "maximum",
                     NP(py, "subtract", OP(py, "count_nonzero", counts), int_value(1)),
                     int_value(0)));
    Value scale = OP(py, "multiply", OP(py, "sqrt", sum_of_products(py, x, x)),
                     OP(py, "sqrt", sum_of_products(py, y, y)));
    return NP(py, "clip", OP(py, "divide", product, scale), float_value(-1), float_value(1));
}

static bool check_pearson(Python *py, Value method) {
    return !is_given(method) || names_equal(py, method, str_value("pearson")) ||
           python_fail(py, "corr takes only method='pearson'");
}

static Value of_two_series(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, OTHER, HOW };
    if (!is_series(arguments[OTHER]))
        return refuse(py, "TypeError: %s takes a Series", function->name);
    const RowIndex *index =
        index_union(py, frame_of(arguments[SELF])->index, frame_of(arguments[OTHER])->index);
    Value a = column_for(py, index, arguments[SELF]).values,
          b = column_for(py, index, arguments[OTHER]).values;
    return check_pearson(py, arguments[HOW]) ? of_pair(py, function, a, b) : NO_VALUE;
}

static Value of_all_pairs(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, HOW, NUMERIC_ONLY };
    Value self = is_given(arguments[NUMERIC_ONLY]) && is_true(py, arguments[NUMERIC_ONLY])
                     ? frame_numbers(py, arguments[SELF])
                     : arguments[SELF];
    if (!is_given(self) || !check_pearson(py, arguments[HOW]))
        return NO_VALUE;
    const DataFrame *frame = frame_of(self);
    NamedArray *columns = columns_allocate(py, frame->count);
    for (size_t i = 0; i < frame->count && !python_failed(py); i++) {
        Value cells = list_new(py, NULL, 0);
        for (size_t j = 0; j < frame->count && !python_failed(py); j++)
            list_append(py, cells,
                        of_pair(py, function, frame->columns[min_size(i, j)].values,
                                frame->columns[max_size(i, j)].values));
        columns[i] = with_values(&frame->columns[i], OP(py, "stack", cells));
    }
    return frame_like(py, self, columns_index(py, frame), columns);
}

const Function summary_methods[] = {
    {"agg", "self, func", agg},
    {"aggregate", "self, func", agg},
    {"describe", "self", describe},
    {0},
};

const Function series_summary_methods[] = {
    {"corr", "self, other, method='pearson'", of_two_series, .variant = CORRELATION},
    {"cov", "self, other", of_two_series, .variant = COVARIANCE},
    {0},
};

const Function dataframe_summary_methods[] = {
    {"corr", "self, method='pearson', *, numeric_only=False", of_all_pairs, .variant = CORRELATION},
    {"cov", "self, min_periods!, *, numeric_only=False", of_all_pairs, .variant = COVARIANCE},
    {0},
};
