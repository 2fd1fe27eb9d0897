#include "api/program/numpy/operands.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

bool promote_operands(Python *py, Value *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        operands[i] = as_array(py, operands[i], DTYPE_UNKNOWN);
        if (!is_given(operands[i]))
            return false;
    }
    DType dtype;
    if (!result_dtype(py, operands, count, &dtype))
        return false;
    for (size_t i = 0; i < count; i++) {
        operands[i] = as_array(py, operands[i], dtype);
        if (!is_given(operands[i]))
            return false;
    }
    return true;
}

Value operand_beside(Python *py, Value value, Value other) {
    const Sequence *list = sequence_of(value);
    for (int axis = 1; list && list->count > 0 && axis < MAX_RANK; axis++)
        list = sequence_of(list->items[0]);
    const Traced *model = list && list->count == 0 ? array_read(py, other) : NULL;
    return as_array(py, value, model ? model->dtype : DTYPE_UNKNOWN);
}

Value integer_operand(Python *py, Value value, const char *name) {
    Value array = operand_beside(py, value, int_value(0));
    const Traced *traced = array_read(py, array);
    if (!traced)
        return NO_VALUE;
    if (dtype_in(traced->dtype, DTYPES_INTEGER | DTYPES_BOOL))
        return as_array(py, array, DTYPE_INT64);
    if (traced->is_literal && traced->dtype == DTYPE_FLOAT64)
        return array;
    return refuse(py, "%s has dtype %s: expected integers, as .astype(int) gives", name,
                  dtype_name(traced->dtype));
}

Value vector_operand(Python *py, Value value, const char *name) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (!is_given(array) || array_rank(array) == 1)
        return array;
    return refuse(py, "%s has shape %s: expected one dimension, as .ravel() gives", name,
                  numpy_shape_label(array_traced_shape(array)).text);
}

bool operand_along_axis(Python *py, Value *operand, Value given, Value fallback, int *axis) {
    Value wanted = is_given(given) ? given : fallback;
    *operand = is_some(wanted) ? as_array(py, *operand, DTYPE_UNKNOWN) : NP(py, "ravel", *operand);
    *axis = 0;
    return is_given(*operand) &&
           (!is_some(wanted) || axis_argument(py, wanted, array_rank(*operand), axis));
}
