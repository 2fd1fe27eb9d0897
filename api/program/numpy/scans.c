/* Running results along an axis, and the differences that undo a running sum. */
#include "api/program/numpy/reducing.h"

enum { ARRAY, AXIS, DTYPE };

static Value scan(Python *py, const Function *function, Value array, Value axis_keyword,
                  Value dtype_keyword) {
    const Ufunc *ufunc = &ufuncs[variant_of(function)];
    DType dtype;
    int axis;
    if (!repeating_dtype(py, ufunc, array, dtype_keyword, &dtype) ||
        !repeating_axis(py, function, array, axis_keyword, &axis))
        return NO_VALUE;
    if ((function->variant & SKIPS_NAN) && dtype_in(array_dtype(array), DTYPES_FLOAT))
        array = array_without_nans(py, array, int_value(ufunc->identity));
    array = array_cast(py, array_cast(py, array, dtype), dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype);
    return array_cast(py, OP(py, ufunc_in(ufunc, dtype)->scan, array, int_value(axis)), dtype);
}

static Value cumulative(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    if (is_given(array) && (!is_some(arguments[AXIS]) || array_rank(array) == 0))
        array = array_flattened(py, array);
    return scan(py, function, array, arguments[AXIS], arguments[DTYPE]);
}

static Value accumulate(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    return scan(py, function, array, arguments[AXIS], arguments[DTYPE]);
}

static Value part_along(Python *py, Value array, int axis, Value start, Value stop) {
    Value index[MAX_RANK];
    for (int i = 0; i <= axis; i++)
        index[i] = i < axis ? slice_new(py, NONE, NONE, NONE) : slice_new(py, start, stop, NONE);
    return python_item(py, array, tuple_new(py, index, (size_t)axis + 1));
}

/* What diff puts before or after the array. One number stands for a whole layer. */
static Value layer_of(Python *py, Value array, int axis, Value given) {
    Value layer = as_array(py, given, DTYPE_UNKNOWN);
    if (!is_given(layer) || array_rank(layer) > 0)
        return layer;
    Shape shape = *array_traced_shape(array);
    shape.dims[axis] = 1;
    if (!shape_is_known(&shape)) {
        const Shape *whole = array_shape(py, array);
        if (!whole)
            return NO_VALUE;
        shape = *whole;
        shape.dims[axis] = 1;
    }
    return OP(py, "broadcast_to", layer, shape_value(py, &shape));
}

static Value extended(Python *py, Value array, int axis, Value before, Value after) {
    Value parts[3];
    size_t count = 0;
    if (is_given(before))
        parts[count++] = layer_of(py, array, axis, before);
    parts[count++] = array;
    if (is_given(after))
        parts[count++] = layer_of(py, array, axis, after);
    return count == 1 ? array : NP(py, "concatenate", tuple_new(py, parts, count), int_value(axis));
}

static Value diff(Python *py, const Function *function, const Value *arguments) {
    enum { N = ARRAY + 1, DIFF_AXIS, PREPEND, APPEND };
    int64_t order = 1;
    if (is_given(arguments[N]) && !python_integer(py, arguments[N], "n", &order))
        return NO_VALUE;
    if (order <= 0)
        return order == 0 ? arguments[ARRAY]
                          : refuse(py, "n is negative: %s needs 0 or more", function->name);
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    Value axis_keyword = is_given(arguments[DIFF_AXIS]) ? arguments[DIFF_AXIS] : int_value(-1);
    int axis;
    if (!is_given(array) || !axis_argument(py, axis_keyword, array_rank(array), &axis) ||
        !python_spend(py, (size_t)order))
        return NO_VALUE;
    array = extended(py, array, axis, arguments[PREPEND], arguments[APPEND]);
    for (; order > 0 && is_given(array); order--)
        array = NP(py, array_dtype(array) == DTYPE_BOOL ? "not_equal" : "subtract",
                   part_along(py, array, axis, int_value(1), NONE),
                   part_along(py, array, axis, NONE, int_value(-1)));
    return array;
}

#define CUMULATIVE "a, axis=None, dtype=None, out!", cumulative
#define ACCUMULATE "array, axis=0, dtype=None, out!", accumulate

const Function scans_functions[] = {
    {"cumsum", CUMULATIVE, .variant = UFUNC_ADD, .is_method = true},
    {"cumprod", CUMULATIVE, .variant = UFUNC_MULTIPLY, .is_method = true},
    {"nancumsum", CUMULATIVE, .variant = UFUNC_ADD | SKIPS_NAN},
    {"nancumprod", CUMULATIVE, .variant = UFUNC_MULTIPLY | SKIPS_NAN},
    {"diff", "a, n=1, axis=-1, prepend=..., append=...", diff},
    {"add.accumulate", ACCUMULATE, .variant = UFUNC_ADD},
    {"multiply.accumulate", ACCUMULATE, .variant = UFUNC_MULTIPLY},
    {"minimum.accumulate", ACCUMULATE, .variant = UFUNC_MINIMUM},
    {"maximum.accumulate", ACCUMULATE, .variant = UFUNC_MAXIMUM},
    {"logical_and.accumulate", ACCUMULATE, .variant = UFUNC_LOGICAL_AND},
    {"logical_or.accumulate", ACCUMULATE, .variant = UFUNC_LOGICAL_OR},
    {0},
};
