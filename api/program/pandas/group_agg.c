/* agg and transform, which take aggregates by name or as functions. */
#include "api/program/pandas/groupby.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/str.h"

enum { SELF, FUNC, REST, KEYWORDS };

static const char *c_string(Python *py, Value text) {
    if (memchr(text.text.bytes, 0, text.text.length))
        refuse(py, "a method's name cannot hold a NUL character");
    return python_failed(py) || !python_spend(py, text.text.length)
               ? NULL
               : task_copy_string(py->task, text.text.bytes, text.text.length);
}

bool arguments_passed_on(Python *py, Value rest, Value keywords, Arguments *arguments) {
    const Value *names, *values;
    size_t count;
    dict_entries(keywords, &names, &values, &count);
    Value all = list_new(py, sequence_of(rest)->items, sequence_of(rest)->count);
    const char **words = python_allocate(py, count, sizeof *words);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        words[i] = c_string(py, names[i]);
        list_append(py, all, values[i]);
    }
    if (python_failed(py))
        return false;
    *arguments = (Arguments){sequence_of(all)->items, sequence_of(all)->count, words, count};
    return true;
}

static GroupBy of_column(Python *py, const GroupBy *by, const NamedArray *column) {
    Value series = series_new(py, frame_of(by->values)->index, *column);
    return (GroupBy){series, series, by->groups, .as_index = true};
}

/* NULL without a failure if the name is no aggregate's. */
static const Function *aggregate_named(Python *py, Value name) {
    const char *text = c_string(py, name);
    const Function *row = text ? function_find(group_aggregates, text) : NULL;
    return row || !text ? row : function_find(groupby_aggregates, text);
}

static NamedArray aggregate_column(Python *py, const GroupBy *by, const NamedArray *column,
                                   Value how) {
    const Arguments *rest = &(Arguments){0};
    GroupBy one = of_column(py, by, column);
    if (python_failed(py))
        return (NamedArray){0};
    if (how.type->call)
        return aggregate_by_function(py, &one, how, rest);
    const Function *row = how.type == &str_type ? aggregate_named(py, how) : NULL;
    if (!row && !python_failed(py))
        refuse(py, "%s is no aggregate: expected a function, or a name such as 'mean'",
               how.type == &str_type ? name_label(py, how).text : how.type->name);
    Value self = groupby_new(py, &groupby_type, &one);
    Value result = is_given(self) ? function_call(py, row, self, rest) : NO_VALUE;
    return is_given(result) ? *series_column(result) : (NamedArray){0};
}

/* The columns of agg's answer, as they are found. */
typedef struct Answer {
    const GroupBy *by;
    NamedArray *columns;
    size_t count;
} Answer;

static void add_column(Python *py, Answer *answer, Value name, const NamedArray *column,
                       Value how) {
    if (!column || !answer->columns || python_failed(py))
        return;
    if (sequence_of(how) || how.type == &dict_type) {
        refuse(py, "several aggregates of each column would need columns of two levels: name "
                   "each one, as in agg(low=('value', 'min'), high=('value', 'max'))");
        return;
    }
    NamedArray *added = &answer->columns[answer->count++];
    *added = aggregate_column(py, answer->by, column, how);
    added->name = name;
}

static Value answer_finish(Python *py, const Answer *answer) {
    if (answer->count == 0 && !python_failed(py))
        return refuse(py, "agg needs at least one aggregate");
    return groupby_result(
        py, answer->by,
        dataframe_new(py, answer->by->groups.labels, answer->columns, answer->count));
}

/* A key may be aggregated too, unless columns were selected. */
static const NamedArray *column_named(Python *py, const GroupBy *by, Value name) {
    return frame_column(py, frame_of(by->is_selected ? by->values : by->source), name);
}

static void add_named(Python *py, Answer *answer, Value name, Value given) {
    const GroupBy *by = answer->by;
    const Sequence *pair = given.type == &tuple_type ? sequence_of(given) : NULL;
    if (is_series(by->values))
        add_column(py, answer, name, series_column(by->values), given);
    else if (pair && pair->count == 2)
        add_column(py, answer, name, column_named(py, by, pair->items[0]), pair->items[1]);
    else
        refuse(py, "%s needs a column and an aggregate, as in total=('value', 'sum')",
               name_label(py, name).text);
}

static Value agg_by_dict(Python *py, const GroupBy *by, Value dict, bool is_named) {
    const Value *names, *values;
    size_t count;
    if (!is_named && is_series(by->values))
        return refuse(py, "agg on one column takes no dict: name each aggregate, as in "
                          "agg(low='min', high='max')");
    Value copy = dict_new(py); /* which no function of the program can change meanwhile */
    if (!dict_update(py, copy, dict))
        return NO_VALUE;
    dict_entries(copy, &names, &values, &count);
    Answer answer = {by, columns_allocate(py, count)};
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        if (is_named)
            add_named(py, &answer, names[i], values[i]);
        else
            add_column(py, &answer, names[i], column_named(py, by, names[i]), values[i]);
    }
    return answer_finish(py, &answer);
}

/* pandas numbers lambdas, unless there is only one aggregate. */
static Value name_in_list(Python *py, Value how, size_t count, int *lambdas) {
    if (!how.type->call)
        return how;
    Value name = how.type == &function_type ? str_value(((const Function *)how.constant)->name)
                                            : python_attribute(py, how, "__name__");
    if (count == 1 || !names_equal(py, name, str_value("<lambda>")))
        return name;
    return format_with_percent(py, text_of("<lambda_%d>"), int_value((*lambdas)++));
}

static Value agg_by_list(Python *py, const GroupBy *by, Value given) {
    Value copy = tuple_new(py, sequence_of(given)->items, sequence_of(given)->count);
    const Sequence *list = python_items(py, copy);
    Answer answer = {by, list ? columns_allocate(py, list->count) : NULL};
    if (is_dataframe(by->values))
        add_column(py, &answer, NONE, &(NamedArray){0}, given);
    int lambdas = 0;
    for (size_t i = 0; list && i < list->count && !python_failed(py); i++)
        add_column(py, &answer, name_in_list(py, list->items[i], list->count, &lambdas),
                   series_column(by->values), list->items[i]);
    return answer_finish(py, &answer);
}

typedef NamedArray ByFunction(Python *py, const GroupBy *by, Value function, const Arguments *rest);

static Value on_each_column(Python *py, const GroupBy *by, const RowIndex *index, ByFunction *apply,
                            const Value *arguments) {
    const DataFrame *frame = frame_of(by->values);
    NamedArray *columns = columns_allocate(py, frame->count);
    Arguments rest;
    if (!arguments_passed_on(py, arguments[REST], arguments[KEYWORDS], &rest))
        return NO_VALUE;
    for (size_t i = 0; i < frame->count; i++) {
        GroupBy one = of_column(py, by, &frame->columns[i]);
        if (python_failed(py))
            return NO_VALUE;
        columns[i] = apply(py, &one, arguments[FUNC], &rest);
        columns[i].name = frame->columns[i].name;
    }
    if (is_dataframe(by->values) && array_traced_shape(by->groups.ids)->dims[0] == 0)
        return refuse(py, "a function of groups takes no DataFrame without rows: select a column");
    return frame_like(py, by->values, index, columns);
}

static Value call_named(Python *py, Value self, const Value *arguments) {
    Arguments rest;
    const char *name = c_string(py, arguments[FUNC]);
    if (!name || !arguments_passed_on(py, arguments[REST], arguments[KEYWORDS], &rest))
        return NO_VALUE;
    return python_call(py, python_attribute(py, self, name), &rest);
}

static Value agg(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    Value how = arguments[FUNC];
    if (!is_some(how))
        return agg_by_dict(py, by, arguments[KEYWORDS], true);
    if (how.type == &str_type)
        return call_named(py, groupby_new(py, &groupby_type, by), arguments);
    if (how.type->call)
        return groupby_result(
            py, by, on_each_column(py, by, by->groups.labels, aggregate_by_function, arguments));
    if (is_true(py, arguments[REST]) || is_true(py, arguments[KEYWORDS]))
        return refuse(py, "agg takes further arguments only for a single aggregate");
    if (how.type == &dict_type)
        return agg_by_dict(py, by, how, false);
    return sequence_of(how) ? agg_by_list(py, by, how)
                            : refuse(py,
                                     "agg takes a name, a function, a list or a dict, and not "
                                     "a %s",
                                     how.type->name);
}

static bool runs_along_rows(Value name) {
    static const char *const names[] = {"cumsum", "cumprod",    "cummin", "cummax",
                                        "shift",  "diff",       "ffill",  "bfill",
                                        "rank",   "pct_change", "ngroup", "cumcount"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(name.text, names[i]))
            return true;
    return false;
}

static Value spread_columns(Python *py, const GroupBy *by, Value aggregates) {
    const DataFrame *frame = frame_of(aggregates);
    if (frame && frame->index != by->groups.labels)
        return refuse(py, "transform needs one value for each group");
    NamedArray *columns = frame ? columns_allocate(py, frame->count) : NULL;
    for (size_t i = 0; columns && i < frame->count; i++)
        columns[i] = with_values(&frame->columns[i],
                                 spread_to_rows(py, &by->groups, frame->columns[i].values));
    return frame_like(py, aggregates, frame_of(by->values)->index, columns);
}

/* pandas may give a function's columns their common dtype. */
static Value of_one_dtype(Python *py, Value result) {
    const DataFrame *frame = frame_of(result);
    for (size_t i = 1; frame && i < frame->count; i++)
        if (array_dtype(frame->columns[i].values) != array_dtype(frame->columns->values))
            return refuse(
                py, "the function gives columns of several dtypes: transform them one at a time");
    return result;
}

static Value transform(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    GroupBy by = *groupby_of(arguments[SELF]);
    Value how = arguments[FUNC];
    by.as_index = true;
    if (arguments[SELF].type == &resampler_type && by.groups.labels->count > 1)
        return refuse(py, "transform after groupby and resample is not supported: group by a list "
                          "that holds a pd.Grouper");
    if (how.type->call)
        return of_one_dtype(py, on_each_column(py, &by, frame_of(by.values)->index,
                                               transform_by_function, arguments));
    Value self = groupby_new(py, &groupby_type, &by);
    if (how.type == &str_type && runs_along_rows(how))
        return call_named(py, self, arguments);
    if (how.type == &str_type && aggregate_named(py, how))
        return spread_columns(py, &by, call_named(py, self, arguments));
    return refuse(py, "transform takes a function, or a name such as 'mean' or 'cumsum'");
}

static Value named_aggregate(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return TUPLE(py, arguments[0], arguments[1]);
}

const Function group_agg_methods[] = {
    {"agg", "self, func=None, *args, **kwargs", agg},
    {"aggregate", "self, func=None, *args, **kwargs", agg},
    {"transform", "self, func, *args, **kwargs", transform},
    {0},
};

const Function group_agg_functions[] = {
    {"NamedAgg", "column, aggfunc", named_aggregate},
    {0},
};
