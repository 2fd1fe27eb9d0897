/* Complex numbers in NumPy's functions. */
#pragma once

#include "api/program/numpy/numpy.h"

/* Whether an argument holds complex numbers, or names their dtype. */
bool has_complex(Python *py, const Value *arguments);

/* For a function that has no use for them as it stands: runs it on their parts if that gives its
 * answer, and else refuses it. */
Value call_on_parts(Python *py, const Function *function, const Value *arguments);

/* Whether the function, or the array's method, is among names that each stand between spaces. */
bool is_listed(const Function *function, const char *names);

/* The gate through which every function is called. Most are written for real numbers, and must not
 * be given times or complex numbers. */
Value call_through_gate(Python *py, const Function *function, const Value *arguments);
