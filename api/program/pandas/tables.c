/* How tables enter and leave a program. */
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"
#include "core/runtime/name_map.h"

Value frame_of_columns(Python *py, const TracedColumn *columns, size_t count) {
    NamedArray *named = columns_allocate(py, count);
    if (!named)
        return NO_VALUE;
    for (size_t i = 0; i < count; i++)
        named[i] =
            (NamedArray){str_value(columns[i].name),
                         in_pandas_unit(py, array_new(py, columns[i].traced)), columns[i].timezone};
    Value rows = count ? named->values : as_array(py, list_new(py, NULL, 0), DTYPE_INT64);
    return dataframe_new(py, index_default(py, rows), named, count);
}

/* Names that differ, as 1 and "1" do, may be written alike. */
static const char *written_name(Python *py, NameMap *seen, Value name) {
    Value text = python_str(py, name);
    char *copy =
        is_given(text) ? task_copy_string(py->task, text.text.bytes, text.text.length) : NULL;
    if (!copy)
        return NULL;
    if (strlen(copy) != text.text.length)
        refuse(py, "a column's name cannot hold a NUL character");
    else if (name_map_find(seen, copy))
        refuse(py, "two columns would be named %s: rename one", name_label(py, text).text);
    return !python_failed(py) && name_map_add(py->task, seen, copy, copy) ? copy : NULL;
}

static bool set_output(Python *py, const NamedArray *named, size_t count, bool is_table,
                       TracedOutput *output) {
    TracedColumn *columns = python_allocate(py, count, sizeof *columns);
    NameMap seen = {0};
    for (size_t i = 0; i < count && !python_failed(py); i++)
        columns[i] = (TracedColumn){is_table ? written_name(py, &seen, named[i].name) : NULL,
                                    named[i].timezone, array_read(py, named[i].values)};
    *output = (TracedOutput){is_table, columns, count};
    return !python_failed(py);
}

/* A Series whose name is false to Python, as 0 and "" are, goes by `value`. */
static Value as_dataframe(Python *py, Value series) {
    NamedArray column = *series_column(series);
    if (!is_true(py, column.name))
        column.name = str_value("value");
    return dataframe_new(py, frame_of(series)->index, &column, 1);
}

bool output_of_value(Python *py, Value value, TracedOutput *output) {
    if (python_failed(py))
        return false;
    if ((is_series(value) || is_dataframe(value)) && index_has_names(frame_of(value)->index))
        value = frame_reset_index(py, is_series(value) ? as_dataframe(py, value) : value);
    if (is_dataframe(value))
        return set_output(py, frame_of(value)->columns, frame_of(value)->count, true, output);
    NamedArray tensor =
        is_array_like(value) ? (NamedArray){NONE, value} : named_array_of(py, value);
    return set_output(py, &tensor, 1, false, output);
}
