#include "api/program/numpy/matrices.h"

#include <float.h>

Value linalg_array(Python *py, Value value) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (!is_given(array))
        return NO_VALUE;
    DType dtype = array_dtype(array);
    if (dtype_real(dtype) == DTYPE_FLOAT32 || dtype_real(dtype) == DTYPE_FLOAT64)
        return array;
    if (dtype_in(dtype, DTYPES_INTEGER | DTYPES_BOOL))
        return array_cast(py, array, DTYPE_FLOAT64);
    return refuse(py, "this takes float32, float64, complex numbers or integers, and not %s",
                  dtype_name(dtype));
}

Value linalg_matrices(Python *py, Value value, const Shape **shape) {
    Value array = linalg_array(py, value);
    if (!is_given(array) || !(*shape = array_shape(py, array)))
        return NO_VALUE;
    if ((*shape)->rank < 2)
        return refuse(py, "the array has shape %s: expected a matrix, or a stack of them",
                      numpy_shape_label(*shape).text);
    return array;
}

double float_epsilon(DType dtype) {
    return dtype_real(dtype) == DTYPE_FLOAT32 ? (double)FLT_EPSILON : DBL_EPSILON;
}

Value with_fields(Value tuple, const char *const *fields) {
    if (is_given(tuple))
        sequence_of(tuple)->fields = fields;
    return tuple;
}
