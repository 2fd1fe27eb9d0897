/* Python's int and bool. An int has 128 bits here, and a result that needs more is refused. */
#include "api/program/python/objects.h"

#include <float.h>
#include <math.h>

enum { INT_BITS = 127, MAX_INT_DIGITS = 38, STEPS_PER_LONG_DIVISION = 16 };

Value refuse_large_int(Python *py) {
    return refuse(py, "an int outgrows 128 bits: use a float, such as 2.0 ** n");
}

static Value checked(Python *py, bool has_overflowed, const int128_t *result) {
    return has_overflowed || *result < -MAX_INT ? refuse_large_int(py) : int_value(*result);
}

Value int_from_real(Python *py, double real) {
    if (!isfinite(real))
        return refuse(py, "ValueError: cannot convert float %s to integer",
                      isnan(real) ? "NaN" : "infinity");
    return fabs(real) < 0x1p127 ? int_value((int128_t)real) : refuse_large_int(py);
}

static Value multiply(Python *py, int128_t a, int128_t b) {
    uint128_t product;
    if (__builtin_mul_overflow(magnitude_of(a), magnitude_of(b), &product) || product > MAX_INT)
        return refuse_large_int(py);
    return int_value(a * b);
}

static Value power(Python *py, int128_t base, int128_t exponent) {
    if (exponent < 0)
        return float_binary(py, OPERATOR_POWER, float_value((double)base), int_value(exponent));
    if (magnitude_of(base) <= 1)
        return int_value(exponent == 0 ? 1 : exponent & 1 ? base : base * base);
    Value result = int_value(1);
    for (; exponent > 0 && is_given(result); exponent--)
        result = python_spend(py, 1) ? multiply(py, result.integer, base) : NO_VALUE;
    return result;
}

/* The nearest double to the exact quotient, which rounding each operand first could miss. */
static Value divide(Python *py, int128_t a, int128_t b) {
    uint128_t dividend = magnitude_of(a), divisor = magnitude_of(b);
    if ((dividend | divisor) >> DBL_MANT_DIG == 0 || a == 0)
        return float_value((double)a / (double)b);
    uint128_t quotient = dividend / divisor, remainder = dividend % divisor;
    int exponent = 0;
    for (; quotient >> (DBL_MANT_DIG + 2) == 0; exponent--) {
        bool bit = 2 * remainder >= divisor;
        quotient = 2 * quotient + bit;
        remainder = 2 * remainder - (bit ? divisor : 0);
    }
    double magnitude = ldexp((double)(quotient | (remainder != 0)), exponent);
    return python_spend(py, STEPS_PER_LONG_DIVISION)
               ? float_value((a < 0) != (b < 0) ? -magnitude : magnitude)
               : NO_VALUE;
}

static Value divide_by(Python *py, Operator operation, int128_t a, int128_t b) {
    if (b == 0)
        return refuse(py, "ZeroDivisionError: division by zero");
    if (operation == OPERATOR_DIVIDE)
        return divide(py, a, b);
    int128_t remainder = a % b;
    bool is_rounded_up = remainder != 0 && (remainder < 0) != (b < 0);
    if (operation == OPERATOR_MODULO)
        return int_value(is_rounded_up ? remainder + b : remainder);
    return int_value(a / b - is_rounded_up);
}

static Value shift(Python *py, Operator operation, int128_t a, int128_t count) {
    if (count < 0)
        return refuse(py, "ValueError: negative shift count");
    if (operation == OPERATOR_SHIFT_RIGHT || a == 0)
        return int_value(a >> (count < INT_BITS ? count : INT_BITS));
    return count < INT_BITS ? multiply(py, a, (int128_t)1 << count) : refuse_large_int(py);
}

static Value int_binary(Python *py, Operator operation, Value left, Value right) {
    if (!is_int(left) || !is_int(right))
        return NO_VALUE;
    int128_t a = left.integer, b = right.integer, result;
    switch (operation) {
    case OPERATOR_ADD:
        return checked(py, __builtin_add_overflow(a, b, &result), &result);
    case OPERATOR_SUBTRACT:
        return checked(py, __builtin_sub_overflow(a, b, &result), &result);
    case OPERATOR_MULTIPLY:
        return multiply(py, a, b);
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
        return divide_by(py, operation, a, b);
    case OPERATOR_POWER:
        return power(py, a, b);
    case OPERATOR_AND:
    case OPERATOR_OR:
    case OPERATOR_XOR:
        result = operation == OPERATOR_AND ? a & b : operation == OPERATOR_OR ? a | b : a ^ b;
        return left.type == &bool_type && right.type == &bool_type ? bool_value(result)
                                                                   : checked(py, false, &result);
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return shift(py, operation, a, b);
    default:
        return order_satisfies(operation, (a > b) - (a < b));
    }
}

static Value int_unary(Python *py, Operator operation, Value self) {
    bool negates =
        operation == OPERATOR_NEGATIVE || (operation == OPERATOR_ABS && self.integer < 0);
    int128_t result = operation == OPERATOR_INVERT ? ~self.integer
                      : negates                    ? -self.integer
                                                   : self.integer;
    return checked(py, false, &result);
}

Value int_rounded(Python *py, int128_t integer, int64_t zeros, bool is_inexact) {
    if (zeros > MAX_INT_DIGITS)
        return int_value(0);
    uint128_t unit = 1;
    while (zeros-- > 0)
        unit *= 10;
    uint128_t units = magnitude_of(integer) / unit, twice_rest = magnitude_of(integer) % unit * 2;
    units += twice_rest > unit || (twice_rest == unit && (is_inexact || units % 2));
    return multiply(py, integer < 0 ? -(int128_t)units : (int128_t)units, (int128_t)unit);
}

static Value int_round(Python *py, Value self, Value digits) {
    int64_t places = 0;
    if (is_some(digits) && !python_integer(py, digits, "ndigits", &places))
        return NO_VALUE;
    return int_rounded(py, self.integer, places < -INT_BITS ? INT_BITS : -places, false);
}

static Value bit_length(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    int length = 0;
    for (uint128_t rest = magnitude_of(arguments[0].integer); rest; rest >>= 1)
        length++;
    return python_spend(py, (size_t)length / 8) ? int_value(length) : NO_VALUE;
}

static const Function int_methods[] = {{"bit_length", "self, /", bit_length}, {0}};

const Type int_type = {"int",
                       .unary = int_unary,
                       .binary = int_binary,
                       .round = int_round,
                       .methods = int_methods,
                       .is_builtin = true};
const Type bool_type = {"bool",
                        .unary = int_unary,
                        .binary = int_binary,
                        .round = int_round,
                        .methods = int_methods,
                        .is_builtin = true};
