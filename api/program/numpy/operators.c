#include "api/program/numpy/operators.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/ufunc.h"

#include <math.h>

static const char *const ufunc_names[OPERATOR_COUNT] = {
    [OPERATOR_ADD] = "add",
    [OPERATOR_SUBTRACT] = "subtract",
    [OPERATOR_MULTIPLY] = "multiply",
    [OPERATOR_DIVIDE] = "divide",
    [OPERATOR_FLOOR_DIVIDE] = "floor_divide",
    [OPERATOR_MODULO] = "remainder",
    [OPERATOR_POWER] = "power",
    [OPERATOR_MATMUL] = "matmul",
    [OPERATOR_AND] = "bitwise_and",
    [OPERATOR_OR] = "bitwise_or",
    [OPERATOR_XOR] = "bitwise_xor",
    [OPERATOR_SHIFT_LEFT] = "left_shift",
    [OPERATOR_SHIFT_RIGHT] = "right_shift",
    [OPERATOR_EQUAL] = "equal",
    [OPERATOR_NOT_EQUAL] = "not_equal",
    [OPERATOR_LESS] = "less",
    [OPERATOR_LESS_EQUAL] = "less_equal",
    [OPERATOR_GREATER] = "greater",
    [OPERATOR_GREATER_EQUAL] = "greater_equal",
    [OPERATOR_NEGATIVE] = "negative",
    [OPERATOR_POSITIVE] = "positive",
    [OPERATOR_INVERT] = "invert",
    [OPERATOR_ABS] = "absolute",
};

Value array_unary(Python *py, Operator which, Value self) {
    return NP(py, ufunc_names[which], self);
}

/* `**` is not quite np.power. An array's square and root are those ufuncs, and a scalar's root is
 * C's pow, which gives no sign to the roots of -0 and -inf. `out` may be left out. */
static Value power(Python *py, Value base, Value exponent, Value out) {
    if (!is_array(base))
        return NP(py, "power", base, exponent);
    if (!array_is_scalar(base) && exponent.type == &int_type && exponent.integer == 2)
        return NP(py, "square", base, out);
    if (exponent.type != &float_type || exponent.real != 0.5 ||
        !dtype_in(array_dtype(base), DTYPES_FLOAT))
        return NP(py, "power", base, exponent, out);
    if (!array_is_scalar(base))
        return NP(py, "sqrt", base, out);
    Value is_lowest = NP(py, "equal", base, float_value(-(double)INFINITY));
    return NP(py, "absolute",
              NP(py, "sqrt", NP(py, "where", is_lowest, float_value(INFINITY), base)));
}

static bool is_repeated_by(Value sequence, Value count) {
    return (sequence_of(sequence) || sequence.type == &str_type) && is_array(count) &&
           array_is_scalar(count);
}

Value array_binary(Python *py, Operator which, Value left, Value right) {
    bool is_equality = which == OPERATOR_EQUAL || which == OPERATOR_NOT_EQUAL;
    if (is_equality && right.type == &none_type && array_is_scalar(left))
        return bool_value(which == OPERATOR_NOT_EQUAL);
    if (!is_array_like(left) || !is_array_like(right))
        return NO_VALUE;
    /* np.float64 derives from Python's float, so Python's complex takes it as one. */
    if (left.type == &complex_type && array_is_scalar(right) && array_dtype(right) == DTYPE_FLOAT64)
        return python_binary(py, which, left, array_type.scalar(py, right));
    if (which == OPERATOR_MULTIPLY && is_repeated_by(left, right))
        return python_binary(py, which, left, array_type.index(py, right));
    if (which == OPERATOR_MULTIPLY && is_repeated_by(right, left))
        return python_binary(py, which, right, array_type.index(py, left));
    return which == OPERATOR_POWER ? power(py, left, right, NO_VALUE)
                                   : NP(py, ufunc_names[which], left, right);
}

Value array_in_place(Python *py, Operator which, Value self, Value right) {
    if (array_is_scalar(self))
        return array_binary(py, which, self, right);
    if (right.type->override)
        return refuse(py, "%s= would make a %s of the array: write a = a %s b",
                      operator_symbols[which], right.type->name, operator_symbols[which]);
    if (which != OPERATOR_MATMUL)
        return which == OPERATOR_POWER ? power(py, self, right, self)
                                       : NP(py, ufunc_names[which], self, right, self);
    Value product = NP(py, "matmul", self, right);
    const Shape *shape = array_shape(py, product), *own = array_shape(py, self);
    if (shape && own && !shape_equals(shape, own))
        return refuse(py, "@= would change the array's shape: write a = a @ b");
    return write_out(py, "matmul", self, product);
}
