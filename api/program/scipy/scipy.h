/* The module `scipy`: its functions, by family, and what they share. */
#pragma once

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

/* Each is a table in the file of its name. A row's name starts with its submodule's. */
#define EACH_SCIPY_FAMILY(X)                                                                       \
    X(butterworth) X(recursive) X(convolutions) X(densities) X(peaks) X(ndimage)

#define DECLARE_SCIPY_FAMILY(name) extern const Function scipy_##name[];
EACH_SCIPY_FAMILY(DECLARE_SCIPY_FAMILY)

extern const Function *const scipy_families[]; /* ends with NULL */
extern const Value scipy_module;

#define ADD(py, a, b) python_binary(py, OPERATOR_ADD, a, b)
#define SUBTRACT(py, a, b) python_binary(py, OPERATOR_SUBTRACT, a, b)
#define MULTIPLY(py, a, b) python_binary(py, OPERATOR_MULTIPLY, a, b)
#define DIVIDE(py, a, b) python_binary(py, OPERATOR_DIVIDE, a, b)

/* np.asarray, for bools, integers, float32 and float64. */
Value real_array(Python *py, const Function *function, Value value);

/* Its position among words that end with NULL. Left out, it is the first. */
bool word_argument(Python *py, Value value, const char *name, const char *const *words, int *word);

/* Each leaves its result as it is if the argument is left out or None. */
bool optional_integer(Python *py, Value value, const char *name, int64_t *integer);
bool optional_real(Python *py, Value value, const char *name, double *real);

/* A float64 array with a copy of the elements. */
Value array_of_reals(Python *py, const double *reals, Shape shape);

/* Reads an axis, by default the last, and moves it to the end. The second moves it back. */
Value axis_to_end(Python *py, Value array, Value argument, int *axis);
Value axis_from_end(Python *py, Value array, int axis);

/* array[..., start:stop:step] */
Value slice_last(Python *py, Value array, Value start, Value stop, int step);

/* Of the last axis. UNKNOWN on failure. */
int64_t last_length(Python *py, Value array);
