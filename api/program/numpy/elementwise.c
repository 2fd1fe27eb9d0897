/* The ufuncs of arithmetic, rounding and the elementary functions. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/ufunc.h"

#include <math.h>

/* A ufunc that leaves a bool or an integer as it is, and anything if it has no `op`. */
static Value np_on_floats(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    bool changes = function->op && dtype_in(loop.dtype, DTYPES_FLOAT);
    return loop_close(py, &loop,
                      changes ? OP(py, function->op, loop.x) : array_cast(py, loop.x, loop.dtype));
}

static Value np_absolute(Python *py, const Function *function, const Value *arguments) {
    enum { DTYPE = 3 };
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    if (dtype_in(loop.dtype, DTYPES_COMPLEX) && is_some(arguments[DTYPE]))
        return refuse(py, "%s gives floats, so its dtype cannot be complex", function->name);
    return loop_close(py, &loop,
                      loop.dtype == DTYPE_BOOL ? array_cast(py, loop.x, DTYPE_BOOL)
                                               : OP(py, "abs", loop.x));
}

/* Of bools, the sum and the larger are `or`, and the product and the smaller are `and`. */
static Value np_also_of_bools(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    const char *op = function->op;
    if (loop.dtype == DTYPE_BOOL)
        op = strcmp(op, "add") == 0 || strcmp(op, "fmax") == 0 ? "logical_or" : "logical_and";
    return loop_close(py, &loop, OP(py, op, loop.x, loop.y));
}

/* The ops refuse an integer divisor of 0, for which NumPy gives 0. */
static Value divide_integers(Python *py, const char *op, const Loop *loop) {
    double divisor;
    if (is_constant_number(py, loop->y, &divisor) && divisor != 0)
        return OP(py, op, loop->x, loop->y);
    Value is_zero = OP(py, "equal", loop->y, int_value(0));
    Value result = OP(py, op, loop->x, OP(py, "where", is_zero, int_value(1), loop->y));
    return OP(py, "where", is_zero, int_value(0), result);
}

static Value np_floor_divide(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop,
                      dtype_in(loop.dtype, DTYPES_FLOAT) ? OP(py, "exact_floordiv", loop.x, loop.y)
                                                         : divide_integers(py, "floordiv", &loop));
}

static Value np_remainder(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop,
                      dtype_in(loop.dtype, DTYPES_FLOAT)
                          ? OP(py, function->op, loop.x, loop.y)
                          : divide_integers(py, function->op, &loop));
}

static Value np_divmod(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value quotient = NP(py, "floor_divide", arguments[0], arguments[1]);
    return TUPLE(py, quotient, NP(py, "remainder", arguments[0], arguments[1]));
}

/* A constant exponent takes NumPy's shortcuts, which differ from pow at -0 and -inf. Cubes and
 * fourth powers are products too, which are many times faster and within 2 ulp. */
static Value raised(Python *py, const Loop *loop) {
    double exponent;
    if (array_rank(loop->y) > 0 || !is_constant_number(py, loop->y, &exponent))
        return OP(py, "pow", loop->x, loop->y);
    if (exponent < 0 && dtype_in(loop->dtype, DTYPES_INTEGER))
        return refuse(py, "an integer cannot be raised to a negative integer power: make one of "
                          "them a float");
    if (exponent == 0.5 && loop->dtype != DTYPE_FLOAT16)
        return OP(py, "sqrt", loop->x);
    if ((exponent == 3 || exponent == 4) && loop->dtype != DTYPE_FLOAT16) {
        Value square = OP(py, "square", loop->x);
        return OP(py, "multiply", square, exponent == 3 ? loop->x : square);
    }
    return exponent == 2    ? OP(py, "square", loop->x)
           : exponent == 1  ? array_cast(py, loop->x, loop->dtype)
           : exponent == -1 ? OP(py, "reciprocal", loop->x)
                            : OP(py, "pow", loop->x, loop->y);
}

static Value np_power(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    return loop_open(py, function, arguments, &loop) ? loop_close(py, &loop, raised(py, &loop))
                                                     : NO_VALUE;
}

/* An integer's is worked out in float64, and cast back. */
static Value np_reciprocal(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop, array_cast(py, OP(py, "reciprocal", loop.x), loop.dtype));
}

/* The op takes the point's coordinates in the other order. */
static Value np_arctan2(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop, OP(py, "atan2", loop.y, loop.x));
}

static Value scale(Python *py, const Function *function, const Value *arguments, double to,
                   double from) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    double factor = loop.dtype == DTYPE_FLOAT64 ? to / from : (double)((float)to / (float)from);
    Value wide = as_array(py, loop.x, dtype_computed(loop.dtype));
    return loop_close(py, &loop,
                      array_cast(py, OP(py, "multiply", wide, float_value(factor)), loop.dtype));
}

static Value np_degrees(Python *py, const Function *function, const Value *arguments) {
    return scale(py, function, arguments, 180, M_PI);
}

static Value np_radians(Python *py, const Function *function, const Value *arguments) {
    return scale(py, function, arguments, M_PI, 180);
}

/* By repeated multiplication, as NumPy's is: from 1e23 on, that is not the nearest double. */
static double power_of_ten(uint64_t exponent) {
    double power = 1;
    for (; exponent > 0 && isfinite(power); exponent--)
        power *= 10;
    return power;
}

static Value round_to(Python *py, Value array, int64_t decimals) {
    DType dtype = array_dtype(array);
    if (dtype_in(dtype, DTYPES_INTEGER) && decimals >= 0)
        return array_cast(py, array, dtype);
    if (decimals == 0)
        return NP(py, "rint", array);
    if (dtype == DTYPE_BOOL)
        return refuse(py, "round takes no decimals for bool");
    bool is_coarse = decimals < 0;
    Value factor = float_value(power_of_ten(is_coarse ? -(uint64_t)decimals : (uint64_t)decimals));
    Value whole = NP(py, "rint", NP(py, is_coarse ? "divide" : "multiply", array, factor));
    return array_cast(py, NP(py, is_coarse ? "multiply" : "divide", whole, factor), dtype);
}

static Value np_round(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    int64_t decimals = 0;
    if (!is_given(array) ||
        (is_given(arguments[1]) && !python_integer(py, arguments[1], "decimals", &decimals)))
        return NO_VALUE;
    return round_to(py, array, decimals);
}

enum {
    FLOATS = DTYPES_FLOAT,
    COMPLEX = DTYPES_COMPLEX,
    NUMBERS = DTYPES_NUMBER,
    ONLY_NUMBERS = DTYPES_NUMBER | UFUNC_REFUSES_BOOL,
    REALS = DTYPES_BOOL | DTYPES_NUMBER,
};

#define ROUND_PARAMETERS "a, decimals=0, out!"

const Function elementwise_functions[] = {
    BINARY("add", np_also_of_bools, "add", REALS | COMPLEX),
    BINARY("subtract", ufunc_plain, "subtract", ONLY_NUMBERS | COMPLEX),
    BINARY("multiply", np_also_of_bools, "multiply", REALS | COMPLEX),
    BINARY("divide", ufunc_plain, "divide", FLOATS | UFUNC_DIVIDES | COMPLEX),
    BINARY("true_divide", ufunc_plain, "divide", FLOATS | UFUNC_DIVIDES | COMPLEX),
    BINARY("floor_divide", np_floor_divide, NULL, NUMBERS),
    BINARY("mod", np_remainder, "floormod", NUMBERS),
    BINARY("remainder", np_remainder, "floormod", NUMBERS),
    BINARY("fmod", np_remainder, "truncatemod", NUMBERS),
    {"divmod", "x1, x2, /", np_divmod},
    BINARY("power", np_power, NULL, NUMBERS | COMPLEX),
    BINARY("pow", np_power, NULL, NUMBERS | COMPLEX),
    BINARY("float_power", ufunc_plain, "pow", DTYPE_BIT(DTYPE_FLOAT64)),
    UNARY("negative", ufunc_plain, "negative", ONLY_NUMBERS | COMPLEX),
    UNARY("positive", np_on_floats, NULL, ONLY_NUMBERS | COMPLEX),
    UNARY("abs", np_absolute, NULL, REALS | COMPLEX),
    UNARY("absolute", np_absolute, NULL, REALS | COMPLEX),
    UNARY("fabs", np_absolute, NULL, FLOATS),
    UNARY("sign", ufunc_plain, "sign", ONLY_NUMBERS),
    UNARY("signbit", ufunc_plain, "signbit", FLOATS | UFUNC_PREDICATE),
    BINARY("copysign", ufunc_plain, "copysign", FLOATS),
    UNARY("square", ufunc_plain, "square", NUMBERS | COMPLEX),
    UNARY("sqrt", ufunc_plain, "sqrt", FLOATS | COMPLEX),
    UNARY("cbrt", ufunc_plain, "cbrt", FLOATS),
    UNARY("reciprocal", np_reciprocal, NULL, NUMBERS | COMPLEX),
    UNARY("exp", ufunc_plain, "exp", FLOATS | COMPLEX),
    UNARY("exp2", ufunc_plain, "exp2", FLOATS),
    UNARY("expm1", ufunc_plain, "expm1", FLOATS),
    UNARY("log", ufunc_plain, "log", FLOATS | COMPLEX),
    UNARY("log2", ufunc_plain, "log2", FLOATS),
    UNARY("log10", ufunc_plain, "log10", FLOATS),
    UNARY("log1p", ufunc_plain, "log1p", FLOATS),
    BINARY("logaddexp", ufunc_plain, "logaddexp", FLOATS),
    UNARY("sin", ufunc_plain, "sin", FLOATS),
    UNARY("cos", ufunc_plain, "cos", FLOATS),
    UNARY("tan", ufunc_plain, "tan", FLOATS),
    UNARY("arcsin", ufunc_plain, "asin", FLOATS),
    UNARY("arccos", ufunc_plain, "acos", FLOATS),
    UNARY("arctan", ufunc_plain, "atan", FLOATS),
    BINARY("arctan2", np_arctan2, NULL, FLOATS),
    UNARY("asin", ufunc_plain, "asin", FLOATS),
    UNARY("acos", ufunc_plain, "acos", FLOATS),
    UNARY("atan", ufunc_plain, "atan", FLOATS),
    BINARY("atan2", np_arctan2, NULL, FLOATS),
    BINARY("hypot", ufunc_plain, "hypot", FLOATS),
    UNARY("sinh", ufunc_plain, "sinh", FLOATS),
    UNARY("cosh", ufunc_plain, "cosh", FLOATS),
    UNARY("tanh", ufunc_plain, "tanh", FLOATS),
    UNARY("arcsinh", ufunc_plain, "asinh", FLOATS),
    UNARY("arccosh", ufunc_plain, "acosh", FLOATS),
    UNARY("arctanh", ufunc_plain, "atanh", FLOATS),
    UNARY("asinh", ufunc_plain, "asinh", FLOATS),
    UNARY("acosh", ufunc_plain, "acosh", FLOATS),
    UNARY("atanh", ufunc_plain, "atanh", FLOATS),
    UNARY("degrees", np_degrees, NULL, FLOATS),
    UNARY("rad2deg", np_degrees, NULL, FLOATS),
    UNARY("radians", np_radians, NULL, FLOATS),
    UNARY("deg2rad", np_radians, NULL, FLOATS),
    UNARY("floor", np_on_floats, "floor", REALS),
    UNARY("ceil", np_on_floats, "ceil", REALS),
    UNARY("trunc", np_on_floats, "trunc", REALS),
    UNARY("fix", np_on_floats, "trunc", REALS),
    UNARY("rint", ufunc_plain, "round", FLOATS),
    {"round", ROUND_PARAMETERS, np_round, .is_method = true},
    {"around", ROUND_PARAMETERS, np_round},
    BINARY("maximum", ufunc_plain, "maximum", REALS),
    BINARY("minimum", ufunc_plain, "minimum", REALS),
    BINARY("fmax", np_also_of_bools, "fmax", REALS),
    BINARY("fmin", np_also_of_bools, "fmin", REALS),
    {0},
};
