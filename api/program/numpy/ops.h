/* Applying the catalogue's ops to a program's values, by the catalogue's rules and not NumPy's.
 * This is the module `td`, and what NumPy's functions are made of. */
#pragma once

#include "api/program/numpy/array.h"

enum { STEPS_FOR_OP = 100 }; /* of python_spend, to record one */

/* The arguments are in the descriptor's order. One that is None, or left off the end, has its
 * default. Python's numbers and lists adapt to the dtype that the op wants, as JSON literals do.
 * `dtype` may be DTYPE_UNKNOWN. It gives a new array, or a tuple of them if the op has several. */
Value apply_op(Python *py, const char *name, DType dtype, const Value *arguments, size_t count);

#define OP(py, name, ...) apply_op(py, name, DTYPE_UNKNOWN, VALUES(__VA_ARGS__))
#define OP_AS(py, dtype, name, ...) apply_op(py, name, dtype, VALUES(__VA_ARGS__))

extern const Value td_module;
