/* A ufunc over ranges (reduceat), at positions (at), and on every pair of elements (outer). */
#include "api/program/numpy/operands.h"
#include "api/program/numpy/reducing.h"

#include <math.h>

/* The ops on ranges and groups take bools as bytes, and refuse a sum that overflows where NumPy's
 * wraps.
 */
static DType working_dtype(const Ufunc *ufunc, DType dtype) {
    if (dtype == DTYPE_BOOL)
        return DTYPE_UINT8;
    bool is_narrow = dtype_in(dtype, DTYPES_INTEGER) && dtype_size(dtype) < sizeof(int64_t);
    return ufunc == &ufuncs[UFUNC_ADD] && is_narrow ? DTYPE_INT64 : dtype;
}

static Value swapped_with_first(Python *py, Value array, int axis) {
    if (!is_given(array) || axis == 0)
        return array;
    Shape order = {array_rank(array)};
    for (int i = 0; i < order.rank; i++)
        order.dims[i] = i == 0 ? axis : i == axis ? 0 : i;
    return OP(py, "transpose", array, shape_value(py, &order));
}

static Value range_starts(Python *py, Value indices) {
    if (is_array(indices) && array_dtype(indices) == DTYPE_UINT64)
        return refuse(py, "indices has dtype uint64, which NumPy does not take: use .astype(int)");
    return integer_operand(py, indices, "indices");
}

static Value reduceat(Python *py, const Function *function, const Value *arguments) {
    enum { ARRAY, INDICES, AXIS, DTYPE };
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    const Ufunc *ufunc = &ufuncs[function->variant];
    DType dtype;
    int axis;
    if (!repeating_dtype(py, ufunc, array, arguments[DTYPE], &dtype) ||
        !repeating_axis(py, function, array, arguments[AXIS], &axis))
        return NO_VALUE;
    ufunc = ufunc_in(ufunc, dtype);
    Value rows = array_cast(py, array_cast(py, swapped_with_first(py, array, axis), dtype),
                            working_dtype(ufunc, dtype));
    Value result =
        OP(py, "reduceat", rows, range_starts(py, arguments[INDICES]), str_value(ufunc->reduction));
    return swapped_with_first(py, array_cast(py, result, dtype), axis);
}

/* How many of the array's leading axes `at` numbers, to see what an index picks. Integers alone
 * pick whole rows, and for anything else it numbers every element. */
static int numbered_axes(Value array, Value index) {
    bool picks_rows = is_array(index) && array_dtype(index) != DTYPE_BOOL && array_rank(array) > 0;
    return picks_rows ? 1 : array_rank(array);
}

/* What changes no element, not even the sign of a zero. Casting saturates an infinity. */
static Value neutral_element(Python *py, const Ufunc *ufunc, DType dtype) {
    double neutral = ufunc == &ufuncs[UFUNC_ADD]       ? -0.0
                     : ufunc->has_identity             ? ufunc->identity
                     : ufunc == &ufuncs[UFUNC_MINIMUM] ? (double)INFINITY
                                                       : -(double)INFINITY;
    return OP_AS(py, dtype, "cast", as_array(py, float_value(neutral), DTYPE_FLOAT64));
}

/* In the shape of `array`: for each element, the reduction of the values that `index` sends it. */
static Value gathered_at(Python *py, const Ufunc *ufunc, Value array, Value index, Value values) {
    const Shape *shape = array_shape(py, array);
    if (!shape || !is_given(values))
        return NO_VALUE;
    Shape leading = *shape;
    leading.rank = numbered_axes(array, index);
    Value count = int_value(shape_count(&leading));
    Value numbers = OP(py, "reshape", NP(py, "arange", count), shape_value(py, &leading));
    Value ids = python_item(py, numbers, index), picked = python_item(py, array, index);
    const Shape *picked_shape = is_given(picked) ? array_shape(py, picked) : NULL;
    if (!picked_shape)
        return NO_VALUE;
    Value spread = NP(py, "broadcast_to", values, shape_value(py, picked_shape));
    Value groups =
        OP(py, ufunc->groups, spread, ids, count, neutral_element(py, ufunc, array_dtype(values)));
    return OP(py, "reshape", groups, shape_value(py, shape));
}

/* NumPy casts back to the array's dtype after each step. Casting the values instead gives the same
 * for integer sums and products, which wrap, and for integer extremes that fit. */
static Value operand_at(Python *py, const Function *function, Value values, DType dtype) {
    values = as_array(py, values, DTYPE_UNKNOWN);
    if (!is_given(values))
        return NO_VALUE;
    DType own = array_dtype(values), common = promote_dtypes(own, dtype);
    if (dtype == DTYPE_STRING || own == DTYPE_STRING)
        return refuse(py, "%s is not supported over strings", function->name);
    if (dtype_in(dtype, DTYPES_FLOAT))
        return array_cast(py, values, common);
    if (dtype == DTYPE_BOOL ? own != DTYPE_BOOL : dtype_in(common, DTYPES_FLOAT))
        return refuse(py,
                      "%s would cast %s to the array's %s at each step: use .astype on one of them",
                      function->name, dtype_name(common), dtype_name(dtype));
    Value cast = array_cast(py, values, dtype);
    if (common == dtype || ufuncs[function->variant].widens)
        return cast;
    return provided(py, cast, NP(py, "equal", cast, values),
                    "a value does not fit the array's dtype: use .astype on one of them");
}

static Value at(Python *py, const Function *function, const Value *arguments) {
    enum { ARRAY, INDICES, OPERAND };
    Value array = arguments[ARRAY];
    if (!is_array(array) || array_is_scalar(array))
        return refuse(py, "%s writes into its first argument, which must be an array",
                      function->name);
    DType dtype = array_dtype(array);
    const Ufunc *ufunc = ufunc_in(&ufuncs[function->variant], dtype);
    Value values = operand_at(py, function, arguments[OPERAND], dtype);
    if (is_given(values))
        values = array_cast(py, values, working_dtype(ufunc, array_dtype(values)));
    Value change = gathered_at(py, ufunc, array, arguments[INDICES], values);
    if (dtype == DTYPE_BOOL)
        change = array_cast(py, change, dtype);
    Value result = array_cast(py, NP(py, function->op, array, change), dtype);
    return is_given(result) && array_write(py, array, array_read(py, result)) ? NONE : NO_VALUE;
}

static Value outer(Python *py, const Function *function, const Value *arguments) {
    Value left = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Value right = as_array(py, arguments[1], DTYPE_UNKNOWN);
    for (int i = 0; is_given(right) && i < array_rank(right); i++)
        left = OP(py, "expand_dims", left, int_value(-1));
    return is_given(left) && is_given(right) ? NP(py, function->op, left, right) : NO_VALUE;
}

#define REDUCEAT(name, ufunc)                                                                      \
    { name ".reduceat", "array, indices, axis=0, dtype=None, out!", reduceat, .variant = (ufunc) }
#define AT(name, gathered_by)                                                                      \
    { name ".at", "a, indices, b, /", at, name, gathered_by }
#define OUTER(name)                                                                                \
    { name ".outer", "A, B, /", outer, name }

const Function ufunc_methods_functions[] = {
    REDUCEAT("add", UFUNC_ADD),
    REDUCEAT("multiply", UFUNC_MULTIPLY),
    REDUCEAT("minimum", UFUNC_MINIMUM),
    REDUCEAT("maximum", UFUNC_MAXIMUM),
    REDUCEAT("logical_and", UFUNC_LOGICAL_AND),
    REDUCEAT("logical_or", UFUNC_LOGICAL_OR),
    AT("add", UFUNC_ADD),
    AT("subtract", UFUNC_ADD),
    AT("multiply", UFUNC_MULTIPLY),
    AT("minimum", UFUNC_MINIMUM),
    AT("maximum", UFUNC_MAXIMUM),
    OUTER("add"),
    OUTER("subtract"),
    OUTER("multiply"),
    OUTER("divide"),
    OUTER("power"),
    OUTER("minimum"),
    OUTER("maximum"),
    OUTER("equal"),
    OUTER("not_equal"),
    OUTER("less"),
    OUTER("less_equal"),
    OUTER("greater"),
    OUTER("greater_equal"),
    OUTER("logical_and"),
    OUTER("logical_or"),
    {0},
};
