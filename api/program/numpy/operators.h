/* Python's operators on arrays, for array_type. Each is a ufunc. */
#pragma once

#include "api/program/numpy/array.h"

Value array_unary(Python *py, Operator which, Value self);
Value array_binary(Python *py, Operator which, Value left, Value right);
Value array_in_place(Python *py, Operator which, Value self, Value right);
