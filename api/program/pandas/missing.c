/* Missing values: NaN, NaT and the empty string. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"

#include <math.h>

bool can_be_missing(Value values) {
    return is_array(values) && !has_dtype(values, DTYPES_BOOL | DTYPES_INTEGER);
}

static bool is_made_by(const Step *step, const char *op) {
    return step->op && strcmp(step->op->name, op) == 0;
}

static Value input_of(Python *py, const Step *step, size_t argument) {
    return array_new(py, step->arguments[argument].tensors[0]);
}

/* `identity` is the mark, as nothing else here records it. */
Value none_missing(Python *py, Value strings) {
    return OP(py, "identity", strings);
}

/* A string that was cut down to "", or filled with it, is not missing. This tells those apart by
 * how the strings were made. NO_VALUE without a failure if that shows nothing. */
static Value missing_by_history(Python *py, Value strings) {
    const Step *step = array_read(py, strings)->step;
    if (!step->op || !python_descend(py) || !python_spend(py, 1))
        return NO_VALUE;
    if (is_made_by(step, "identity"))
        return OP_AS(py, DTYPE_BOOL, "zeros_like", strings);
    if (is_made_by(step, "substr") || is_made_by(step, "string_strip"))
        return is_missing(py, input_of(py, step, 0));
    if (is_made_by(step, "string_lower") || is_made_by(step, "string_upper"))
        return missing_by_history(py, input_of(py, step, 0));
    bool is_sliced = is_made_by(step, "index");
    if (!(is_sliced || is_made_by(step, "gather") || is_made_by(step, "boolean_mask")) ||
        step->arguments[0].tensors[0]->shape.rank != 1)
        return NO_VALUE;
    Value earlier = missing_by_history(py, input_of(py, step, 0));
    if (!is_given(earlier))
        return NO_VALUE;
    return OP(py, step->op->name, earlier,
              is_sliced ? text_value(step->arguments[1].text) : input_of(py, step, 1));
}

Value is_missing(Python *py, Value values) {
    if (!can_be_missing(values))
        return OP_AS(py, DTYPE_BOOL, "zeros_like", values);
    if (!has_dtype(values, DTYPES_STRING))
        return OP(py, "not_equal", values, values);
    Value known = missing_by_history(py, values);
    return is_given(known) ? known : OP(py, "equal", values, str_value(""));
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
    return as_array(py, dtype == DTYPE_STRING ? str_value("") : float_value(NAN), dtype);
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
