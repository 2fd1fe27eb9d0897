#include "api/program/numpy/attributes.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/times.h"

typedef enum Property {
    PROPERTY_SHAPE,
    PROPERTY_NDIM,
    PROPERTY_SIZE,
    PROPERTY_T,
    PROPERTY_MT,
    PROPERTY_DTYPE, /* from here on, a string's would show the width that NumPy pads it to */
    PROPERTY_ITEMSIZE,
    PROPERTY_NBYTES,
} Property;

static const char *const property_names[] = {"shape", "ndim",  "size",     "T",
                                             "mT",    "dtype", "itemsize", "nbytes"};

static Value size_times(Python *py, Value array, size_t factor) {
    const Shape *shape = array_shape(py, array);
    return shape ? int_value((int128_t)shape_count(shape) * factor) : NO_VALUE;
}

static Value property_of(Python *py, Value array, Property property) {
    DType dtype = array_dtype(array);
    if (dtype == DTYPE_STRING && property >= PROPERTY_DTYPE)
        return refuse(py, "the %s of an array of strings is not supported",
                      property_names[property]);
    switch (property) {
    case PROPERTY_SHAPE:
        return shape_value(py, array_shape(py, array));
    case PROPERTY_NDIM:
        return int_value(array_rank(array));
    case PROPERTY_SIZE:
        return size_times(py, array, 1);
    case PROPERTY_T:
        return NP(py, "transpose", array);
    case PROPERTY_MT:
        return NP(py, "matrix_transpose", array);
    case PROPERTY_DTYPE:
        return dtype_value(dtype);
    case PROPERTY_ITEMSIZE:
        return int_value(dtype_size(dtype));
    default:
        return size_times(py, array, dtype_size(dtype));
    }
}

Value array_attribute(Python *py, Value self, const char *name) {
    for (Property property = 0; property < COUNT_OF(property_names); property++)
        if (strcmp(name, property_names[property]) == 0)
            return property_of(py, self, property);
    if (strcmp(name, "real") == 0 || strcmp(name, "imag") == 0)
        return NP(py, name, self);
    return numpy_method(py, self, name);
}

static Value np_property(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    return is_given(array) ? property_of(py, array, (Property)function->variant) : NO_VALUE;
}

/* The methods leave a scalar a scalar, and an array an array. */
static Value converted(Python *py, Value array, DType dtype) {
    Value result = array_cast(py, array, dtype);
    return is_array(array) && array_is_scalar(array) ? result : array_not_scalar(result);
}

static Value np_astype(Python *py, const Function *function, const Value *arguments) {
    Value array = arguments[0], copy = arguments[function->variant];
    DType dtype;
    bool copies;
    if (!dtype_argument_for(py, arguments[1], array, &dtype) ||
        !flag_argument(py, copy, true, &copies))
        return NO_VALUE;
    if (!is_array(array))
        return refuse(py, "astype takes an array: for a %s, use np.array with a dtype",
                      array.type->name);
    dtype = dtype ? dtype : DTYPE_FLOAT64;
    return copies || dtype != array_dtype(array) ? converted(py, array, dtype) : array;
}

static const Tensor *elements_of(Python *py, Value array) {
    const Traced *traced = array_read(py, as_array(py, array, DTYPE_UNKNOWN));
    return traced ? trace_peek(py->trace, traced, py->at) : NULL;
}

static Value np_item(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN), given = arguments[1];
    const Sequence *parts = sequence_of(given);
    Shape position;
    if (parts->count == 1 && parts->items->type == &tuple_type)
        given = parts->items[0];
    if (!sizes_argument(py, given, &position))
        return NO_VALUE;
    if (position.rank > 0) /* one index counts through all the elements */
        array = python_item(py, position.rank == 1 ? NP(py, "ravel", array) : array,
                            shape_value(py, &position));
    const Tensor *tensor = elements_of(py, array);
    if (tensor && tensor_count(tensor) != 1)
        return refuse(py, "item() takes an array of one element, and this has shape %s",
                      numpy_shape_label(&tensor->shape).text);
    return tensor ? element_value(py, tensor, 0) : NO_VALUE;
}

/* The elements from `*offset` on, which it moves past, in lists from `axis` inwards. */
static Value nested_lists(Python *py, const Tensor *tensor, int axis, size_t *offset) {
    if (axis == tensor->shape.rank)
        return element_value(py, tensor, (*offset)++);
    size_t count = (size_t)tensor->shape.dims[axis];
    Value list = python_spend(py, count) ? list_new(py, NULL, 0) : NO_VALUE;
    for (size_t i = 0; is_given(list) && i < count; i++)
        if (!list_append(py, list, nested_lists(py, tensor, axis + 1, offset)))
            return NO_VALUE;
    return list;
}

static Value np_tolist(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Tensor *tensor = elements_of(py, arguments[0]);
    return tensor ? nested_lists(py, tensor, 0, &(size_t){0}) : NO_VALUE;
}

static Value np_isscalar(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function;
    Value value = arguments[0];
    return bool_value(is_array(value)
                          ? array_is_scalar(value)
                          : is_weak(value) || value.type == &bool_type || value.type == &str_type);
}

const Function attributes_functions[] = {
    {"shape", "a", np_property, .variant = PROPERTY_SHAPE},
    {"ndim", "a", np_property, .variant = PROPERTY_NDIM},
    {"size", "a, axis!", np_property, .variant = PROPERTY_SIZE},
    {"isscalar", "element", np_isscalar},
    {"astype", "x, dtype, /, *, copy=True", np_astype, .variant = 2}, /* where `copy` is */
    {"ndarray.astype", "a, dtype, order!, casting!, subok!, copy=True", np_astype, .variant = 5},
    {"ndarray.item", "a, *args", np_item},
    {"ndarray.tolist", "a", np_tolist},
    {0},
};
