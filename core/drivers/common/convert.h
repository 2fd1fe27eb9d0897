/* Changing a tensor's dtype. */
#pragma once

#include "core/tensor/tensor.h"

/* Converts a run of numbers or booleans as the `cast` op does: floats round to nearest, or truncate
 * and saturate into integers with NaN as 0; integers wrap into narrower ones. A time counts
 * as its int64. */
void convert_elements(void *to, DType to_dtype, const void *from, DType from_dtype, size_t count);

/* One number or boolean as a double, and back, by the rules of convert_elements. */
static inline double element_to_real(const void *element, DType dtype) {
    double value;
    convert_elements(&value, DTYPE_FLOAT64, element, dtype, 1);
    return value;
}

static inline void element_from_real(void *element, DType dtype, double value) {
    convert_elements(element, dtype, &value, DTYPE_FLOAT64, 1);
}

/* The bytes past the dtype's size are 0. */
static inline Element element_of(DType dtype, double value) {
    Element element = {0};
    element_from_real(&element, dtype, value);
    return element;
}

static inline double tensor_real(const Tensor *tensor, size_t offset) {
    return element_to_real(tensor_at(tensor, offset), tensor->dtype);
}

/* Such a conversion may fail, so it takes convert_tensor, and cannot be a link of a chain. */
static inline bool converts_times(DType from, DType to) {
    return from != to && (DTYPE_BIT(from) | DTYPE_BIT(to)) & DTYPES_TIME;
}

/* Fails with bad_dtype, at `location`, where there is no cast, as between strings and the rest. */
bool convert_check(Task *task, DType from, DType to, const Location *location);

/* Replaces a tensor with its conversion. On failure it is left as it was. */
bool convert_tensor(Task *task, Tensor *tensor, DType dtype);

/* Fails with bad_value at `location` unless `converted`, the conversion of a dense tensor to
 * integers, has lost nothing but fractions. */
bool convert_check_range(Task *task, const Tensor *tensor, const Tensor *converted,
                         const Location *location);

/* As convert_tensor to int64, but fails with bad_value at `location` if a value would change. */
bool convert_to_indices(Task *task, Tensor *tensor, const Location *location);
