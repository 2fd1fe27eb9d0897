/* What np.linalg and the fits share: reading matrices, and a shorthand for their formulas. */
#pragma once

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

/* An array in which integers have become float64. It refuses what np.linalg does not take. */
Value linalg_array(Python *py, Value value);

/* linalg_array for a matrix or a stack of them, whose shape it gives. */
Value linalg_matrices(Python *py, Value value, const Shape **shape);

/* np.finfo(dtype).eps */
double float_epsilon(DType dtype);

/* Gives a new tuple's items lasting names. */
Value with_fields(Value tuple, const char *const *fields);

static inline Value item_at(Python *py, Value sequence, int position) {
    return python_item(py, sequence, int_value(position));
}

/* array[..., index] */
static inline Value along_last(Python *py, Value array, Value index) {
    return python_item(py, array, TUPLE(py, ELLIPSIS, index));
}

static inline Value plus(Python *py, Value a, Value b) {
    return python_binary(py, OPERATOR_ADD, a, b);
}

static inline Value minus(Python *py, Value a, Value b) {
    return python_binary(py, OPERATOR_SUBTRACT, a, b);
}

static inline Value times(Python *py, Value a, Value b) {
    return python_binary(py, OPERATOR_MULTIPLY, a, b);
}

static inline Value over(Python *py, Value a, Value b) {
    return python_binary(py, OPERATOR_DIVIDE, a, b);
}
