/* np.linalg's factorisations, and what follows from singular values. */
#include "api/program/numpy/matrices.h"
#include "core/tensor/broadcast.h"

#include <math.h>

static Value cholesky(Python *py, const Function *function, const Value *arguments) {
    return OP(py, function->op, linalg_array(py, arguments[0]), arguments[1]);
}

static Value qr(Python *py, const Function *function, const Value *arguments) {
    static const char *const fields[] = {"Q", "R"};
    Text mode = text_of("reduced");
    if (is_given(arguments[1]) && !python_text(py, arguments[1], "mode", &mode))
        return NO_VALUE;
    bool is_complete = text_is(mode, "complete"), is_r = text_is(mode, "r");
    if (!is_complete && !is_r && !text_is(mode, "reduced"))
        return refuse(py, "mode is '%s': expected 'reduced', 'complete' or 'r'",
                      text_label(mode).text);
    Value factors = OP(py, function->op, linalg_array(py, arguments[0]), bool_value(is_complete));
    return is_r ? item_at(py, factors, 1) : with_fields(factors, fields);
}

/* The variant says whether the vectors are wanted. */
static Value eigen_result(Python *py, const Function *function, Value found) {
    static const char *const fields[] = {"eigenvalues", "eigenvectors"};
    return function->variant ? with_fields(found, fields) : item_at(py, found, 0);
}

static Value eig(Python *py, const Function *function, const Value *arguments) {
    Value a = linalg_array(py, arguments[0]);
    return eigen_result(py, function, OP(py, "eig", a, bool_value(function->variant)));
}

static Value eigh(Python *py, const Function *function, const Value *arguments) {
    Text triangle = text_of("L");
    if (is_given(arguments[1]) && !python_text(py, arguments[1], "UPLO", &triangle))
        return NO_VALUE;
    bool is_upper = text_is(triangle, "U") || text_is(triangle, "u");
    if (!is_upper && !text_is(triangle, "L") && !text_is(triangle, "l"))
        return refuse(py, "UPLO is '%s': expected 'L' or 'U'", text_label(triangle).text);
    return eigen_result(py, function,
                        OP(py, "self_adjoint_eig", linalg_array(py, arguments[0]),
                           bool_value(function->variant), bool_value(is_upper)));
}

static Value singular_values(Python *py, Value a, bool is_hermitian) {
    if (!is_hermitian)
        return item_at(py, OP(py, "svd", linalg_array(py, a), bool_value(false)), 0);
    return NP(py, "flip", NP(py, "sort", NP(py, "abs", NP(py, "linalg.eigvalsh", a))),
              int_value(-1));
}

static Value svdvals(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return singular_values(py, arguments[0], false);
}

static Value adjoint(Python *py, Value matrices) {
    return NP(py, "matrix_transpose", NP(py, "ndarray.conj", matrices));
}

static Value svd(Python *py, const Function *function, const Value *arguments) {
    enum { A, FULL_MATRICES, COMPUTE_UV, HERMITIAN };
    static const char *const fields[] = {"U", "S", "Vh"};
    bool is_full = true, has_vectors = true, is_hermitian;
    if ((is_given(arguments[FULL_MATRICES]) &&
         !python_truth(py, arguments[FULL_MATRICES], &is_full)) ||
        (is_given(arguments[COMPUTE_UV]) &&
         !python_truth(py, arguments[COMPUTE_UV], &has_vectors)) ||
        !flag_argument(py, arguments[HERMITIAN], false, &is_hermitian))
        return NO_VALUE;
    if (!has_vectors)
        return singular_values(py, arguments[A], is_hermitian);
    if (is_hermitian)
        return refuse(py, "hermitian=True is supported only with compute_uv=False: leave it out, "
                          "or use np.linalg.eigh");
    Value found =
        OP(py, function->op, linalg_array(py, arguments[A]), bool_value(true), bool_value(is_full));
    Value vh = adjoint(py, item_at(py, found, 2));
    return with_fields(TUPLE(py, item_at(py, found, 1), item_at(py, found, 0), vh), fields);
}

/* The share of the largest singular value that rounding may account for. */
static Value usual_tolerance(Value matrices, const Shape *shape) {
    double side = fmax((double)dim_from_end(shape, 1), (double)dim_from_end(shape, 2));
    return float_value(side * float_epsilon(array_dtype(matrices)));
}

/* A number, or one for each matrix, ready to meet their singular values. */
static Value for_each_matrix(Python *py, Value numbers) {
    return along_last(py, as_array(py, numbers, DTYPE_UNKNOWN), NONE);
}

static Value largest(Python *py, Value magnitudes) {
    return OP(py, "max", magnitudes, int_value(-1), bool_value(true));
}

/* v diag(1 / s) u', in which the values that are too small count as infinite. */
static Value invert_factors(Python *py, Value s, Value u, Value v, Value rcond) {
    Value sizes = NP(py, "abs", s);
    Value cutoff = times(py, for_each_matrix(py, rcond), largest(py, sizes));
    Value scales =
        NP(py, "where", NP(py, "greater", sizes, cutoff), NP(py, "reciprocal", s), int_value(0));
    Value scaled = times(py, v, NP(py, "expand_dims", scales, int_value(-2)));
    return NP(py, "matmul", scaled, adjoint(py, u));
}

static Value pinv(Python *py, const Function *function, const Value *arguments) {
    enum { A, RCOND, HERMITIAN, RTOL };
    (void)function;
    const Shape *shape;
    bool is_hermitian;
    Value given = as_array(py, arguments[A], DTYPE_UNKNOWN), a = linalg_matrices(py, given, &shape);
    if (!is_given(a) || !flag_argument(py, arguments[HERMITIAN], false, &is_hermitian))
        return NO_VALUE;
    Value rcond = is_some(arguments[RCOND]) ? arguments[RCOND] : arguments[RTOL];
    if (is_some(arguments[RCOND]) && is_given(arguments[RTOL]))
        return refuse(py, "pinv takes rcond or rtol, and not both");
    if (rcond.type == &none_type && array_dtype(given) != array_dtype(a))
        return refuse(py, "rtol=None needs a matrix of floats");
    if (!is_some(rcond))
        rcond = is_given(rcond) ? usual_tolerance(a, shape) : float_value(1e-15);
    if (dim_from_end(shape, 1) == 0 || dim_from_end(shape, 2) == 0)
        return NP(py, "copy", NP(py, "matrix_transpose", given));
    Value found = OP(py, is_hermitian ? "self_adjoint_eig" : "svd", a);
    return invert_factors(py, item_at(py, found, 0), item_at(py, found, 1), item_at(py, found, -1),
                          rcond);
}

static Value matrix_rank(Python *py, const Function *function, const Value *arguments) {
    enum { A, TOL, HERMITIAN, RTOL };
    (void)function;
    const Shape *shape;
    bool is_hermitian, is_nonzero;
    Value a = as_array(py, arguments[A], DTYPE_UNKNOWN);
    if (!is_given(a) || !flag_argument(py, arguments[HERMITIAN], false, &is_hermitian))
        return NO_VALUE;
    if (is_some(arguments[TOL]) && is_some(arguments[RTOL]))
        return refuse(py, "matrix_rank takes tol or rtol, and not both");
    if (array_rank(a) < 2)
        return python_truth(py, NP(py, "any", a), &is_nonzero) ? int_value(is_nonzero) : NO_VALUE;
    if (!is_given(a = linalg_matrices(py, a, &shape)))
        return NO_VALUE;
    Value s = singular_values(py, a, is_hermitian);
    Value share =
        is_some(arguments[RTOL]) ? for_each_matrix(py, arguments[RTOL]) : usual_tolerance(a, shape);
    Value cutoff = is_some(arguments[TOL]) ? for_each_matrix(py, arguments[TOL])
                                           : times(py, largest(py, s), share);
    return NP(py, "count_nonzero", NP(py, "greater", s, cutoff), int_value(-1));
}

static Value cond(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Shape *shape;
    Value x = linalg_matrices(py, arguments[0], &shape), p = arguments[1], ratio;
    double power = is_some(p) ? 0 : 2;
    if (!is_given(x) || (is_some(p) && p.type != &str_type && !python_real(py, p, "p", &power)))
        return NO_VALUE;
    if (dim_from_end(shape, 1) == 0 || dim_from_end(shape, 2) == 0)
        return refuse(py, "an empty matrix has no condition number");
    if (fabs(power) == 2) {
        Value s = singular_values(py, x, false);
        Value most = along_last(py, s, int_value(0)), least = along_last(py, s, int_value(-1));
        ratio = power > 0 ? over(py, most, least) : over(py, least, most);
    } else {
        Value axes = TUPLE(py, int_value(-2), int_value(-1));
        ratio = times(py, NP(py, "linalg.norm", x, p, axes),
                      NP(py, "linalg.norm", NP(py, "linalg.inv", x), p, axes));
    }
    return NP(py, "fmin", ratio, float_value(INFINITY)); /* 0 / 0 is infinite too */
}

const Function decompositions_functions[] = {
    {"linalg.cholesky", "a, /, *, upper=False", cholesky, "cholesky"},
    {"linalg.qr", "a, mode='reduced'", qr, "qr"},
    {"linalg.eig", "a", eig, .variant = true},
    {"linalg.eigvals", "a", eig},
    {"linalg.eigh", "a, UPLO='L'", eigh, .variant = true},
    {"linalg.eigvalsh", "a, UPLO='L'", eigh},
    {"linalg.svd", "a, full_matrices=True, compute_uv=True, hermitian=False", svd, "svd"},
    {"linalg.svdvals", "x, /", svdvals},
    {"linalg.pinv", "a, rcond=None, hermitian=False, *, rtol=...", pinv},
    {"linalg.matrix_rank", "A, tol=None, hermitian=False, *, rtol=None", matrix_rank},
    {"linalg.cond", "x, p=None", cond},
    {0},
};
