#include "api/program/pandas/frame.h"

NamedArray column_for(Python *py, const RowIndex *index, Value value) {
    NamedArray column = named_array_of(py, value);
    if (python_failed(py))
        return column;
    if (is_series(value) && !index_is_same(index, frame_of(value)->index))
        column.values = refuse(py, "the indexes differ");
    else if (array_rank(column.values) == 0)
        column.values = OP(py, "where", OP_AS(py, DTYPE_BOOL, "ones_like", index_rows(index)),
                           column.values, column.values);
    return column;
}
