/* Writing to part of an array. */
#pragma once

#include "api/program/numpy/array.h"

/* `array[index] = value`. It passes a failure on. */
bool array_set_item(Python *py, Value array, Value index, Value value);

/* The value as an array of a dtype, as assigning it would convert it. */
Value assigned_value(Python *py, Value value, DType dtype);
