/* What a frame tells of itself, and its values as Python's and NumPy's. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/lending.h"
#include "api/program/pandas/text.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

enum { SHAPE, SIZE, EMPTY };

static Value measure(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0];
    int64_t rows, columns = is_dataframe(self) ? (int64_t)frame_of(self)->count : 1;
    if (!python_length(py, self, &rows))
        return NO_VALUE;
    if (function->variant == SHAPE)
        return tuple_of_integers(py, (int64_t[]){rows, columns}, 1 + is_dataframe(self));
    return function->variant == SIZE ? int_value((int128_t)rows * columns)
                                     : bool_value(rows == 0 || columns == 0);
}

static Value ndim(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function;
    return int_value(1 + is_dataframe(arguments[0]));
}

static Value index_of(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return index_value(py, frame_of(arguments[0])->index);
}

static Value without_zone(Python *py, Value self) {
    NamedArray column = named_array_of(py, self);
    column.timezone = NULL;
    return frame_like(py, self, frame_of(self)->index, &column);
}

static Value values_of(Python *py, const Function *function, const Value *arguments) {
    Value self = is_dataframe(arguments[0]) ? arguments[0] : without_zone(py, arguments[0]);
    (void)function;
    return is_given(self) ? frame_lend(py, self) : NO_VALUE;
}

static Value cast_as_numpy(Python *py, const NamedArray *column, const void *dtype) {
    return as_array(py, column->values, *(const DType *)dtype);
}

static Value to_numpy(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, DTYPE, COPY };
    DType dtype;
    (void)function;
    Value self = dtype_argument(py, arguments[DTYPE], &dtype)
                     ? frame_map(py, arguments[SELF], cast_as_numpy, &dtype)
                     : NO_VALUE;
    if (!is_given(self))
        return NO_VALUE;
    return is_given(arguments[COPY]) && is_true(py, arguments[COPY]) ? frame_array(py, self)
                                                                     : frame_lend(py, self);
}

static Value tolist(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return column_items(py, (NamedArray[]){named_array_of(py, arguments[0])});
}

static Value item(Python *py, const Function *function, const Value *arguments) {
    int64_t rows;
    if (python_length(py, arguments[0], &rows) && rows != 1)
        return refuse(py, "ValueError: item() takes one element, and there are %" PRId64, rows);
    return python_item(py, tolist(py, function, arguments), int_value(0));
}

static Value name_of(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function;
    return frame_of(arguments[0])->count == 1 ? series_column(arguments[0])->name : NONE;
}

static Value dtype_of(Python *py, const Function *function, const Value *arguments) {
    NamedArray column = named_array_of(py, arguments[0]);
    (void)function;
    if (python_failed(py) || column.timezone || has_dtype(column.values, DTYPES_STRING))
        return refuse(py, "the dtype of strings, or of times with a zone, is not supported");
    return dtype_value(array_dtype(column.values));
}

static Value columns_of(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return index_value(py, columns_index(py, frame_of(arguments[0])));
}

static Value select_dtypes(Python *py, const Function *function, const Value *arguments) {
    Value wanted = arguments[1], number = scalar_type_named("number");
    const Sequence *list = sequence_of(wanted);
    wanted = list && list->count == 1 ? list->items[0] : wanted;
    if (wanted.type == &str_type ? !text_is(wanted.text, "number")
                                 : wanted.type != number.type || wanted.integer != number.integer)
        return refuse(py, "%s takes only include='number'", function->name);
    const DataFrame *frame = frame_of(arguments[0]);
    Value names = list_new(py, NULL, 0);
    for (const NamedArray *column = frame->columns; column < frame->columns + frame->count;
         column++)
        if (has_dtype(column->values, DTYPES_NUMBER) || is_timedelta(column->values))
            list_append(py, names, column->name);
    return frame_select(py, arguments[0], names);
}

static Value get_level_values(Python *py, const Function *function, const Value *arguments) {
    const NamedArray *level = index_level(py, frame_of(arguments[0])->index, arguments[1]);
    (void)function;
    return level ? index_value(py, index_new(py, level, 1, false)) : NO_VALUE;
}

static Value names_of(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return column_names(py, frame_of(arguments[0]));
}

static Value to_series(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return series_new(py, frame_of(arguments[0])->index, named_array_of(py, arguments[0]));
}

/* Pairs of a label and an element, or of a name and a column. */
static Value items(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], pairs = list_new(py, NULL, 0);
    const DataFrame *frame = frame_of(self);
    const Sequence *keys = python_items(py, is_series(self) ? index_value(py, frame->index) : self);
    const Sequence *elements = is_series(self) ? python_items(py, self) : NULL;
    (void)function;
    for (size_t i = 0; !python_failed(py) && i < keys->count; i++)
        list_append(
            py, pairs,
            TUPLE(py, keys->items[i],
                  elements ? elements->items[i] : series_new(py, frame->index, frame->columns[i])));
    return python_failed(py) ? NO_VALUE : pairs;
}

static Value to_dict(Python *py, const Function *function, const Value *arguments) {
    Value dict = dict_new(py), pairs = items(py, function, arguments);
    return is_given(pairs) && dict_update(py, dict, pairs) ? dict : NO_VALUE;
}

const Function shape_attributes[] = {
    {"shape", "", measure, .variant = SHAPE},
    {"size", "", measure, .variant = SIZE},
    {"empty", "", measure, .variant = EMPTY},
    {"ndim", "", ndim},
    {"values", "", values_of},
    {"to_numpy", "self, dtype=None, copy=False", to_numpy},
    {0},
};

const Function column_attributes[] = {
    {"name", "", name_of},
    {"dtype", "", dtype_of},
    {"str", "", text_accessor},
    {"tolist", "self", tolist},
    {"to_list", "self", tolist},
    {"item", "self", item},
    {0},
};

const Function dataframe_attributes[] = {
    {"index", "", index_of},
    {"columns", "", columns_of},
    {"items", "self", items},
    {"select_dtypes", "self, include", select_dtypes},
    {0},
};

const Function series_attributes[] = {
    {"index", "", index_of},
    {"items", "self", items},
    {"dt", "", time_accessor},
    {"to_dict", "self", to_dict},
    {0},
};

const Function index_attributes[] = {
    {"names", "", names_of},
    {"get_level_values", "self, level", get_level_values},
    {"to_series", "self", to_series},
    {0},
};
