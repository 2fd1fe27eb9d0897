/* The ufuncs of comparison, logic and bits, and the tests of whole arrays that are made of them. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/ufunc.h"

#include <math.h>

/* What a comparison gives when its operands differ. */
static bool outcome(const char *op, bool first_is_less) {
    return strcmp(op, "not_equal") == 0 ||
           (strcmp(op, "equal") != 0 && (strncmp(op, "less", 4) == 0) == first_is_less);
}

static bool is_integers(Value operand, DTypeSet dtypes) {
    return is_array(operand) && dtype_in(array_dtype(operand), dtypes);
}

/* Integers compare exactly even where no dtype holds both: `operands[odd]` may be an int outside
 * the other's range, or be signed where the other is uint64. NO_VALUE if it is neither. */
static Value compare_apart(Python *py, const char *op, const Value operands[2], int odd) {
    Value one = operands[odd], other = operands[!odd];
    if (one.type == &int_type && is_integers(other, DTYPES_INTEGER) &&
        !integer_fits(one.integer, array_dtype(other))) {
        bool always = outcome(op, (one.integer < 0) == (odd == 0));
        return OP(py, always ? "equal" : "not_equal", other, other);
    }
    if (!is_integers(one, DTYPES_SIGNED) || !is_integers(other, DTYPE_BIT(DTYPE_UINT64)))
        return NO_VALUE;
    Value wrapped = OP(py, op, as_array(py, operands[0], DTYPE_UINT64),
                       as_array(py, operands[1], DTYPE_UINT64));
    return OP(py, "where", OP(py, "less", one, int_value(0)), bool_value(outcome(op, odd == 0)),
              wrapped);
}

static Value np_compare(Python *py, const Function *function, const Value *arguments) {
    enum { OUT = 2, WHERE, DTYPE };
    Value given[] = {as_operand(py, arguments[0]), as_operand(py, arguments[1]), arguments[OUT],
                     arguments[WHERE], arguments[DTYPE]};
    if (given[0].type == &int_type && given[1].type == &int_type)
        given[0] = as_array(py, given[0], DTYPE_UNKNOWN);
    if (!check_broadcast(py, given, 2))
        return NO_VALUE;
    for (int odd = 0; odd < 2; odd++) {
        Value result = compare_apart(py, function->op, given, odd);
        if (is_given(result) && is_some(given[DTYPE]))
            return refuse(py, "%s does not take dtype for these operands", function->name);
        if (is_given(result))
            return write_where(py, function->name, given[OUT], given[WHERE], result);
    }
    return ufunc_plain(py, function, given);
}

/* Of bools, these are the ops of logic. */
static Value np_bitwise(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    bool is_bool = loop.dtype == DTYPE_BOOL;
    if (!is_given(loop.y))
        return loop_close(py, &loop, OP(py, is_bool ? "logical_not" : "invert", loop.x));
    const char *op = function->op;
    if (is_bool)
        op = strcmp(op, "bitwise_and") == 0  ? "logical_and"
             : strcmp(op, "bitwise_or") == 0 ? "logical_or"
                                             : "logical_xor";
    return loop_close(py, &loop, OP(py, op, loop.x, loop.y));
}

static Value np_is_signed_infinity(Python *py, const Function *function, const Value *arguments) {
    return NP(py, "equal", as_array(py, arguments[0], DTYPE_UNKNOWN),
              float_value(function->variant * (double)INFINITY));
}

/* Python's bool and not NumPy's, from which it differs in arithmetic and under `~`. */
static Value all_true(Python *py, Value flags) {
    bool truth;
    return python_truth(py, OP(py, "all", flags), &truth) ? bool_value(truth) : NO_VALUE;
}

static Value both_nan(Python *py, Value a, Value b) {
    return NP(py, "logical_and", NP(py, "isnan", a), NP(py, "isnan", b));
}

/* Python's numbers combine by Python's rules, and so stay weak. */
static Value np_isclose(Python *py, const Function *function, const Value *arguments) {
    enum { A, B, RTOL, ATOL, EQUAL_NAN };
    (void)function;
    Value a = as_operand(py, arguments[A]), b = as_operand(py, arguments[B]);
    Value rtol = is_given(arguments[RTOL]) ? as_operand(py, arguments[RTOL]) : float_value(1e-5);
    Value atol = is_given(arguments[ATOL]) ? as_operand(py, arguments[ATOL]) : float_value(1e-8);
    bool equal_nan;
    if (!flag_argument(py, arguments[EQUAL_NAN], false, &equal_nan) || python_failed(py))
        return NO_VALUE;
    if (b.type == &int_type || arguments[B].type == &bool_type)
        b = float_value((double)arguments[B].integer);
    else if (is_array(b) && !dtype_in(array_dtype(b), DTYPES_FLOAT | DTYPES_COMPLEX))
        b = as_array(py, b, DTYPE_FLOAT64);

    Value gap = python_unary(py, OPERATOR_ABS, python_binary(py, OPERATOR_SUBTRACT, a, b));
    Value relative = python_binary(py, OPERATOR_MULTIPLY, rtol, python_unary(py, OPERATOR_ABS, b));
    Value is_near = NP(py, "less_equal", gap, python_binary(py, OPERATOR_ADD, atol, relative));
    is_near = NP(py, "logical_and", is_near, NP(py, "isfinite", b));
    is_near = NP(py, "logical_or", is_near, NP(py, "equal", a, b));
    if (equal_nan)
        is_near = NP(py, "logical_or", is_near, both_nan(py, a, b));
    return is_near;
}

static Value np_allclose(Python *py, const Function *function, const Value *arguments) {
    return all_true(py, np_isclose(py, function, arguments));
}

static Value np_array_equal(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value a = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Value b = as_array(py, arguments[1], DTYPE_UNKNOWN);
    const Shape *first = array_shape(py, a), *second = array_shape(py, b);
    bool equal_nan;
    if (!first || !second || !flag_argument(py, arguments[2], false, &equal_nan))
        return NO_VALUE;
    if (!shape_equals(first, second))
        return bool_value(false);
    Value is_equal = NP(py, "equal", a, b);
    return all_true(py, equal_nan ? NP(py, "logical_or", is_equal, both_nan(py, a, b)) : is_equal);
}

enum {
    COMPARISON = DTYPES_BUT_TIME | UFUNC_PREDICATE,
    TEST = DTYPES_NUMBER | DTYPES_COMPLEX | UFUNC_PREDICATE,
    LOGIC = DTYPES_BOOL | UFUNC_PREDICATE | UFUNC_TRUTHS,
    BITS = DTYPES_BOOL | DTYPES_INTEGER,
};

#define CLOSE_PARAMETERS "a, b, rtol=1e-05, atol=1e-08, equal_nan=False"

const Function comparing_functions[] = {
    BINARY("equal", np_compare, "equal", COMPARISON),
    BINARY("not_equal", np_compare, "not_equal", COMPARISON),
    BINARY("less", np_compare, "less", COMPARISON),
    BINARY("less_equal", np_compare, "less_equal", COMPARISON),
    BINARY("greater", np_compare, "greater", COMPARISON),
    BINARY("greater_equal", np_compare, "greater_equal", COMPARISON),
    UNARY("isnan", ufunc_plain, "is_nan", TEST),
    UNARY("isinf", ufunc_plain, "is_inf", TEST),
    UNARY("isfinite", ufunc_plain, "is_finite", TEST),
    {"isposinf", "x, out!", np_is_signed_infinity, .variant = 1},
    {"isneginf", "x, out!", np_is_signed_infinity, .variant = -1},
    {"isclose", CLOSE_PARAMETERS, np_isclose},
    {"allclose", CLOSE_PARAMETERS, np_allclose},
    {"array_equal", "a1, a2, equal_nan=False", np_array_equal},
    BINARY("logical_and", ufunc_plain, "logical_and", LOGIC),
    BINARY("logical_or", ufunc_plain, "logical_or", LOGIC),
    BINARY("logical_xor", ufunc_plain, "logical_xor", LOGIC),
    UNARY("logical_not", ufunc_plain, "logical_not", LOGIC),
    BINARY("bitwise_and", np_bitwise, "bitwise_and", BITS),
    BINARY("bitwise_or", np_bitwise, "bitwise_or", BITS),
    BINARY("bitwise_xor", np_bitwise, "bitwise_xor", BITS),
    UNARY("invert", np_bitwise, NULL, BITS),
    UNARY("bitwise_not", np_bitwise, NULL, BITS),
    BINARY("left_shift", ufunc_plain, "left_shift", DTYPES_INTEGER),
    BINARY("right_shift", ufunc_plain, "right_shift", DTYPES_INTEGER),
    {0},
};
