/* Making an array of Python's scalars and of nested sequences, which may hold arrays too. A survey
 * finds the shape and the dtype, and then each part that holds no array becomes one constant. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/ops.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/views.h"
#include "core/drivers/common/convert.h"

#include <math.h>

static bool is_nested(Value value) {
    return sequence_of(value) || value.type == &range_type;
}

bool is_array_like(Value value) {
    return is_array(value) || is_weak(value) || value.type == &bool_type ||
           value.type == &str_type || value.type == &nat_type || is_nested(value);
}

typedef struct Survey {
    Python *py;
    Shape shape;   /* as deep as has been seen */
    bool has_rank; /* an element has been reached */
    bool has_arrays;
    bool finds_dtype;
    DType dtype;
} Survey;

static bool refuse_ragged(Survey *survey, int depth) {
    return python_fail(survey->py,
                       "the sequence is ragged: at depth %d its items differ in shape, and an "
                       "array's must agree",
                       depth);
}

static bool meet_dimension(Survey *survey, int depth, int64_t size) {
    Shape *shape = &survey->shape;
    if (depth < shape->rank)
        return dim_agrees(shape->dims[depth], size) || refuse_ragged(survey, depth);
    if (survey->has_rank)
        return refuse_ragged(survey, depth);
    if (depth == MAX_RANK)
        return python_fail(survey->py, "an array has at most %d dimensions", MAX_RANK);
    shape->dims[shape->rank++] = size;
    return true;
}

/* `dtype` is DTYPE_UNKNOWN for the elements that an empty sequence lacks. */
static bool meet_elements(Survey *survey, int depth, DType dtype) {
    if (depth != survey->shape.rank)
        return refuse_ragged(survey, depth);
    survey->has_rank = true;
    DType before = survey->dtype;
    if (!survey->finds_dtype || !dtype || dtype == before)
        return true;
    survey->dtype = before ? promote_dtypes(before, dtype) : dtype;
    return survey->dtype ||
           refuse_dtypes(survey->py, "an array", DTYPE_BIT(before) | DTYPE_BIT(dtype));
}

/* An int that neither int64 nor uint64 holds is refused later, when it does not fit. */
static DType natural_dtype(Value scalar) {
    if (scalar.type == &int_type)
        return scalar.integer > INT64_MAX ? DTYPE_UINT64 : DTYPE_INT64;
    return scalar.type == &float_type     ? DTYPE_FLOAT64
           : scalar.type == &complex_type ? DTYPE_COMPLEX128
           : scalar.type == &bool_type    ? DTYPE_BOOL
                                          : DTYPE_STRING;
}

static bool survey_array(Survey *survey, Value array, int depth) {
    const Shape *shape = array_traced_shape(array);
    survey->has_arrays = true;
    for (int i = 0; i < shape->rank; i++)
        if (!meet_dimension(survey, depth + i, shape->dims[i]))
            return false;
    return meet_elements(survey, depth + shape->rank, array_dtype(array));
}

static bool survey_value(Survey *survey, Value value, int depth) {
    Python *py = survey->py;
    if (is_given(value) && value.type->array && !is_given(value = value.type->array(py, value)))
        return false;
    if (!is_array_like(value))
        return python_fail(py, "expected an array, a number or a list of them, and found %s",
                           value.type ? value.type->name : "nothing");
    if (is_array(value))
        return survey_array(survey, value, depth);
    if (value.type == &int_type && survey->finds_dtype &&
        !integer_fits(value.integer, natural_dtype(value)))
        return python_fail(py, "an integer of more than 64 bits fits no dtype: make it a float");
    if (!is_nested(value))
        return meet_elements(survey, depth,
                             value.type == &nat_type ? DTYPE_UNKNOWN : natural_dtype(value));

    const Sequence *items = python_items(py, value);
    if (!items || !python_spend(py, items->count + 1) ||
        !meet_dimension(survey, depth, (int64_t)items->count))
        return false;
    for (size_t i = 0; i < items->count; i++)
        if (!survey_value(survey, items->items[i], depth + 1))
            return false;
    return items->count > 0 || meet_elements(survey, depth + 1, DTYPE_UNKNOWN);
}

static bool store_integer(Python *py, Value number, DType dtype, void *element) {
    bool is_float = number.type == &float_type;
    int128_t integer = !is_float                    ? number.integer
                       : fabs(number.real) < 0x1p65 ? (int128_t)number.real
                                                    : (int128_t)1 << 65;
    if (!integer_fits(integer, dtype))
        return python_fail(py, "the Python %s %.17g is out of bounds for %s", number.type->name,
                           is_float ? number.real : (double)integer, dtype_name(dtype));
    convert_elements(element, dtype, &(uint64_t){(uint64_t)integer}, DTYPE_UINT64, 1);
    return true;
}

static bool store_complex(Python *py, Value number, DType dtype, void *element) {
    if (!dtype_in(dtype, DTYPES_COMPLEX))
        return python_fail(py, "a complex number does not fit %s: use .real or abs()",
                           dtype_name(dtype));
    convert_elements(element, dtype, &(Complex128){number.real, number.imag}, DTYPE_COMPLEX128, 1);
    return true;
}

static bool store_scalar(Python *py, Value scalar, DType dtype, void *element) {
    if (scalar.type == &complex_type)
        return store_complex(py, scalar, dtype, element);
    if (dtype_in(dtype, DTYPES_TIME) || scalar.type == &nat_type)
        return store_time(py, scalar, dtype, element);
    if ((scalar.type == &str_type) != (dtype == DTYPE_STRING))
        return python_fail(py, "converting a %s to %s is not supported", scalar.type->name,
                           dtype_name(dtype));
    if (dtype == DTYPE_STRING) {
        Text text = *(Text *)element = scalar.text;
        return text.length == 0 || text.bytes[text.length - 1] != '\0' ||
               python_fail(py, "a string in an array cannot end with a NUL character");
    }
    if (dtype_in(dtype, DTYPES_INTEGER))
        return store_integer(py, scalar, dtype, element);
    element_from_real(element, dtype,
                      scalar.type == &float_type ? scalar.real : (double)scalar.integer);
    return true;
}

static bool store_all(Python *py, Value value, Tensor *tensor, size_t *stored) {
    if (!is_nested(value))
        return store_scalar(py, value, tensor->dtype, tensor_at(tensor, (*stored)++));
    const Sequence *items = python_items(py, value);
    for (size_t i = 0; items && i < items->count; i++)
        if (!store_all(py, items->items[i], tensor, stored))
            return false;
    return items != NULL;
}

static Value constant_of(Python *py, Value value, DType dtype, const Shape *shape) {
    Tensor tensor = {dtype, *shape};
    size_t stored = 0;
    if (tensor_allocate(py->task, &tensor) && store_all(py, value, &tensor, &stored) &&
        (dtype != DTYPE_STRING || tensor_own_strings(py->task, &tensor)))
        return array_new(py, trace_constant(py->trace, &tensor, py->at));
    tensor_release(&tensor);
    return NO_VALUE;
}

static Value stack_of(Python *py, const Sequence *items, DType dtype) {
    Value parts = list_new(py, items->items, items->count);
    for (size_t i = 0; is_given(parts) && i < items->count; i++)
        if (!is_given(sequence_of(parts)->items[i] = as_stored(py, items->items[i], dtype)))
            return NO_VALUE;
    return OP(py, "stack", parts);
}

/* NumPy has no sparse arrays. */
static Value dense(Python *py, Value array) {
    bool is_sparse = ((const Array *)array.object)->traced->is_sparse;
    return is_sparse ? OP(py, "sparse_to_dense", array) : array;
}

Value as_array(Python *py, Value value, DType dtype) {
    if (py->task->failed)
        return NO_VALUE;
    if (is_given(value) && value.type->array)
        return as_array(py, value.type->array(py, value), dtype);
    if (is_array(value))
        return !dtype || dtype == array_dtype(value)
                   ? dense(py, value)
                   : array_not_scalar(array_cast(py, value, dtype));
    Survey survey = {py, .finds_dtype = !dtype, .dtype = dtype};
    if (!survey_value(&survey, value, 0))
        return NO_VALUE;
    dtype = survey.dtype ? survey.dtype : DTYPE_FLOAT64;
    return array_ordered(survey.has_arrays ? stack_of(py, sequence_of(value), dtype)
                                           : constant_of(py, value, dtype, &survey.shape),
                         true);
}

Value element_value(Python *py, const Tensor *tensor, size_t offset) {
    const void *element = tensor_at(tensor, offset);
    if (tensor->dtype == DTYPE_STRING) {
        Text text = *(const Text *)element;
        if (!python_spend(py, text.length / 64))
            return NO_VALUE;
        text.bytes = task_copy_string(py->task, text.bytes, text.length);
        return text.bytes ? (Value){&str_type, .text = text} : NO_VALUE;
    }
    if (dtype_in(tensor->dtype, DTYPES_TIME))
        return refuse(py,
                      "Python's own dates are not supported: keep the %s, or count in its unit "
                      "with .astype(\"int64\")",
                      dtype_name(tensor->dtype));
    if (dtype_in(tensor->dtype, DTYPES_FLOAT))
        return float_value(element_to_real(element, tensor->dtype));
    if (dtype_in(tensor->dtype, DTYPES_COMPLEX)) {
        Complex128 number;
        convert_elements(&number, DTYPE_COMPLEX128, element, tensor->dtype, 1);
        return complex_value(number.real, number.imag);
    }
    uint64_t bits;
    convert_elements(&bits, DTYPE_UINT64, element, tensor->dtype, 1);
    return tensor->dtype == DTYPE_BOOL     ? bool_value(bits != 0)
           : tensor->dtype == DTYPE_UINT64 ? int_value(bits)
                                           : int_value((int64_t)bits);
}
