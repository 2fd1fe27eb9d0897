/* What the language asks of a DataFrame, a Series and an Index. */
#include "api/program/pandas/families.h"

static Value frame_item(Python *py, Value self, Value key) {
    if (is_series(key))
        return frame_filter(py, self, column_for(py, frame_of(self)->index, key).values);
    if (key.type == &list_type)
        return frame_select(py, self, key);
    const NamedArray *column = frame_column(py, frame_of(self), key);
    return column ? series_new(py, frame_of(self)->index, *column) : NO_VALUE;
}

static Value frame_attribute(Python *py, Value self, const char *name) {
    Owner owner = is_dataframe(self) ? OWNER_DATAFRAME
                  : is_series(self)  ? OWNER_SERIES
                                     : OWNER_INDEX;
    Value member = pandas_member(py, owner, self, name);
    if (is_given(member) || python_failed(py))
        return member;
    const DataFrame *frame = frame_of(self);
    const NamedArray *column = named_find(py, frame->columns, frame->count, str_value(name));
    return column && is_dataframe(self) ? series_new(py, frame->index, *column)
                                        : refuse_pandas_member(py, owner, name);
}

const Type dataframe_type = {"DataFrame", .attribute = frame_attribute, .item = frame_item};
const Type series_type = {"Series", .attribute = frame_attribute};
const Type index_type = {"Index", .attribute = frame_attribute};
