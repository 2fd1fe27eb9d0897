/* The array as a value, and what the language asks of it. */
#include "api/program/numpy/array.h"

#include "api/program/numpy/assignment.h"
#include "api/program/numpy/attributes.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/indexing.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operators.h"
#include "api/program/numpy/views.h"

#include <assert.h>
#include <math.h>

Value array_new(Python *py, const Traced *traced) {
    Array *array = traced ? task_allocate(py->task, 1, sizeof *array) : NULL;
    if (!array)
        return NO_VALUE;
    *array = (Array){traced, .is_scalar = traced->shape.rank == 0};
    return (Value){&array_type, .object = array};
}

Value array_not_scalar(Value array) {
    if (is_array(array))
        ((Array *)array.object)->is_scalar = false;
    return array;
}

const Traced *array_read(Python *py, Value value) {
    Value array = is_array(value) ? value : as_array(py, value, DTYPE_UNKNOWN);
    if (!is_given(array))
        return NULL;
    Array *object = array.object;
    return !object->alias || view_refresh(py, object) ? object->traced : NULL;
}

const Shape *array_shape(Python *py, Value array) {
    const Traced *traced = array_read(py, array);
    return traced ? trace_shape(py->trace, traced, py->at) : NULL;
}

static bool array_length(Python *py, Value self, int64_t *length) {
    const Shape *shape = array_traced_shape(self);
    if (shape->rank == 0)
        return python_fail(py, "an array with no axes has no length, and no items");
    if (shape->dims[0] == UNKNOWN && !(shape = array_shape(py, self)))
        return false;
    *length = shape->dims[0];
    return true;
}

static Value array_contains(Python *py, Value self, Value wanted) {
    bool is_found;
    return python_truth(py, OP(py, "any", NP(py, "equal", self, wanted)), &is_found)
               ? bool_value(is_found)
               : NO_VALUE;
}

static Value array_condition(Python *py, Value self) {
    const Shape *shape = array_shape(py, self);
    if (shape && shape_count(shape) != 1)
        return refuse(py,
                      "an array of shape %s is not one value, for a condition: reduce "
                      "it, as with .any() or .all(), or choose by element with np.where",
                      numpy_shape_label(shape).text);
    return NP(py, "ndarray.item", self);
}

static Value array_scalar(Python *py, Value self) {
    if (array_rank(self) > 0)
        return refuse(py,
                      "expected a number, and found an array of shape %s: index it or reduce it",
                      numpy_shape_label(array_traced_shape(self)).text);
    return array_condition(py, self);
}

static Value array_index(Python *py, Value self) {
    DType dtype = array_dtype(self);
    bool is_literal = ((const Array *)self.object)->traced->is_literal;
    if (array_rank(self) > 0)
        return refuse(py, "expected an integer, and found an array of shape %s",
                      numpy_shape_label(array_traced_shape(self)).text);
    if (!dtype_in(dtype, is_literal ? DTYPES_NUMBER : DTYPES_INTEGER))
        return refuse(py, "expected an integer, and found a %s: convert it with int()",
                      dtype_name(dtype));
    Value number = array_scalar(py, self);
    if (number.type != &float_type)
        return number;
    if (!(fabs(number.real) < 0x1p63) || number.real != trunc(number.real))
        return refuse(py, "expected an integer, and found %.17g", number.real);
    return int_value((int64_t)number.real);
}

static Value array_round(Python *py, Value self, Value digits) {
    if (!array_is_scalar(self) || !dtype_in(array_dtype(self), DTYPES_NUMBER))
        return refuse(py, "round() takes one number: use np.round for an array");
    if (is_some(digits))
        return NP(py, "round", self, digits);
    Value number = array_scalar(py, self);
    return is_given(number) ? number.type->round(py, number, digits) : NO_VALUE;
}

static Value array_format(Python *py, Value self, Text spec) {
    DType dtype = array_dtype(self);
    if (array_rank(self) > 0)
        return refuse(py, "making text of a whole array is not supported: format its elements");
    if (!spec.bytes && dtype_in(dtype, DTYPES_FLOAT) && dtype != DTYPE_FLOAT64)
        return refuse(py, "str() of a %s is not supported: format it, as in f\"{value:.4f}\"",
                      dtype_name(dtype));
    if (dtype_in(dtype, DTYPES_TIME) && spec.length == 0 && array_is_scalar(self))
        self = OP(py, "as_string", self);
    return is_given(self) ? python_format(py, array_scalar(py, self), spec) : NO_VALUE;
}

/* Three of NumPy's scalar types derive from Python's. */
static Value array_is_instance(Python *py, Value self, Value class) {
    const Type *type = python_class(class);
    DType dtype = array_is_scalar(self) ? array_dtype(self) : DTYPE_UNKNOWN;
    (void)py;
    return type ? bool_value((type == &float_type && dtype == DTYPE_FLOAT64) ||
                             (type == &complex_type && dtype == DTYPE_COMPLEX128) ||
                             (type == &str_type && dtype == DTYPE_STRING))
                : NO_VALUE;
}

const Type array_type = {
    "numpy.ndarray",
    .attribute = array_attribute,
    .item = array_item,
    .set_item = array_set_item,
    .length = array_length,
    .contains = array_contains,
    .unary = array_unary,
    .binary = array_binary,
    .in_place = array_in_place,
    .round = array_round,
    .scalar = array_scalar,
    .condition = array_condition,
    .index = array_index,
    .format = array_format,
    .is_scalar = array_is_scalar,
    .is_instance = array_is_instance,
};
