/* Which rows a subscript picks. A label is never taken for a position. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/selecting.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

Value resolved(Python *py, Value self, Value key) {
    if (!is_given(key) || !key.type->call)
        return key;
    return python_call(py, key, &(Arguments){(Value[]){frame_shared(py, self)}, 1});
}

bool is_mask(Value key) {
    if (key.type == &list_type) {
        const Sequence *list = key.object;
        return list->count > 0 &&
               (list->items->type == &bool_type || has_dtype(list->items[0], DTYPES_BOOL));
    }
    Value values = is_series(key) || key.type == &index_type ? series_column(key)->values : key;
    return has_dtype(values, DTYPES_BOOL) && array_rank(values) > 0;
}

static bool is_integer_or_none(Value bound) {
    return !is_some(bound) || bound.type == &int_type || has_dtype(bound, DTYPES_INTEGER);
}

Addressing addressing_of(Value key) {
    const Slice *slice = key.type == &slice_type ? key.object : NULL;
    return slice && is_integer_or_none(slice->start) && is_integer_or_none(slice->stop)
               ? BY_POSITION
               : BY_LABEL;
}

static Value read_mask(Python *py, const RowIndex *index, Value key, Addressing addressing) {
    if (is_series(key) && addressing == BY_POSITION)
        return refuse(py, "iloc takes a mask as an array: use .to_numpy(), or loc");
    return column_for(py, index, key).values;
}

static Rows by_positions(Python *py, const RowIndex *index, Value key) {
    bool is_empty = sequence_of(key) && sequence_of(key)->count == 0;
    Value given = is_empty ? as_array(py, key, DTYPE_INT64) : named_array_of(py, key).values;
    const Traced *traced = array_read(py, given);
    if (!traced)
        return (Rows){0};
    if (traced->shape.rank > 1 ||
        !has_dtype(given, traced->is_literal ? DTYPES_NUMBER : DTYPES_INTEGER))
        refuse(py, "iloc takes integers, slices and masks: use loc for labels");
    return (Rows){traced->shape.rank == 0 ? ROWS_ONE : ROWS_POSITIONS,
                  OP(py, "resolve_indices", given, row_count(py, index_rows(index)))};
}

static Value compared(Python *py, Operator operation, const NamedArray *labels, Value label) {
    return columns_binary(py, operation, *labels, operand_of(py, label)).values;
}

/* A text such as "2015-06" stands for all of its period. */
static Value is_up_to(Python *py, const NamedArray *labels, Value label) {
    if (is_datetime(labels->values) && label.type == &str_type)
        return compared(py, OPERATOR_LESS, labels, end_of_period(py, label));
    return compared(py, OPERATOR_LESS_EQUAL, labels, label);
}

static Rows by_label_slice(Python *py, const NamedArray *labels, const Slice *slice) {
    if (is_some(slice->step))
        refuse(py, "a slice of labels takes no step: use iloc for that");
    Value values = labels->values, mask = is_present(py, values);
    Value ascends = OP(py, "less_equal", OP(py, "index", values, str_value(":-1")),
                       OP(py, "index", values, str_value("1:")));
    mask = provided(py, mask, OP(py, "logical_and", OP(py, "all", ascends), OP(py, "all", mask)),
                    "a slice of labels needs them in ascending order: call sort_index() first");
    if (is_some(slice->start))
        mask =
            OP(py, "logical_and", mask, compared(py, OPERATOR_GREATER_EQUAL, labels, slice->start));
    if (is_some(slice->stop))
        mask = OP(py, "logical_and", mask, is_up_to(py, labels, slice->stop));
    return (Rows){ROWS_MASK, mask};
}

#define NO_SUCH_LABEL "KeyError: the index has no such label. For a position, use iloc"

/* A label that several rows have picks them all, so unless the index is unique this peeks. */
static Rows by_label(Python *py, const RowIndex *index, Value label) {
    const NamedArray *labels = index->levels;
    bool is_period = is_datetime(labels->values) && label.type == &str_type &&
                     is_period_among(py, label, labels);
    if ((label.type == &bool_type) != has_dtype(labels->values, DTYPES_BOOL))
        refuse(py, NO_SUCH_LABEL);
    Value mask = is_period ? OP(py, "logical_and", is_up_to(py, labels, label),
                                compared(py, OPERATOR_GREATER_EQUAL, labels, label))
                           : compared(py, OPERATOR_EQUAL, labels, label);
    Value count = OP(py, "count_nonzero", mask), is_found = OP(py, "greater", count, int_value(0));
    if (is_period || (!index->is_unique && is_true(py, OP(py, "greater", count, int_value(1)))))
        return (Rows){ROWS_MASK, provided(py, mask, is_found, NO_SUCH_LABEL)};
    return (Rows){ROWS_ONE, OP(py, "argmax", provided(py, mask, is_found, NO_SUCH_LABEL))};
}

static Rows by_labels(Python *py, const RowIndex *index, Value key) {
    if (index->count > 1 && !is_temporal(index_rows(index)) &&
        (key.type == &str_type || key.type == &int_type)) {
        Value mask = compared(py, OPERATOR_EQUAL, index->levels, key);
        return (Rows){ROWS_MASK, provided(py, mask, OP(py, "any", mask), NO_SUCH_LABEL), true};
    }
    if (index->count > 1 || key.type == &tuple_type) {
        refuse(py, "labels of several levels cannot pick rows: use reset_index() and a mask");
        return (Rows){0};
    }
    if (key.type == &slice_type)
        return by_label_slice(py, index->levels, key.object);
    NamedArray wanted = operand_of(py, key);
    if (!is_array(wanted.values) || array_rank(wanted.values) == 0)
        return by_label(py, index, key);
    if (array_rank(wanted.values) > 1 ||
        (key.type == &index_type && !names_equal(py, wanted.name, index->levels->name)))
        refuse(py, "expected a flat list of labels");
    Value positions = index_find(py, index, index_new(py, &wanted, 1, false));
    return (Rows){
        ROWS_POSITIONS,
        provided(py, positions, OP(py, "greater_equal", positions, int_value(0)), NO_SUCH_LABEL)};
}

static bool is_whole_slice(Value key) {
    const Slice *slice = key.type == &slice_type ? key.object : NULL;
    return slice && !is_some(slice->start) && !is_some(slice->stop) && !is_some(slice->step);
}

bool rows_read(Python *py, const RowIndex *index, Value key, Addressing addressing, Rows *rows) {
    *rows = (Rows){ROWS_ALL};
    if (python_failed(py) || is_whole_slice(key))
        return !python_failed(py);
    if (is_mask(key))
        *rows = (Rows){ROWS_MASK, read_mask(py, index, key, addressing)};
    else if (addressing == BY_LABEL)
        *rows = by_labels(py, index, key);
    else
        *rows = key.type == &slice_type ? (Rows){ROWS_SLICE, key} : by_positions(py, index, key);
    return !python_failed(py);
}

static Value position_of_name(Python *py, const DataFrame *frame, Value name, int beyond) {
    const NamedArray *column = is_some(name) ? frame_column(py, frame, name) : NULL;
    return column ? int_value(column - frame->columns + beyond) : NONE;
}

static Value read_names(Python *py, const DataFrame *frame, Value key, Addressing addressing) {
    const Slice *slice = key.type == &slice_type ? key.object : NULL;
    if (slice && addressing == BY_LABEL && is_some(slice->step))
        return refuse(py, "a slice of names takes no step");
    if (slice && addressing == BY_LABEL)
        key = slice_new(py, position_of_name(py, frame, slice->start, 0),
                        position_of_name(py, frame, slice->stop, 1), NONE);
    if (slice || (addressing == BY_POSITION && key.type == &int_type))
        return python_item(py, column_names(py, frame), key);
    if (addressing == BY_LABEL && !is_mask(key))
        return key;
    Value picked = python_item(py, index_value(py, columns_index(py, frame)), key);
    return picked.type == &index_type ? METHOD0(py, picked, "tolist") : picked;
}

bool subscript_part(Python *py, Value self, Value key, Addressing addressing, Rows *rows,
                    Value *names) {
    const Sequence *pair = key.type == &tuple_type && is_dataframe(self) ? sequence_of(key) : NULL;
    *names = NO_VALUE;
    if (pair ? pair->count != 2 : key.type == &tuple_type && addressing == BY_POSITION)
        return python_fail(py, "IndexingError: a DataFrame has two axes, and a Series has one");
    if (pair && addressing == BY_LABEL && frame_of(self)->index->count > 1 &&
        !is_mask(pair->items[0]) && !is_whole_slice(pair->items[0]))
        return python_fail(
            py, "with an index of several levels, pick the rows and the columns in two steps");
    Value columns = pair ? resolved(py, self, pair->items[1]) : NO_VALUE;
    if (is_given(columns) && !is_whole_slice(columns))
        *names = read_names(py, frame_of(self), columns, addressing);
    key = resolved(py, self, pair ? pair->items[0] : key);
    return rows_read(py, frame_of(self)->index, key, addressing, rows);
}
