/* Giving an array's elements another shape, as a view where NumPy gives one. */
#pragma once

#include "api/program/numpy/array.h"

/* The array with enough axes of size 1 in front to have this rank. It passes a failure on. */
Value with_leading_axes(Python *py, Value array, int64_t rank);

/* A view of the array if that is contiguous, and else a copy. It passes a failure on. */
Value array_packed(Python *py, Value array);
