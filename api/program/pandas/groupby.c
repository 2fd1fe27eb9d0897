/* The types GroupBy and Resampler, and selecting their columns. */
#include "api/program/pandas/groupby.h"

#include "api/program/python/objects.h"

Value groupby_new(Python *py, const Type *type, const GroupBy *model) {
    return python_failed(py) ? NO_VALUE : object_new(py, type, model, sizeof *model);
}

Value groupby_result(Python *py, const GroupBy *by, Value result) {
    if (by->as_index || python_failed(py))
        return result;
    return METHOD0(py, result, "reset_index");
}

static Value select_columns(Python *py, Value self, Value key) {
    GroupBy by = *groupby_of(self);
    if (is_series(by.source) || by.is_selected)
        return refuse(py, "its columns are already selected: select them once, right after "
                          "groupby or resample");
    const DataFrame *source = frame_of(by.source);
    if (key.type == &list_type || key.type == &index_type || is_array(key)) {
        by.values = frame_select(py, by.source, key);
    } else {
        const NamedArray *column = frame_column(py, source, key);
        by.values = column ? series_new(py, source->index, *column) : NO_VALUE;
    }
    by.is_selected = true;
    return groupby_new(py, self.type, &by);
}

static Value groupby_attribute(Python *py, Value self, const char *name) {
    Owner owner = self.type == &resampler_type ? OWNER_RESAMPLER : OWNER_GROUPBY;
    Value member = pandas_member(py, owner, self, name), source = groupby_of(self)->source;
    if (is_given(member) || python_failed(py))
        return member;
    const DataFrame *frame = frame_of(source);
    return is_dataframe(source) && named_find(py, frame->columns, frame->count, str_value(name))
               ? select_columns(py, self, str_value(name))
               : refuse_pandas_member(py, owner, name);
}

const Type groupby_type = {"GroupBy", .attribute = groupby_attribute, .item = select_columns};
const Type resampler_type = {"Resampler", .attribute = groupby_attribute, .item = select_columns};
