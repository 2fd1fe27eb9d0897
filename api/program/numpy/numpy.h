/* The module `numpy`: its functions, by family, and how one is written in terms of others. */
#pragma once

#include "api/program/numpy/ops.h"

/* Each is a table in the file of its name. */
#define EACH_NUMPY_FAMILY(X)                                                                       \
    X(attributes)                                                                                  \
    X(errstate)                                                                                    \
    X(dtype_objects)                                                                               \
    X(elementwise)                                                                                 \
    X(comparing)                                                                                   \
    X(complexes)                                                                                   \
    X(choosing)                                                                                    \
    X(creation)                                                                                    \
    X(ranges)                                                                                      \
    X(diagonals)                                                                                   \
    X(reshaping)                                                                                   \
    X(transposing)                                                                                 \
    X(joining)                                                                                     \
    X(rearranging)                                                                                 \
    X(padding)                                                                                     \
    X(reductions)                                                                                  \
    X(statistics)                                                                                  \
    X(quantiles)                                                                                   \
    X(scans)                                                                                       \
    X(ufunc_methods)                                                                               \
    X(sorting)                                                                                     \
    X(sets)                                                                                        \
    X(times)                                                                                       \
    X(spectra)                                                                                     \
    X(convolving)                                                                                  \
    X(histograms)                                                                                  \
    X(solving)                                                                                     \
    X(decompositions)                                                                              \
    X(fits)                                                                                        \
    X(calculus)                                                                                    \
    X(norms)                                                                                       \
    X(searching)                                                                                   \
    X(products)

#define DECLARE_NUMPY_FAMILY(name) extern const Function name##_functions[];
EACH_NUMPY_FAMILY(DECLARE_NUMPY_FAMILY)

/* Calls a NumPy function with positional arguments, as a program would. NO_VALUE leaves one out. */
Value numpy_call(Python *py, const char *name, const Value *arguments, size_t count);

#define NP(py, name, ...) numpy_call(py, name, VALUES(__VA_ARGS__))

/* Whether it is a row of one of the families. */
bool is_numpy_function(const Function *function);

/* An array's method: the row "ndarray.NAME", for one that the module lacks or that takes other
 * parameters there, or else the row NAME if it `is_method`. It refuses a name that is neither. */
Value numpy_method(Python *py, Value array, const char *name);

/* A dotted name makes its start a submodule, or an attribute of a function: "add.reduce". */
extern const Value numpy_module;
