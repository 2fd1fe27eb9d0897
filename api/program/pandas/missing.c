/* Missing values: NaN, NaT and the empty string. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

#include <math.h>

bool can_be_missing(Value values) {
    return is_array(values) && !has_dtype(values, DTYPES_BOOL | DTYPES_INTEGER);
}

Value is_missing(Python *py, Value values) {
    if (!can_be_missing(values))
        return OP_AS(py, DTYPE_BOOL, "zeros_like", values);
    if (!has_dtype(values, DTYPES_STRING))
        return OP(py, "not_equal", values, values);
    return is_missing_text(py, values);
}

bool is_missing_literal(Value value) {
    return value.type == &none_type || value.type == &pandas_nat_type ||
           (value.type == &float_type && isnan(value.real));
}

Value is_present(Python *py, Value values) {
    return OP(py, "logical_not", is_missing(py, values));
}

Value missing_like(Python *py, Value values) {
    if (!is_given(values))
        return NO_VALUE;
    DType dtype = array_dtype(values);
    if (is_temporal(values))
        return from_ticks(py, int_value(NAT), dtype);
    return dtype == DTYPE_STRING ? missing_text(py) : as_array(py, float_value(NAN), dtype);
}

Value with_missing(Python *py, Value values, Value mask) {
    if (python_failed(py))
        return NO_VALUE;
    if (!can_be_missing(values)) {
        if (!is_true(py, OP(py, "any", mask)))
            return python_failed(py) ? NO_VALUE : values;
        if (has_dtype(values, DTYPES_BOOL))
            return refuse(py, "a bool column with missing values would hold objects, which are not "
                              "supported: convert it with .astype(float), or drop those rows");
        values = array_cast(py, values, DTYPE_FLOAT64);
    }
    return OP(py, "where", mask, missing_like(py, values), values);
}

/* One more element stands first, so that there is one to take even if `values` is empty. */
Value take_or_missing(Python *py, Value values, Value positions) {
    if (python_failed(py))
        return NO_VALUE;
    bool is_marked = can_be_missing(values);
    Value spare =
        is_marked ? missing_like(py, values) : as_array(py, bool_value(false), array_dtype(values));
    Value padded = OP(py, "concat", TUPLE(py, OP(py, "expand_dims", spare, int_value(0)), values));
    Value taken = OP(py, "gather", padded, OP(py, "add", positions, int_value(1)));
    return is_marked ? taken : with_missing(py, taken, OP(py, "less", positions, int_value(0)));
}
