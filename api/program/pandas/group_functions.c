/* Calling a program's function for each group: once for them all if each_group.h can, and else on
 * one after another, which peeks at their sizes. */
#include "api/program/pandas/each_group.h"
#include "api/program/python/objects.h"

enum { MAX_LOOPED_GROUPS = 1000 };

/* The rows, group by group. */
typedef struct Split {
    Value order;     /* their positions, after those that have no group */
    int64_t *starts; /* of each group in that order, and then the end */
    size_t count;
} Split;

static bool split_rows(Python *py, const Groups *groups, Split *split) {
    split->order = OP(py, "argsort", ids_along_rows(py, groups));
    const Shape *shape = is_given(split->order) ? array_shape(py, split->order) : NULL;
    const Traced *traced = shape ? array_read(py, group_sizes(py, groups)) : NULL;
    const Tensor *sizes = traced ? trace_peek(py->trace, traced, py->at) : NULL;
    if (!sizes)
        return false;
    split->count = tensor_count(sizes);
    if (split->count == 0 || split->count > MAX_LOOPED_GROUPS)
        return python_fail(py,
                           "this function needs each group by itself, which works for 1 to %d "
                           "groups, and there are %zu: write it with arithmetic and methods "
                           "such as mean, shift and rolling",
                           MAX_LOOPED_GROUPS, split->count);
    if (!(split->starts = python_allocate(py, split->count + 1, sizeof *split->starts)))
        return false;
    split->starts[split->count] = shape->dims[0];
    for (size_t i = split->count; i-- > 0;)
        split->starts[i] = split->starts[i + 1] - tensor_index(sizes, i);
    return true;
}

static Value refuse_key(Python *py, Operator operation, Value left, Value right) {
    (void)operation;
    return left.type == right.type ? bool_value(true)
                                   : refuse(py, "a group's name is not supported in a function");
}

/* pandas names a group's Series by its key. */
static const Type key_type = {"group's name", .binary = refuse_key};

static Value group_at(Python *py, Value frame, const Split *split, size_t i) {
    Value begin = int_value(split->starts[i]), end = int_value(split->starts[i + 1]);
    Value rows = python_item(py, split->order, slice_new(py, begin, end, NONE));
    Value group = frame_take(py, frame, rows, true);
    if (!is_series(group))
        return group;
    NamedArray column = *series_column(group);
    column.name = (Value){&key_type};
    return series_new(py, frame_of(group)->index, column);
}

static bool can_join(const NamedArray *a, const NamedArray *b) {
    bool are_numbers = has_dtype(a->values, DTYPES_NUMBER) && has_dtype(b->values, DTYPES_NUMBER);
    return are_numbers || (array_dtype(a->values) == array_dtype(b->values) &&
                           (a->timezone && b->timezone ? strcmp(a->timezone, b->timezone) == 0
                                                       : a->timezone == b->timezone));
}

static NamedArray scalar_of(Python *py, Value result) {
    NamedArray scalar = is_dataframe(result) ? (NamedArray){0} : named_array_of(py, result);
    if (!python_failed(py) && (!is_given(scalar.values) || array_rank(scalar.values) > 0))
        refuse(py,
               "the function gives a %s for a group: expected one value. Use transform for a "
               "value in each row, and agg(name=...) for several columns",
               result.type->name);
    return with_values(&scalar, OP(py, "expand_dims", scalar.values, int_value(0)));
}

/* pandas spreads a lone NaT over a group's rows as datetime64[ns], whatever the others are. */
static Value unless_nat(Python *py, Value scalars) {
    return has_dtype(scalars, DTYPES_TIME) ? asserted(py, scalars, is_present(py, scalars),
                                                      "the function gives NaT for a group: name "
                                                      "the aggregate, as in transform('max')")
                                           : scalars;
}

/* What the function gives for the groups of `frame`, end to end. */
static NamedArray loop_over_groups(Python *py, Value frame, const Split *split, Value function,
                                   const Arguments *rest, bool is_per_row) {
    Value parts = list_new(py, NULL, 0);
    NamedArray first = {0};
    for (size_t i = 0; i < split->count && !python_failed(py); i++) {
        if (is_per_row && split->starts[i] == split->starts[i + 1])
            continue;
        Value group = group_at(py, frame, split, i);
        const RowIndex *index = is_given(group) ? frame_of(group)->index : NULL;
        Value result = call_with_first(py, function, group, rest);
        if (!is_given(result))
            break;
        NamedArray part = is_per_row ? column_for(py, index, result) : scalar_of(py, result);
        if (is_per_row && !frame_of(result))
            part.values = unless_nat(py, part.values);
        first = is_given(first.values) ? first : part;
        if (!python_failed(py) && !can_join(&first, &part))
            refuse(py, "the function gives %s for one group and %s for another",
                   dtype_name(array_dtype(first.values)), dtype_name(array_dtype(part.values)));
        list_append(py, parts, part.values);
    }
    return (NamedArray){NONE, NP(py, "concatenate", parts), first.timezone};
}

static NamedArray scalars_by_loop(Python *py, const GroupBy *by, Value frame, Value function,
                                  const Arguments *rest) {
    Split split;
    return split_rows(py, &by->groups, &split)
               ? loop_over_groups(py, frame, &split, function, rest, false)
               : (NamedArray){0};
}

/* pandas would go on to narrow the results, if they fit. */
static bool would_narrow(Value results, Value values) {
    DTypeSet kind = has_dtype(values, DTYPES_FLOAT) ? DTYPES_FLOAT : DTYPES_INTEGER;
    return has_dtype(values, kind) && has_dtype(results, kind) &&
           array_dtype(values) != array_dtype(results);
}

/* pandas then calls nothing, and gives `usual`. This peeks only if that could matter. */
static bool has_no_rows(Python *py, const GroupBy *by, const EachResult *traced, DType usual) {
    if (python_failed(py) || (traced && array_dtype(traced->column.values) == usual))
        return false;
    return is_empty(py, series_column(by->values)->values);
}

NamedArray aggregate_by_function(Python *py, const GroupBy *by, Value function,
                                 const Arguments *rest) {
    GroupBy ordered = *by;
    ordered.groups.ids = ids_along_rows(py, &by->groups);
    EachResult each;
    bool is_traced = !python_failed(py) && call_on_all_groups(py, &ordered, function, rest, &each);
    is_traced = is_traced && !each.is_per_row;
    Value values = series_column(by->values)->values;
    if (has_no_rows(py, by, is_traced ? &each : NULL, array_dtype(values)))
        return *series_column(by->values);
    NamedArray result =
        is_traced ? each.column : scalars_by_loop(py, by, by->values, function, rest);
    if (would_narrow(result.values, values))
        refuse(py, "the function gives %s for a column of %s: convert the column with astype first",
               dtype_name(array_dtype(result.values)), dtype_name(array_dtype(values)));
    return result;
}

NamedArray transform_by_function(Python *py, const GroupBy *by, Value function,
                                 const Arguments *rest) {
    EachResult each;
    Split split;
    if (index_has_names(frame_of(by->values)->index) && is_empty(py, by->groups.ids))
        return (NamedArray){NONE, refuse(py, "there are no rows, so pandas would drop the index: "
                                             "use reset_index first")};
    bool is_traced = call_on_all_groups(py, by, function, rest, &each);
    if (has_no_rows(py, by, is_traced ? &each : NULL, DTYPE_FLOAT64))
        return (NamedArray){NONE, OP_AS(py, DTYPE_FLOAT64, "zeros_like", by->groups.ids)};
    if (is_traced) {
        Value values = each.column.values;
        if (!each.is_per_row)
            values = spread_to_rows(py, &by->groups, unless_nat(py, values));
        else if (by->groups.may_drop_rows)
            values = with_missing(py, values,
                                  OP(py, "less", ids_along_rows(py, &by->groups), int_value(0)));
        return with_values(&each.column, values);
    }
    if (!split_rows(py, &by->groups, &split))
        return (NamedArray){0};
    NamedArray joined = loop_over_groups(py, by->values, &split, function, rest, true);
    Value places = OP(py, "subtract", OP(py, "argsort", split.order), int_value(split.starts[0]));
    return with_values(
        &joined, take_or_missing(py, joined.values, OP(py, "maximum", places, int_value(-1))));
}

enum { SELF, FUNC, REST, INCLUDE_GROUPS, KEYWORDS };

static Value apply(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    Arguments rest;
    if (!by->as_index || by->groups.may_be_empty || flag_or(py, arguments[INCLUDE_GROUPS], false))
        return refuse(py, "apply needs as_index=True, include_groups=False and no Grouper with "
                          "freq");
    if (!arguments_passed_on(py, arguments[REST], arguments[KEYWORDS], &rest))
        return NO_VALUE;
    NamedArray results = scalars_by_loop(py, by, by->values, arguments[FUNC], &rest);
    results.name = is_series(by->values) ? series_column(by->values)->name : NONE;
    return series_new(py, by->groups.labels, results);
}

static Value filter(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    Value rows = by->is_selected ? by->values : by->source;
    Value kept = scalars_by_loop(py, by, rows, arguments[FUNC], &(Arguments){0}).values;
    if (is_given(kept) && !has_dtype(kept, DTYPES_BOOL))
        return refuse(py, "filter's function gives %s: expected a bool",
                      dtype_name(array_dtype(kept)));
    Value padded = OP(py, "concat", TUPLE(py, TUPLE(py, bool_value(false)), kept));
    return frame_filter(py, rows,
                        OP(py, "gather", padded, OP(py, "add", by->groups.ids, int_value(1))));
}

const Function group_function_methods[] = {
    {"apply", "self, func, *args, include_groups=False, **kwargs", apply},
    {"filter", "self, func", filter},
    {0},
};
