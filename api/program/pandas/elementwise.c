/* Methods that work on each element by itself: astype, round, isin, between, map and replace. */
#include "api/names.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/filling.h"
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/times.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/objects.h"

static Value to_strings(Python *py, const NamedArray *column) {
    Value values = column->values;
    if (has_dtype(values, DTYPES_STRING))
        return values;
    if (has_dtype(values, DTYPES_BOOL))
        return OP(py, "where", values, str_value("True"), str_value("False"));
    if (has_dtype(values, DTYPES_INTEGER | DTYPES_FLOAT))
        return with_missing(py, OP(py, "as_string", values), is_missing(py, values));
    return refuse(py, "astype(str) takes real numbers and bools: use dt.strftime for times");
}

static Value to_dtype(Python *py, const NamedArray *column, DType dtype) {
    Value values = column->values;
    DType own = array_dtype(values);
    if (own == dtype && !column->timezone)
        return values;
    if (is_temporal(values) || dtype_in(dtype, DTYPES_TIME))
        return times_cast(py, column, dtype);
    if (own == DTYPE_STRING && dtype_in(dtype, DTYPES_FLOAT))
        values = OP(py, "where", is_missing(py, values), str_value("nan"), values);
    if (own == DTYPE_STRING && dtype_in(dtype, DTYPES_INTEGER))
        values = provided(
            py, values,
            OP(py, "logical_not",
               NP(py, "logical_or", OP(py, "string_contains", values, str_value(".")),
                  OP(py, "string_contains", OP(py, "string_lower", values), str_value("e")))),
            "ValueError: a string is not written as an integer: convert it to float first");
    if (own == DTYPE_STRING && dtype_in(dtype, DTYPES_NUMBER))
        return OP_AS(py, dtype, "string_to_number", values);
    if (dtype_in(own, DTYPES_FLOAT) && dtype_in(dtype, DTYPES_INTEGER)) {
        Value fits = NP(py, "isfinite", values);
        if (dtype_in(dtype, DTYPES_UNSIGNED))
            fits = OP(py, "logical_and", fits, NP(py, "greater_equal", values, int_value(0)));
        values = provided(py, values, fits,
                          "IntCastingNaNError: a value is missing or out of range, and has "
                          "no integer: use fillna or dropna first");
    }
    return array_cast(py, values, dtype);
}

static Value convert(Python *py, const NamedArray *column, const void *context) {
    Value wanted = *(const Value *)context;
    if (wanted.type == &dict_type && !is_given(wanted = dict_find(py, wanted, column->name)))
        return column->values;
    if (python_class(wanted) == &str_type ||
        names_equal(py, wanted.type == &str_type ? wanted : NONE, str_value("str")))
        return to_strings(py, column);
    DType dtype;
    if (!dtype_argument(py, wanted, &dtype))
        return NO_VALUE;
    return to_dtype(py, column, dtype ? dtype : DTYPE_FLOAT64);
}

static Value astype(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (arguments[1].type == &dict_type &&
        !is_given(frame_select(py, arguments[0], METHOD0(py, arguments[1], "keys"))))
        return NO_VALUE;
    return frame_map(py, arguments[0], convert, &arguments[1]);
}

static Value round_column(Python *py, const NamedArray *column, const void *context) {
    Value decimals = *(const Value *)context;
    if (decimals.type == &dict_type && !is_given(decimals = dict_find(py, decimals, column->name)))
        return column->values;
    return has_dtype(column->values, DTYPES_NUMBER) ? NP(py, "round", column->values, decimals)
                                                    : column->values;
}

static Value round_each(Python *py, const Function *function, const Value *arguments) {
    if (arguments[1].type == &dict_type && !is_dataframe(arguments[0]))
        return refuse(py, "TypeError: only a DataFrame's %s takes a dict", function->name);
    return frame_map(py, arguments[0], round_column, &arguments[1]);
}

/* A few comparisons are quicker than a search. */
enum { MAX_COMPARED = 4 };

/* What isin looks for. */
typedef struct Sought {
    NamedArray values;
    Value has_missing;
} Sought;

static Value is_equal_to_any(Python *py, Value values, Value sought) {
    int64_t count = known_rows(sought);
    if (count == UNKNOWN || count > MAX_COMPARED)
        return NP(py, "isin", values, sought);
    Value found = OP_AS(py, DTYPE_BOOL, "zeros_like", values);
    for (int64_t i = 0; i < count; i++)
        found = OP(py, "logical_or", found,
                   NP(py, "equal", values, OP(py, "gather", sought, int_value(i))));
    return found;
}

static Value is_in_column(Python *py, const NamedArray *column, const void *context) {
    const Sought *sought = context;
    Value values = column->values, others = sought->values.values;
    if (python_failed(py))
        return NO_VALUE;
    Value found = OP_AS(py, DTYPE_BOOL, "zeros_like", values);
    if (needs_prefix(py, values) && has_dtype(others, DTYPES_STRING))
        found = is_equal_to_any(py, with_prefix(py, values), with_prefix(py, others));
    else if (common_dtype((NamedArray[]){*column, sought->values}, 2))
        found = is_equal_to_any(py, values, others);
    else if (known_rows(others) != 0 &&
             (is_temporal(values) ||
              has_dtype(values, DTYPES_STRING) == has_dtype(others, DTYPES_STRING)))
        return refuse(py, "isin is given values of another kind than the column's: convert them");
    return NP(py, "where", is_missing(py, values), sought->has_missing, found);
}

/* What None matches depends on the dtype. */
static Sought read_sought(Python *py, Value given) {
    if (!sequence_of(given) && given.type != &dict_view_type && given.type != &iterator_type) {
        NamedArray values = named_array_of(py, given);
        return (Sought){values, OP(py, "any", is_missing(py, values.values))};
    }
    const Sequence *items = python_items(py, given);
    Value present = list_new(py, NULL, 0);
    bool has_missing = false;
    for (size_t i = 0; items && i < items->count; i++) {
        Value item = items->items[i];
        if (item.type == &none_type || item.type == &pandas_nat_type)
            refuse(py, "None and NaT are not looked for: use isna or fillna");
        else if (is_missing_literal(item))
            has_missing = true;
        else
            list_append(py, present, item);
    }
    NamedArray values = named_array_of(py, present);
    return (Sought){values, bool_value(has_missing)};
}

static Value isin(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0];
    Sought sought = read_sought(py, arguments[1]);
    if (python_failed(py) || array_rank(sought.values.values) != 1 ||
        (is_dataframe(self) && is_series(arguments[1])))
        return refuse(py, "TypeError: %s takes a flat list of values", function->name);
    return self.type == &index_type
               ? is_in_column(py, (NamedArray[]){named_array_of(py, self)}, &sought)
               : frame_map(py, self, is_in_column, &sought);
}

static Value between(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, LEFT, RIGHT, INCLUSIVE };
    static const char *const choices[] = {"neither", "left", "right", "both", NULL};
    Text text = text_of("both");
    int ends;
    (void)function;
    if ((is_given(arguments[INCLUSIVE]) &&
         !python_text(py, arguments[INCLUSIVE], "inclusive", &text)) ||
        !find_choice(py->task, text, py->at, "inclusive", choices, &ends))
        return NO_VALUE;
    Value self = arguments[SELF];
    return python_binary(
        py, OPERATOR_AND,
        frame_binary(py, ends & 1 ? OPERATOR_GREATER_EQUAL : OPERATOR_GREATER, self,
                     arguments[LEFT]),
        frame_binary(py, ends & 2 ? OPERATOR_LESS_EQUAL : OPERATOR_LESS, self, arguments[RIGHT]));
}

/* The function gets Python's own scalars, one after another, so this peeks. */
static Value call_on_each(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], callable = arguments[1];
    if (!callable.type->call ||
        (callable.type == &function_type && is_numpy_function(callable.constant)))
        return refuse(py,
                      "%s takes a lambda, a def or a builtin: give NumPy's functions the whole "
                      "Series",
                      function->name);
    NamedArray column = *series_column(self);
    Value results = column_items(py, &column);
    Sequence *items = sequence_of(results);
    bool has_missing = false;
    for (size_t i = 0; !python_failed(py) && i < items->count; i++) {
        Value *item = &items->items[i];
        *item = python_call(py, callable, &(Arguments){item, 1});
        has_missing |= is_missing_literal(*item);
    }
    if (!python_failed(py) && items->count > 0)
        column = named_array_of(py, results);
    if (!has_missing && has_dtype(column.values, DTYPES_STRING))
        column.values = none_missing(py, column.values);
    column.name = series_column(self)->name;
    return series_new(py, frame_of(self)->index, column);
}

static Value map(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], table = arguments[1];
    if (table.type != &dict_type && !is_series(table))
        return call_on_each(py, function, arguments);
    NamedArray column = column_for(py, index_new(py, series_column(self), 1, false),
                                   METHOD(py, pandas_module, "Series", table));
    column.name = series_column(self)->name;
    return series_new(py, frame_of(self)->index, column);
}

/* Each is looked for among the original values. */
static Value replace(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], pairs = arguments[1];
    const Value *olds = &arguments[1], *news = &arguments[2];
    size_t count = 1;
    if ((pairs.type == &dict_type) == is_given(arguments[2]))
        return refuse(py, "%s takes a dict, or what to replace and one value", function->name);
    if (pairs.type == &dict_type && dict_prepare(py, pairs, &(size_t){0}))
        dict_entries(pairs, &olds, &news, &count);
    NamedArray column = *series_column(self);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        NamedArray other = operand_of(py, news[i]);
        if (!is_some(news[i]) || (is_array(other.values) && array_rank(other.values) > 0))
            return refuse(py, "%s takes a number, a string, a time or np.nan as a new value",
                          function->name);
        Value found = isin(py, function,
                           (Value[]){self, sequence_of(olds[i]) ? olds[i] : TUPLE(py, olds[i])});
        column.values =
            column_replace(py, &column, named_array_of(py, found).values, other, MAY_WIDEN);
    }
    return series_new(py, frame_of(self)->index, column);
}

const Function elementwise_methods[] = {
    {"astype", "self, dtype", astype},
    {"round", "self, decimals=0", round_each},
    {"isin", "self, values", isin},
    {0},
};

const Function series_elementwise_methods[] = {
    {"between", "self, left, right, inclusive='both'", between},
    {"map", "self, func", map},
    {"apply", "self, func", call_on_each},
    {"replace", "self, to_replace, value=...", replace},
    {0},
};
