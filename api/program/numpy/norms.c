/* np.linalg.norm, of vectors and of matrices. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

#include <math.h>

typedef struct Norm {
    Value x; /* of floats */
    Value keepdims;
} Norm;

/* NumPy's overflows if its square does. The op euclidean_norm never would, but for float32 it is
 * twice as fast, so its result is squared instead. */
static Value euclidean(Python *py, Norm norm, Value axes) {
    if (array_dtype(norm.x) == DTYPE_FLOAT32)
        return OP(py, "sqrt",
                  OP(py, "square", OP(py, "euclidean_norm", norm.x, axes, norm.keepdims)));
    return OP(py, "sqrt", OP(py, "sum", OP(py, "square", norm.x), axes, norm.keepdims));
}

/* The largest or the smallest of some magnitudes. Of none, the largest is 0. */
static Value extreme(Python *py, Value magnitudes, Value axes, Value keepdims, bool is_largest) {
    if (is_largest)
        return OP(py, "relu", OP(py, "max", magnitudes, axes, keepdims));
    return NP(py, "min", magnitudes, axes, NO_VALUE, keepdims);
}

static Value vector_norm(Python *py, Norm norm, Value axis, Value ord) {
    double power = 2;
    if (ord.type == &str_type)
        return refuse(py, "ord is '%s': expected a number, for a vector",
                      text_label(ord.text).text);
    if (is_some(ord) && !python_real(py, ord, "ord", &power))
        return NO_VALUE;
    if (power == 2)
        return euclidean(py, norm, axis);
    DType dtype = array_dtype(norm.x);
    if (power == 0)
        return array_cast(py, OP(py, "count_nonzero", norm.x, axis, norm.keepdims), dtype);
    Value magnitudes = OP(py, "abs", norm.x);
    if (isinf(power))
        return extreme(py, magnitudes, axis, norm.keepdims, power > 0);
    if (power == 1)
        return OP(py, "sum", magnitudes, axis, norm.keepdims);
    Value sum = OP(py, "sum", NP(py, "power", magnitudes, float_value(power)), axis, norm.keepdims);
    return NP(py, "power", sum, OP(py, "reciprocal", array_cast(py, float_value(power), dtype)));
}

/* The largest singular value if `power` is positive, the smallest if negative, else their sum. */
static Value spectral_norm(Python *py, Norm norm, Value axes, double power) {
    Value last = int_value(-1);
    Value matrices = NP(py, "moveaxis", norm.x, axes, TUPLE(py, int_value(-2), last));
    Value values = NP(py, "linalg.svdvals", matrices);
    Value result = power == 0 ? OP(py, "sum", values, last)
                              : extreme(py, values, last, bool_value(false), power > 0);
    return norm.keepdims.integer ? NP(py, "expand_dims", result, axes) : result;
}

static Value matrix_norm(Python *py, Norm norm, const Axes *axes, Value ord) {
    Value both = tuple_of_integers(py, axes->list, 2);
    bool is_named = ord.type == &str_type;
    if (!is_some(ord) || (is_named && (text_is(ord.text, "fro") || text_is(ord.text, "f"))))
        return euclidean(py, norm, both);
    double power = 0;
    if (!is_named && !python_real(py, ord, "ord", &power))
        return NO_VALUE;
    if (fabs(power) == 2 || (is_named && text_is(ord.text, "nuc")))
        return spectral_norm(py, norm, both, power);
    if (fabs(power) != 1 && !isinf(power))
        return refuse(
            py, "ord must be None, 'fro', 'nuc', 1, -1, 2, -2, np.inf or -np.inf, for a matrix");
    Value sums = OP(py, "sum", OP(py, "abs", norm.x), int_value(axes->list[isinf(power) ? 1 : 0]),
                    bool_value(true));
    return extreme(py, sums, both, norm.keepdims, power > 0);
}

static Value linalg_norm(Python *py, const Function *function, const Value *arguments) {
    enum { X, ORD, AXIS, KEEPDIMS };
    (void)function;
    Value x = as_array(py, arguments[X], DTYPE_UNKNOWN);
    if (is_given(x) && !dtype_in(array_dtype(x), DTYPES_FLOAT))
        x = array_cast(py, x, DTYPE_FLOAT64);
    Axes axes;
    bool keepdims;
    if (!is_given(x) || !axes_argument(py, arguments[AXIS], array_rank(x), &axes) ||
        !flag_argument(py, arguments[KEEPDIMS], false, &keepdims))
        return NO_VALUE;
    if (arguments[AXIS].type == &list_type)
        return refuse(py, "axis is a list: expected an integer, or a tuple of two");
    Norm norm = {x, bool_value(keepdims)};
    if (!is_some(arguments[AXIS]) && !is_some(arguments[ORD]))
        return euclidean(py, norm, NONE);
    if (axes.count == 1)
        return vector_norm(py, norm, int_value(axes.list[0]), arguments[ORD]);
    if (axes.count == 2)
        return matrix_norm(py, norm, &axes, arguments[ORD]);
    return refuse(py, "a norm over %zu axes is not defined: give one axis, or two", axes.count);
}

const Function norms_functions[] = {
    {"linalg.norm", "x, ord=None, axis=None, keepdims=False", linalg_norm},
    {0},
};
