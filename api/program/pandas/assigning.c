/* Assigning to a frame's columns and rows. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/filling.h"
#include "api/program/pandas/lending.h"
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/selecting.h"
#include "api/program/python/objects.h"

static bool become(Python *py, Value self, Value result) {
    return is_given(frame_result(py, self, result, bool_value(true)));
}

/* It replaces the column of that name, or else comes last. */
static Value with_column(Python *py, Value self, const RowIndex *index, NamedArray column) {
    const DataFrame *frame = frame_of(self);
    const NamedArray *former = named_find(py, frame->columns, frame->count, column.name);
    if (!is_some(column.name))
        return refuse(py, "None cannot name a column");
    NamedArray *columns = columns_allocate(py, frame->count + !former);
    if (!columns)
        return NO_VALUE;
    memcpy(columns, frame->columns, frame->count * sizeof *columns);
    columns[former ? (size_t)(former - frame->columns) : frame->count] = column;
    return frame_with(py, self, index, columns, frame->count + !former);
}

/* pandas gives a frame with no rows those of the values. That is done here only for one that has
 * no columns either. */
static Value checked_for_rows(Python *py, const RowIndex *index, Value value) {
    int64_t rows = known_rows(index_rows(index));
    if (!is_series(value) || index_is_same(index, frame_of(value)->index) ||
        (rows != 0 && rows != UNKNOWN))
        return value;
    const NamedArray *column = series_column(value);
    Value checked = provided(
        py, column->values, NP(py, "greater", row_count(py, index_rows(index)), int_value(0)),
        "assigning a Series to a frame with no rows would add rows: select the "
        "same rows of both");
    return series_new(py, frame_of(value)->index, with_values(column, checked));
}

Value frame_assigned(Python *py, Value self, Value name, Value value) {
    if (python_failed(py))
        return NO_VALUE;
    const RowIndex *index = frame_of(self)->index;
    if (frame_of(self)->count == 0 && known_rows(index_rows(index)) == 0) {
        Value values = named_array_of(py, value).values;
        if (is_given(values) && array_rank(values) == 1)
            index = is_series(value) ? frame_of(value)->index : index_default(py, values);
    }
    if (is_dataframe(value) && frame_of(value)->count == 1)
        value = series_new(py, frame_of(value)->index, *frame_of(value)->columns);
    if (python_failed(py))
        return NO_VALUE;
    NamedArray column = column_for(py, index, checked_for_rows(py, index, value));
    column.name = padded_name(py, frame_of(self), as_name(py, name));
    return with_column(py, self, index, column);
}

/* `self[names] = value` takes the columns of a DataFrame or of a matrix by position. */
static Value assigned_several(Python *py, Value self, const Sequence *names, Value value) {
    if (is_array(value) && array_rank(value) == 2)
        value =
            METHOD(py, pandas_module, "DataFrame", value, index_value(py, frame_of(self)->index));
    const DataFrame *source = is_dataframe(value) ? frame_of(value) : NULL;
    Value other = source ? NO_VALUE : operand_of(py, value).values;
    if (source ? source->count != names->count : is_array(other) && array_rank(other) > 0)
        return refuse(py, "%zu columns take a scalar, or a DataFrame or a matrix with as many",
                      names->count);
    for (size_t i = 0; i < names->count; i++)
        self = frame_assigned(py, self, names->items[i],
                              source ? series_new(py, source->index, source->columns[i]) : value);
    return self;
}

static Value mask_of(Python *py, const RowIndex *index, const Rows *rows) {
    Value all = index_rows(index);
    if (rows->kind == ROWS_MASK || rows->kind == ROWS_ALL)
        return rows->kind == ROWS_MASK ? rows->value : OP_AS(py, DTYPE_BOOL, "ones_like", all);
    Value positions = rows->kind == ROWS_SLICE
                          ? python_item(py, row_positions(py, all), rows->value)
                          : rows->value;
    return NP(py, "isin", row_positions(py, all), positions);
}

/* The rows outside the mask keep their values, so only those inside need be in a Series. */
static NamedArray replacement(Python *py, Value self, Value mask, Value value) {
    const RowIndex *index = frame_of(self)->index;
    NamedArray given = operand_of(py, value);
    if (!is_array(given.values) || array_rank(given.values) == 0)
        return given;
    Value picked = frame_filter(py, index_value(py, index), mask);
    if (!is_given(picked))
        return (NamedArray){NONE};
    given = column_for(py, frame_of(picked)->index,
                       is_series(value) && index_is_same(index, frame_of(value)->index)
                           ? frame_filter(py, value, mask)
                           : value);
    if (python_failed(py))
        return given;
    Value zeros = OP_AS(py, array_dtype(given.values), "zeros_like", mask);
    return with_values(
        &given, OP(py, "tensor_scatter_nd_update", zeros, OP(py, "where", mask), given.values));
}

/* A new column is missing in the other rows. */
static NamedArray new_column(Python *py, Value name, Value mask, NamedArray other) {
    Value values = as_array(py, other.values, DTYPE_UNKNOWN);
    if (has_dtype(values, DTYPES_INTEGER | DTYPES_FLOAT) && dtype_size(array_dtype(values)) == 8)
        values = array_cast(py, values, DTYPE_FLOAT64);
    else if (!has_dtype(values, DTYPES_STRING))
        refuse(py, "loc adds only a column of strings or of 64-bit numbers: assign the whole "
                   "column first");
    return (NamedArray){name, OP(py, "where", mask, values, missing_like(py, values))};
}

static NamedArray replaced(Python *py, const NamedArray *column, Value mask, NamedArray other) {
    if (!check_not_lent(py, column, 1))
        return *column;
    return with_values(column, column_replace(py, column, mask, other, KEEPS_DTYPE));
}

static bool set_rows(Python *py, Value self, const Rows *rows, Value names, Value value) {
    const DataFrame *frame = frame_of(self);
    const Sequence *list = name_list(py, is_given(names) ? names : column_names(py, frame));
    Value mask = mask_of(py, frame->index, rows), result = self;
    NamedArray other = replacement(py, self, mask, value);
    if (python_failed(py))
        return false;
    bool is_ordered = (rows->kind == ROWS_MASK && !rows->drops_level) || rows->kind == ROWS_ALL;
    bool is_one_column =
        is_series(self) || (is_given(names) && names.type != &list_type && list->count == 1);
    if (is_array(other.values) && array_rank(other.values) > 0 && !(is_ordered && is_one_column))
        return python_fail(py, "several values can be assigned only to one column, under a mask");
    if (is_series(self))
        return become(py, self,
                      series_new(py, frame->index, replaced(py, frame->columns, mask, other)));
    for (size_t i = 0; i < list->count && is_given(result); i++) {
        Value name = as_name(py, list->items[i]);
        const NamedArray *column = named_find(py, frame->columns, frame->count, name);
        if (!column && rows->kind == ROWS_ALL)
            result = frame_assigned(py, result, name, value);
        else
            result = with_column(py, result, frame->index,
                                 column ? replaced(py, column, mask, other)
                                        : new_column(py, name, mask, other));
    }
    return become(py, self, result);
}

bool frame_set_part(Python *py, Value self, Value key, Addressing addressing, Value value) {
    Rows rows;
    Value names;
    if (addressing == BY_POSITION && is_series(value))
        return python_fail(py, "iloc is not assigned a Series: use loc, or .to_numpy()");
    return subscript_part(py, self, key, addressing, &rows, &names) &&
           set_rows(py, self, &rows, names, value);
}

bool frame_set_item(Python *py, Value self, Value key, Value value) {
    key = resolved(py, self, key);
    if (is_dataframe(self) && is_dataframe(key))
        return python_fail(
            py, "a DataFrame cannot pick what is assigned to: use df = df.mask(cond, value)");
    if (is_series(self) || is_mask(key) || key.type == &slice_type)
        return frame_set_part(py, self, key, addressing_of(key), value);
    const Sequence *names =
        key.type == &list_type || key.type == &index_type ? name_list(py, key) : NULL;
    return become(py, self,
                  names ? assigned_several(py, self, names, value)
                        : frame_assigned(py, self, key, value));
}

bool frame_delete_item(Python *py, Value self, Value key) {
    Value values[] = {list_new(py, &key, 1)};
    return become(py, self,
                  python_call(py, python_attribute(py, self, "drop"),
                              &(Arguments){values, 1, (const char *[]){"columns"}, 1}));
}

static Value with_names(Python *py, Value self, Value names) {
    const DataFrame *frame = frame_of(self);
    const Sequence *list = name_list(py, names);
    if (list && list->count != frame->count)
        return refuse(py, "ValueError: there are %zu names for %zu columns", list->count,
                      frame->count);
    NamedArray *columns = columns_allocate(py, frame->count);
    for (size_t i = 0; list && columns && i < frame->count; i++) {
        columns[i] = frame->columns[i];
        columns[i].name = as_name(py, list->items[i]);
    }
    Value result = dataframe_new(py, frame->index, columns, frame->count);
    if (is_given(result) && names.type == &index_type)
        ((DataFrame *)result.object)->columns_name = series_column(names)->name;
    return result;
}

static Value with_labels(Python *py, Value self, Value labels) {
    const DataFrame *frame = frame_of(self);
    NamedArray level = named_array_of(py, labels);
    if (is_given(level.values) && array_rank(level.values) == 0)
        return refuse(py, "TypeError: an index is made of several labels, and not of a scalar");
    level.values = column_for(py, frame->index, level.values).values;
    return frame_like(py, self, index_new(py, &level, 1, false), frame->columns);
}

bool frame_set_attribute(Python *py, Value self, const char *name, Value value) {
    const DataFrame *frame = frame_of(self);
    if (strcmp(name, "index") == 0)
        return become(py, self, with_labels(py, self, value));
    if (is_series(self) && strcmp(name, "name") == 0)
        return become(py, self, METHOD(py, self, "rename", as_name(py, value)));
    if (is_dataframe(self) && strcmp(name, "columns") == 0)
        return become(py, self, with_names(py, self, value));
    if (is_dataframe(self) && !is_dataframe_member(name) &&
        named_find(py, frame->columns, frame->count, str_value(name)))
        return frame_set_item(py, self, str_value(name), value);
    return python_fail(py,
                       "this attribute cannot be assigned to. For a column, write df[\"%s\"] = ...",
                       text_label(text_of(name)).text);
}
