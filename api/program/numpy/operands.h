/* Preparing operands for NumPy's functions that are not ufuncs. To those, a Python scalar is no
 * weaker than an array. */
#pragma once

#include "api/program/numpy/array.h"

/* Replaces each operand with an array of the dtype that they all promote to. */
bool promote_operands(Python *py, Value *operands, size_t count);

/* as_array, except that a list with no elements takes the dtype of `other` and not float64. */
Value operand_beside(Python *py, Value value, Value other);

/* An array of integers, as int64. Booleans count, and so do an empty list and a fed literal, which
 * the op that takes it then checks for whole values. A refusal calls it `name`. */
Value integer_operand(Python *py, Value value, const char *name);

/* An array that has exactly one axis. A refusal calls it `name`. */
Value vector_operand(Python *py, Value value, const char *name);

/* Makes `*operand` an array and reads an axis of it, which is `fallback` if it was left out. For
 * None the array is flattened. */
bool operand_along_axis(Python *py, Value *operand, Value given, Value fallback, int *axis);
