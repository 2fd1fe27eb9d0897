/* One value for each column of a DataFrame: a row, or the columns' aggregates. */
#include "api/program/pandas/selecting.h"
#include "api/program/python/objects.h"

/* The `object` of a record is a DataFrame of scalars. */
static Value record_item(Python *py, Value self, Value name) {
    const NamedArray *scalar = frame_column(py, self.object, name);
    return scalar ? scalar_new(py, *scalar) : NO_VALUE;
}

static Value refuse_record(Python *py, Value self) {
    (void)self;
    return refuse(py,
                  "this Series would hold objects, since the columns are of several kinds. Take "
                  "its items by name, select columns of one kind, or put the row in a list, as "
                  "in iloc[[0]]");
}

static Value record_attribute(Python *py, Value self, const char *name) {
    const DataFrame *record = self.object;
    bool is_item =
        !is_series_member(name) && named_find(py, record->columns, record->count, str_value(name));
    return is_item ? record_item(py, self, str_value(name)) : refuse_record(py, self);
}

static Value record_to_dict(Python *py, const Function *function, const Value *arguments) {
    const DataFrame *record = arguments[0].object;
    Value dict = dict_new(py);
    (void)function;
    for (size_t i = 0; i < record->count && !python_failed(py); i++)
        dict_set(py, dict, record->columns[i].name, python_element(py, record->columns[i]));
    return python_failed(py) ? NO_VALUE : dict;
}

static const Function record_methods[] = {{"to_dict", "self", record_to_dict}, {0}};

static const Type record_type = {"Series",
                                 .attribute = record_attribute,
                                 .item = record_item,
                                 .condition = refuse_record,
                                 .array = refuse_record,
                                 .methods = record_methods};

Value across_columns(Python *py, const DataFrame *frame, const NamedArray *scalars, Value name) {
    if (python_failed(py))
        return NO_VALUE;
    if (frame->count == 0)
        return refuse(py, "there are no columns, so there is nothing to give for each");
    if (!common_dtype(scalars, frame->count))
        return object_new(py, &record_type, &(DataFrame){NULL, scalars, frame->count},
                          sizeof(DataFrame));
    NamedArray column = columns_joined(py, scalars, frame->count);
    column.name = name;
    return series_new(py, columns_index(py, frame), column);
}
