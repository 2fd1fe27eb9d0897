/* Elements by plain arithmetic that shares nothing with the kernels. A long double holds any. */
#pragma once

#include "core/tensor/dtype.h"

long double element_load(DType dtype, const void *elements, size_t at);

/* Rounds a float to nearest even. A value for any other dtype must be whole, and wraps. */
void element_store(DType dtype, void *elements, size_t at, long double value);

/* The same bits, or both NaN. */
bool elements_match(DType dtype, const void *first, const void *second, size_t at);

/* Any bits that the dtype allows, with every magnitude as likely as another. */
void elements_randomise(DType dtype, void *elements, size_t count);
