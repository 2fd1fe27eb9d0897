/* pd.DataFrame and pd.Series. */
#include "api/program/pandas/families.h"
#include "api/program/python/interpreter.h"

static Value dataframe(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Value *keys, *values;
    size_t count = 0;
    if (arguments[0].type == &dict_type)
        dict_entries(arguments[0], &keys, &values, &count);
    if (count == 0)
        return refuse(py, "expected a dict of columns");
    const RowIndex *index = is_series(values[0])
                                ? frame_of(values[0])->index
                                : index_default(py, named_array_of(py, values[0]).values);
    NamedArray *columns = columns_allocate(py, count);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        columns[i] = column_for(py, index, values[i]);
        columns[i].name = as_name(py, keys[i]);
    }
    return dataframe_new(py, index, columns, count);
}

static Value series(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    NamedArray column = named_array_of(py, arguments[0]);
    return series_new(py, index_default(py, column.values), column);
}

const Function constructor_functions[] = {
    {"DataFrame", "data", dataframe},
    {"Series", "data", series},
    {0},
};
