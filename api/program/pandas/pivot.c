/* Turning a level of the index into columns. Their names depend on the data, so all of these peek.
 */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

enum { SELF };

static const KeyRule in_order = {.is_sorted = true};

static int64_t group_count(Python *py, const Groups *groups) {
    const Shape *shape = groups->labels ? array_shape(py, index_rows(groups->labels)) : NULL;
    return shape ? shape->dims[0] : 0;
}

/* A cell that no row has gets `fill`, or else is missing. */
static Value cells_of(Python *py, Value values, Value positions, Value fill) {
    if (!is_some(fill))
        return take_or_missing(py, values, positions);
    if (!has_dtype(values, DTYPES_NUMBER) ||
        !(fill.type == &int_type || (fill.type == &float_type && can_be_missing(values))))
        return refuse(py, "this fill_value does not suit values of %s: use fillna on the result",
                      dtype_name(array_dtype(values)));
    Value spare = as_array(py, TUPLE(py, fill), array_dtype(values));
    return OP(py, "gather", OP(py, "concat", TUPLE(py, spare, values)),
              OP(py, "add", positions, int_value(1)));
}

/* For each cell of the table, row by row, the position of its value or -1. */
static Value cell_positions(Python *py, const Groups *rows, const Groups *columns) {
    int64_t height = group_count(py, rows), width = group_count(py, columns);
    Value ids = OP(py, "add", OP(py, "multiply", rows->ids, int_value(width)), columns->ids);
    Value least = OP(py, "minimum", rows->ids, columns->ids);
    if (is_true(py, OP(py, "any", OP(py, "less", least, int_value(0)))))
        return refuse(py, "a label is missing, which a pivot does not support: drop those rows");
    Value count = int_value((int128_t)height * width);
    Value positions = output_at(py, OP(py, "unsorted_segment_pick", ids, ids, count), 1);
    Value sizes = OP(py, "unsorted_segment_count", ids, ids, count);
    positions =
        asserted(py, positions, OP(py, "less_equal", sizes, int_value(1)),
                 "ValueError: two rows have the same labels: aggregate them with pivot_table");
    return OP(py, "reshape", positions, TUPLE(py, int_value(height), int_value(width)));
}

static Value unstacked(Python *py, Value series, size_t level, Value fill) {
    if (python_failed(py))
        return NO_VALUE;
    const RowIndex *index = frame_of(series)->index;
    const NamedArray *column = series_column(series), *names = &index->levels[level];
    if (has_dtype(names->values, DTYPES_TIME))
        return refuse(py, "times cannot name columns: make them text with dt.strftime first");
    NamedArray *others = columns_allocate(py, index->count - 1);
    for (size_t i = 0; others && i + 1 < index->count; i++)
        others[i] = index->levels[i + (i >= level)];
    Groups rows = groups_by_keys(py, others, index->count - 1, in_order);
    Groups heads = groups_by_keys(py, names, 1, in_order);
    Value cells = cells_of(py, column->values, cell_positions(py, &rows, &heads), fill);
    size_t count = (size_t)group_count(py, &heads);
    NamedArray *columns = columns_allocate(py, count);
    const Traced *traced = columns ? array_read(py, index_rows(heads.labels)) : NULL;
    const Tensor *labels = traced ? trace_peek(py->trace, traced, py->at) : NULL;
    for (size_t i = 0; labels && i < count; i++)
        columns[i] = (NamedArray){element_value(py, labels, i), .timezone = column->timezone};
    for (size_t i = 0; labels && i < count; i++)
        columns[i].values = OP(py, "gather", cells, int_value(i), int_value(1));
    Value table = dataframe_new(py, rows.labels, columns, count);
    if (is_given(table))
        ((DataFrame *)table.object)->columns_name = heads.labels->levels->name;
    return table;
}

static bool is_made_by(const Traced *traced, const char *op) {
    return traced->step->op && strcmp(traced->step->op->name, op) == 0;
}

enum { PICKED_FROM, PICKED_BY, GROUPS_SORTED };

static const Traced *operand_of(const Traced *traced, int argument) {
    return traced->step->arguments[argument].tensors[0];
}

/* What a level's labels were picked from: the keys of the groupby that made them, or with a Grouper
 * all its bins. This sets `is_sorted` as that groupby did. */
static const Traced *source_of_labels(const Traced *labels, bool *is_sorted) {
    while (is_made_by(labels, "gather") || is_made_by(labels, "boolean_mask")) {
        const Traced *rows = operand_of(labels, PICKED_BY);
        labels = operand_of(labels, PICKED_FROM);
        if (is_made_by(rows, "group_ids")) {
            *is_sorted = rows->step->arguments[GROUPS_SORTED].flag;
            bool are_bins = is_made_by(labels, "gather") && dtype_in(labels->dtype, DTYPES_TIME) &&
                            is_made_by(operand_of(labels, PICKED_FROM), "concat");
            return are_bins ? operand_of(labels, PICKED_FROM) : labels;
        }
    }
    return labels;
}

/* pandas unstacks a level in the order that it keeps the labels in, which need not be sorted. It is
 * that of first appearance after sort=False, and once some of the labels have no row. */
static bool check_label_order(Python *py, const NamedArray *level) {
    const Traced *labels = array_read(py, level->values);
    bool is_sorted = true;
    if (!labels)
        return false;
    const Traced *keys = source_of_labels(labels, &is_sorted);
    Groups own = groups_by_keys(py, level, 1, in_order);
    Groups all = groups_by_keys(py, &(NamedArray){NONE, array_new(py, keys)}, 1, in_order);
    if (is_sorted && group_count(py, &own) != group_count(py, &all)) {
        Value as_seen = groups_by_keys(py, level, 1, (KeyRule){0}).ids;
        is_sorted = is_true(py, OP(py, "all", OP(py, "equal", own.ids, as_seen)));
    }
    return (is_sorted && !python_failed(py)) ||
           python_fail(py,
                       "pandas would not sort the labels of %s here, as after sort=False, "
                       "value_counts, a filter or an empty bin: use reset_index() and then pivot",
                       name_label(py, level->name).text);
}

static Value unstack(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const RowIndex *index = frame_of(arguments[SELF])->index;
    const NamedArray *level =
        index_level(py, index, is_given(arguments[1]) ? arguments[1] : int_value(-1));
    if (!level)
        return NO_VALUE;
    if (index->count < 2)
        return refuse(py, "unstack needs an index of two or more levels");
    for (size_t i = 0; i < index->count; i++)
        check_label_order(py, &index->levels[i]);
    return unstacked(py, arguments[SELF], (size_t)(level - index->levels), arguments[2]);
}

/* `index` and then `columns`, as one list. */
static Value pivot_keys(Python *py, Value index, Value columns, Value values) {
    if (!is_some(index) || (is_some(columns) && (!is_some(values) || sequence_of(values))) ||
        (sequence_of(columns) && sequence_of(columns)->count != 1))
        return refuse(py, "a pivot needs index, and with columns, one name each for columns and "
                          "values: others would need columns of two levels");
    Value keys = list_new(py, NULL, 0);
    list_extend(py, keys, sequence_of(index) ? index : TUPLE(py, index));
    if (is_some(columns))
        list_append(py, keys, sequence_of(columns) ? sequence_of(columns)->items[0] : columns);
    if (!python_failed(py) && sequence_of(keys)->count == is_some(columns))
        return refuse(py, "a pivot needs at least one name in index");
    return python_failed(py) ? NO_VALUE : keys;
}

static Value unstack_last(Python *py, Value series, Value fill) {
    return is_given(series) ? unstacked(py, series, frame_of(series)->index->count - 1, fill)
                            : NO_VALUE;
}

static Value pivot(Python *py, const Function *function, const Value *arguments) {
    enum { COLUMNS = 1, INDEX, VALUES };
    (void)function;
    if (!is_some(arguments[COLUMNS]))
        return refuse(py, "pivot needs columns");
    Value keys = pivot_keys(py, arguments[INDEX], arguments[COLUMNS], arguments[VALUES]);
    const NamedArray *values = frame_column(py, frame_of(arguments[SELF]), arguments[VALUES]);
    const DataFrame *levels = frame_of(frame_select(py, arguments[SELF], keys));
    if (python_failed(py))
        return NO_VALUE;
    const RowIndex *index = index_new(py, levels->columns, levels->count, false);
    return unstack_last(py, series_new(py, index, *values), NO_VALUE);
}

/* The groups with some aggregate, in the columns that have one, by their names. */
static Value tidied(Python *py, Value aggregates, Value fill) {
    const DataFrame *frame = frame_of(aggregates);
    Value names = list_new(py, NULL, 0), kept = bool_value(false);
    for (size_t i = 0; frame && i < frame->count; i++)
        kept = OP(py, "logical_or", kept, is_present(py, frame->columns[i].values));
    for (size_t i = 0; frame && i < frame->count; i++)
        if (is_true(py,
                    OP(py, "any", is_some(fill) ? kept : is_present(py, frame->columns[i].values))))
            list_append(py, names, frame->columns[i].name);
    if (frame && frame->count == 0)
        return refuse(py, "pivot_table has no values to aggregate");
    Value table = frame_filter(py, aggregates, kept);
    table = frame_select(py, table, list_sorted(py, names, NO_VALUE, NO_VALUE));
    return is_some(fill) ? METHOD(py, table, "fillna", fill) : table;
}

/* A Series among them is like no other. False on failure too. */
static bool are_distinct(Python *py, Value names) {
    const Sequence *list = sequence_of(names);
    for (size_t i = 0; list && i < list->count && python_spend(py, i); i++)
        for (size_t j = 0; j < i; j++)
            if (list->items[i].type == &str_type && list->items[j].type == &str_type &&
                names_equal(py, list->items[i], list->items[j]))
                return false;
    return !python_failed(py);
}

static Value pivot_table(Python *py, const Function *function, const Value *arguments) {
    enum { VALUES = 1, INDEX, COLUMNS, AGGFUNC, FILL_VALUE };
    (void)function;
    Value values = arguments[VALUES], fill = arguments[FILL_VALUE];
    Value how = is_given(arguments[AGGFUNC]) ? arguments[AGGFUNC] : str_value("mean");
    bool is_size = names_equal(py, how, str_value("size"));
    if (!is_dataframe(arguments[SELF]) || sequence_of(how))
        return refuse(py, "pivot_table takes a DataFrame, and one aggfunc or a dict of them");
    Value keys = pivot_keys(py, arguments[INDEX], arguments[COLUMNS], is_size ? how : values);
    Value named = python_list(py, keys);
    if (is_some(values))
        list_extend(py, named, sequence_of(values) ? values : TUPLE(py, values));
    if (!are_distinct(py, named))
        return refuse(py, "a column may be only one of index, columns and values: assign a copy");
    Value grouped = METHOD(py, arguments[SELF], "groupby", keys);
    if (is_some(values) && !is_size)
        grouped = python_item(py, grouped,
                              is_some(arguments[COLUMNS]) || values.type == &list_type
                                  ? values
                                  : list_new(py, &values, 1));
    Value aggregates = METHOD(py, grouped, "agg", how);
    if (python_failed(py))
        return NO_VALUE;
    if (is_series(aggregates) != is_some(arguments[COLUMNS]) || (is_size && is_some(values)))
        return refuse(py, "pivot_table does not support this aggfunc here: use groupby and agg");
    if (!is_series(aggregates))
        return tidied(py, aggregates, fill);
    Value present = is_present(py, series_column(aggregates)->values);
    Value kept = frame_filter(py, aggregates, present);
    for (size_t i = 1; is_given(kept) && i + 1 < frame_of(kept)->index->count; i++)
        check_label_order(py, &frame_of(kept)->index->levels[i]); /* the others end up sorted */
    return unstack_last(py, kept, fill);
}

static Value crosstab(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    for (int i = 0; i < 2; i++)
        if (!is_series(arguments[i]) || !is_some(series_column(arguments[i])->name) ||
            !index_is_same(frame_of(arguments[0])->index, frame_of(arguments[i])->index))
            return refuse(py, "crosstab takes two columns of one DataFrame");
    Value grouped = METHOD(py, arguments[0], "groupby", list_new(py, arguments, 2));
    return unstack_last(py, METHOD0(py, grouped, "size"), int_value(0));
}

#define PIVOTING "values=None, index=None, columns=None, aggfunc='mean', fill_value=None"

const Function pivot_methods[] = {
    {"pivot_table", "self, " PIVOTING, pivot_table},
    {"pivot", "self, *, columns, index=None, values=None", pivot},
    {0},
};

const Function unstack_methods[] = {
    {"unstack", "self, level=-1, fill_value=None", unstack},
    {0},
};

const Function pivot_functions[] = {
    {"pivot_table", "data, " PIVOTING, pivot_table},
    {"crosstab", "index, columns", crosstab},
    {0},
};
