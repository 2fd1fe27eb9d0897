/* pd.DataFrame, pd.Series and pd.Index. */
#include "api/program/pandas/families.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/objects.h"

static Value convert_column(Python *py, const NamedArray *column, const void *dtype) {
    Value series = series_new(py, index_default(py, column->values), *column);
    Value values = named_array_of(py, METHOD(py, series, "astype", *(const Value *)dtype)).values;
    if (!has_dtype(values, DTYPES_INTEGER) || !has_dtype(column->values, DTYPES_NUMBER))
        return values;
    return provided(
        py, values, NP(py, "equal", values, column->values),
        "ValueError: the dtype does not hold every value: to convert anyway, use .astype");
}

static Value converted(Python *py, Value frame, Value dtype) {
    return is_some(dtype) ? frame_map(py, frame, convert_column, &dtype) : frame;
}

static NamedArray flat_array(Python *py, Value data, Value name) {
    NamedArray column = named_array_of(py, data);
    if (is_given(column.values) && array_rank(column.values) != 1)
        refuse(py, "expected values along one axis, and found %d axes", array_rank(column.values));
    if (is_some(name))
        column.name = as_name(py, name);
    return column;
}

static const RowIndex *index_of(Python *py, Value labels) {
    if (labels.type == &index_type)
        return frame_of(labels)->index;
    return index_new(py, (NamedArray[]){flat_array(py, labels, NO_VALUE)}, 1, false);
}

static Value make_index(Python *py, const Function *function, const Value *arguments) {
    enum { DATA, DTYPE, COPY, NAME };
    (void)function;
    NamedArray level = flat_array(py, arguments[DATA], arguments[NAME]);
    return converted(py, index_value(py, index_new(py, &level, 1, false)), arguments[DTYPE]);
}

static Value make_series(Python *py, const Function *function, const Value *arguments) {
    enum { DATA, INDEX, DTYPE, NAME };
    Value data = arguments[DATA];
    if (data.type == &dict_type)
        data = make_series(py, function,
                           (Value[]){python_list(py, METHOD0(py, data, "values")),
                                     python_list(py, data), NONE, NONE});
    if (sequence_of(data) && sequence_of(data)->count == 0 && !is_some(arguments[DTYPE]))
        return refuse(py, "an empty Series would hold objects: give it a dtype");
    const RowIndex *index = is_some(arguments[INDEX]) ? index_of(py, arguments[INDEX])
                            : is_series(data)
                                ? frame_of(data)->index
                                : index_default(py, flat_array(py, data, NO_VALUE).values);
    NamedArray column = column_for(py, index, data);
    if (is_some(arguments[NAME]))
        column.name = as_name(py, arguments[NAME]);
    return converted(py, series_new(py, index, column), arguments[DTYPE]);
}

/* The union of the Series' indexes, or else the default index for the first array. */
static const RowIndex *index_for(Python *py, const Value *values, size_t count) {
    const RowIndex *index = NULL;
    for (size_t i = 0; i < count; i++)
        if (is_series(values[i]))
            index = index ? joint_index(py, index, frame_of(values[i])->index)
                          : frame_of(values[i])->index;
    for (size_t i = 0; !index && i < count && !python_failed(py); i++) {
        Value array = named_array_of(py, values[i]).values;
        index = is_given(array) && array_rank(array) > 0 ? index_default(py, array) : NULL;
    }
    if (count == 0)
        return index_default(py, named_array_of(py, list_new(py, NULL, 0)).values);
    if (!index)
        refuse(py, "ValueError: a DataFrame of scalars needs index=, or each scalar in a list");
    return index;
}

static Value of_dict(Python *py, Value dict, Value labels) {
    const Value *names, *values;
    size_t count;
    if (!is_given(dict) || !dict_prepare(py, dict, &(size_t){0}))
        return NO_VALUE;
    dict_entries(dict, &names, &values, &count);
    const RowIndex *index = is_some(labels) ? index_of(py, labels) : index_for(py, values, count);
    NamedArray *columns = columns_allocate(py, count);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        columns[i] = column_for(py, index, values[i]);
        columns[i].name = as_name(py, names[i]);
    }
    return dataframe_new(py, index, columns, count);
}

static const Sequence *names_for(Python *py, Value names, int64_t count) {
    if (!columns_allocate(py, (size_t)count))
        return NULL;
    const Sequence *list = python_items(py, is_some(names) ? names : range_new(py, 0, count, 1));
    if (list && list->count != (size_t)count)
        refuse(py, "ValueError: there are %zu names for %" PRId64 " columns", list->count, count);
    return python_failed(py) ? NULL : list;
}

static bool add_column(Python *py, Value dict, Value name, Value values) {
    if (is_given(dict_find(py, dict, name)))
        return python_fail(py, "two columns would be named %s: rename one",
                           name_label(py, name).text);
    return !python_failed(py) && dict_set(py, dict, name, values);
}

static Value columns_of_matrix(Python *py, Value matrix, Value given_names) {
    if (is_given(matrix) && array_rank(matrix) == 1)
        matrix = OP(py, "expand_dims", matrix, int_value(1));
    if (!is_given(matrix) || array_rank(matrix) != 2)
        return refuse(py, "ValueError: a DataFrame is made of an array with one or two axes");
    const Shape *shape = array_traced_shape(matrix);
    shape = shape->dims[1] == UNKNOWN ? array_shape(py, matrix) : shape;
    const Sequence *names = shape ? names_for(py, given_names, shape->dims[1]) : NULL;
    Value dict = dict_new(py);
    for (size_t i = 0; names && i < names->count; i++)
        add_column(py, dict, names->items[i], OP(py, "gather", matrix, int_value(i), int_value(1)));
    return python_failed(py) ? NO_VALUE : dict;
}

/* Each row is a dict or a sequence, with the keys or the length of the first. */
static Value columns_of_rows(Python *py, const Sequence *rows, Value given_names) {
    Value first = rows->items[0], dict = dict_new(py);
    bool are_dicts = first.type == &dict_type;
    int64_t width, own;
    if (!python_length(py, first, &width))
        return NO_VALUE;
    const Sequence *names =
        names_for(py, are_dicts && !is_some(given_names) ? first : given_names, width);
    for (size_t i = 0; names && i < names->count && python_spend(py, rows->count); i++) {
        Value cells = list_new(py, NULL, 0);
        for (const Value *row = rows->items; row < rows->items + rows->count; row++) {
            if (row->type != first.type || !python_length(py, *row, &own) || own != width)
                return refuse(py, "the rows must be of one type, and have the same columns");
            list_append(py, cells,
                        python_item(py, *row, are_dicts ? names->items[i] : int_value(i)));
        }
        add_column(py, dict, names->items[i], cells);
    }
    return python_failed(py) ? NO_VALUE : dict;
}

static Value unconverted_dataframe(Python *py, Value data, Value labels, Value names) {
    const Sequence *rows = sequence_of(data);
    if (rows && rows->count > 0 && (sequence_of(rows->items[0]) || rows->items->type == &dict_type))
        return of_dict(py, columns_of_rows(py, rows, names), labels);
    if (is_some(data) && data.type != &dict_type && !frame_of(data))
        return of_dict(py, columns_of_matrix(py, named_array_of(py, data).values, names), labels);
    Value frame = is_dataframe(data) ? frame_shared(py, data)
                  : frame_of(data)   ? METHOD0(py, data, "to_frame")
                                     : of_dict(py, is_some(data) ? data : dict_new(py), labels);
    if (frame_of(data) && is_some(labels))
        frame = frame_reindex(py, frame, index_of(py, labels));
    return is_some(names) ? frame_select(py, frame, names) : frame;
}

static Value make_dataframe(Python *py, const Function *function, const Value *arguments) {
    enum { DATA, INDEX, COLUMNS, DTYPE };
    (void)function;
    return converted(
        py, unconverted_dataframe(py, arguments[DATA], arguments[INDEX], arguments[COLUMNS]),
        arguments[DTYPE]);
}

const Function constructor_functions[] = {
    {"DataFrame", "data=None, index=None, columns=None, dtype=None", make_dataframe},
    {"Series", "data, index=None, dtype=None, name=None", make_series},
    {"Index", "data, dtype=None, copy!, name=None", make_index},
    {0},
};
