/* np.linalg's solutions, inverses, determinants and powers. */
#include "api/program/numpy/matrices.h"
#include "core/tensor/broadcast.h"

#include <float.h>

static Value linalg_plain(Python *py, const Function *function, const Value *arguments) {
    return OP(py, function->op, linalg_array(py, arguments[0]));
}

static Value slogdet(Python *py, const Function *function, const Value *arguments) {
    static const char *const fields[] = {"sign", "logabsdet"};
    return with_fields(linalg_plain(py, function, arguments), fields);
}

/* a x = b */
typedef struct System {
    Value a, b; /* of float64 or complex128; a vector b has become a column */
    DType dtype;
    bool is_vector;
} System;

static bool read_system(Python *py, const Value *arguments, System *system) {
    Value a = linalg_array(py, arguments[0]), b = linalg_array(py, arguments[1]);
    if (python_failed(py))
        return false;
    DType dtype = promote_dtypes(array_dtype(a), array_dtype(b)),
          wide = promote_dtypes(dtype, DTYPE_FLOAT64);
    *system = (System){as_array(py, a, wide), as_array(py, b, wide), dtype, array_rank(b) == 1};
    if (system->is_vector)
        system->b = along_last(py, system->b, NONE);
    return !python_failed(py);
}

static Value solution_of(Python *py, const System *system, Value x) {
    return array_cast(py, system->is_vector ? NP(py, "squeeze", x, int_value(-1)) : x,
                      system->dtype);
}

static Value solve(Python *py, const Function *function, const Value *arguments) {
    System system;
    if (!read_system(py, arguments, &system))
        return NO_VALUE;
    return solution_of(py, &system, OP(py, function->op, system.a, system.b));
}

/* The rank that LAPACK finds. It takes an rcond outside (0, 1) to mean the rounding error. */
static Value rank_within(Python *py, Value singular_values, double rcond) {
    Value share = float_value(rcond > 0 && rcond < 1 ? rcond : DBL_EPSILON / 2);
    Value cutoff = times(py, OP(py, "max", singular_values), share);
    return array_cast(py, NP(py, "count_nonzero", NP(py, "greater", singular_values, cutoff)),
                      DTYPE_INT32);
}

static Value lstsq(Python *py, const Function *function, const Value *arguments) {
    enum { A, B, RCOND };
    System system;
    const Shape *shape = read_system(py, arguments, &system) ? array_shape(py, system.a) : NULL;
    if (!shape)
        return NO_VALUE;
    if (shape->rank != 2 || array_rank(system.b) != 2)
        return refuse(py, "lstsq takes a matrix, and a vector or a matrix: use np.linalg.pinv for "
                          "a stack");
    int64_t rows = shape->dims[0], columns = shape->dims[1];
    double rcond = DBL_EPSILON * (double)(rows > columns ? rows : columns);
    if (is_some(arguments[RCOND]) && !python_real(py, arguments[RCOND], "rcond", &rcond))
        return NO_VALUE;
    Value found = OP(py, function->op, system.a, system.b, float_value(rcond));
    Value residuals = item_at(py, found, 1), values = item_at(py, found, 2);
    Value kept = rows > columns ? NP(py, "equal", residuals, residuals)
                                : slice_new(py, NONE, int_value(0), NONE);
    return TUPLE(py, solution_of(py, &system, item_at(py, found, 0)),
                 array_cast(py, python_item(py, residuals, kept), dtype_real(system.dtype)),
                 rank_within(py, values, rcond), array_cast(py, values, dtype_real(system.dtype)));
}

static Value matrix_power(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value a = as_array(py, arguments[0], DTYPE_UNKNOWN);
    const Shape *shape = is_given(a) ? array_shape(py, a) : NULL;
    int64_t n;
    if (!shape || !python_integer(py, arguments[1], "n", &n))
        return NO_VALUE;
    if (shape->rank < 2 || dim_from_end(shape, 1) != dim_from_end(shape, 2))
        return refuse(py, "a has shape %s: expected a square matrix, or a stack of them",
                      numpy_shape_label(shape).text);
    if (n == 0) {
        Value one =
            NP(py, "identity", int_value(dim_from_end(shape, 1)), dtype_value(array_dtype(a)));
        return NP(py, "copy", NP(py, "broadcast_to", one, shape_value(py, shape)));
    }
    Value square = n < 0 ? NP(py, "linalg.inv", a) : a, result = NO_VALUE;
    for (uint64_t bits = n < 0 ? -(uint64_t)n : (uint64_t)n; bits > 0; bits /= 2) {
        if (bits % 2)
            result = is_given(result) ? NP(py, "matmul", square, result) : square;
        if (bits > 1)
            square = NP(py, "matmul", square, square);
    }
    return python_failed(py) ? NO_VALUE : result;
}

const Function solving_functions[] = {
    {"linalg.solve", "a, b", solve, "matrix_solve"},
    {"linalg.lstsq", "a, b, rcond=None", lstsq, "matrix_solve_ls"},
    {"linalg.inv", "a", linalg_plain, "matrix_inverse"},
    {"linalg.det", "a", linalg_plain, "matrix_determinant"},
    {"linalg.slogdet", "a", slogdet, "log_matrix_determinant"},
    {"linalg.matrix_power", "a, n", matrix_power},
    {0},
};
