/* melt: columns become rows, which is the form in which charts take several series. */
#include "api/program/pandas/families.h"
#include "api/program/python/objects.h"

enum { SELF, ID_VARS, VALUE_VARS, VAR_NAME, VALUE_NAME };

/* The columns that value_vars names, or else all, without those of id_vars. */
static const DataFrame *melted_columns(Python *py, const Value *arguments, const DataFrame *kept) {
    const DataFrame *named = frame_of(is_some(arguments[VALUE_VARS])
                                          ? frame_select(py, arguments[SELF], arguments[VALUE_VARS])
                                          : arguments[SELF]);
    Value names = list_new(py, NULL, 0);
    for (size_t i = 0; !python_failed(py) && i < named->count; i++)
        if (!named_find(py, kept->columns, kept->count, named->columns[i].name))
            list_append(py, names, named->columns[i].name);
    return frame_of(frame_select(py, arguments[SELF], names));
}

static Value melt(Python *py, const Function *function, const Value *arguments) {
    if (!is_dataframe(arguments[SELF]))
        return refuse(py, "%s takes a DataFrame", function->name);
    const DataFrame *frame = frame_of(arguments[SELF]);
    const DataFrame *kept = frame_of(
        frame_select(py, arguments[SELF],
                     is_some(arguments[ID_VARS]) ? arguments[ID_VARS] : list_new(py, NULL, 0)));
    const DataFrame *melted = kept ? melted_columns(py, arguments, kept) : NULL;
    NamedArray *columns = melted ? columns_allocate(py, kept->count + 2) : NULL;
    if (!columns)
        return NO_VALUE;
    Value value_name = is_given(arguments[VALUE_NAME]) ? arguments[VALUE_NAME] : str_value("value");
    Value var_name = is_some(arguments[VAR_NAME])   ? arguments[VAR_NAME]
                     : is_some(frame->columns_name) ? frame->columns_name
                                                    : str_value("variable");
    if (melted->count == 0 || var_name.type != &str_type || value_name.type != &str_type ||
        named_find(py, frame->columns, frame->count, value_name))
        return refuse(py, "melt needs a column to melt, and a str for var_name and for value_name, "
                          "which no column may have");

    Value copies = TUPLE(py, int_value(melted->count));
    for (size_t i = 0; i < kept->count; i++)
        columns[i] =
            with_values(&kept->columns[i], OP(py, "tile", kept->columns[i].values, copies));
    NamedArray *names = &columns[kept->count], *values = names + 1;
    Value rows = row_count(py, index_rows(frame->index));
    *names = named_array_of(py, column_names(py, melted));
    if (!has_dtype(names->values, DTYPES_STRING))
        return refuse(py, "melt takes columns whose names are strings: rename them first");
    *names = (NamedArray){var_name, OP(py, "repeat", names->values, rows)};
    *values = columns_joined(py, melted->columns, melted->count);
    values->name = value_name;
    return python_failed(py)
               ? NO_VALUE
               : dataframe_new(py, index_default(py, values->values), columns, kept->count + 2);
}

#define MELTING "id_vars=None, value_vars=None, var_name=None, value_name='value'"

const Function melt_methods[] = {{"melt", "self, " MELTING, melt}, {0}};
const Function melt_functions[] = {{"melt", "frame, " MELTING, melt}, {0}};
