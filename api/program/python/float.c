/* Python's float, and its arithmetic with ints. */
#include "api/program/python/str.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DECIMAL_PLACES = 323, STEPS_PER_ROUNDING = 20 };

/* Exact, though the int may have no double. */
static int order_with_int(double real, int128_t integer) {
    if (fabs(real) >= 0x1p127)
        return real > 0 ? 1 : -1;
    int128_t whole = (int128_t)real;
    if (whole != integer)
        return whole > integer ? 1 : -1;
    return (real > trunc(real)) - (real < trunc(real));
}

static Value compare(Operator operation, Value left, Value right) {
    double a = real_of(left), b = real_of(right);
    if (isnan(a) || isnan(b))
        return bool_value(operation == OPERATOR_NOT_EQUAL);
    return order_satisfies(operation, is_int(right)  ? order_with_int(a, right.integer)
                                      : is_int(left) ? -order_with_int(b, left.integer)
                                                     : (a > b) - (a < b));
}

/* The remainder has the divisor's sign, and the quotient is the whole number that goes with it. */
static Value divide_with_remainder(Python *py, Operator operation, double a, double b) {
    double remainder = fmod(a, b), quotient = (a - remainder) / b;
    if (remainder != 0 && (remainder < 0) != (b < 0)) {
        remainder += b;
        quotient -= 1;
    }
    /* fmod takes a turn for each bit of the quotient. */
    if (!python_spend(py, fabs(a) > fabs(b) * 0x1p32 ? 256 : 4))
        return NO_VALUE;
    if (operation == OPERATOR_MODULO)
        return float_value(remainder != 0 ? remainder : copysign(0, b));
    if (quotient == 0)
        return float_value(copysign(0, a / b));
    return float_value(floor(quotient) + (quotient - floor(quotient) > 0.5));
}

static Value power(Python *py, double base, double exponent) {
    double result = pow(base, exponent);
    if (isfinite(result) || !isfinite(base) || !isfinite(exponent))
        return float_value(result);
    if (base == 0)
        return refuse(py, "ZeroDivisionError: 0.0 cannot be raised to a negative power");
    if (isnan(result))
        return refuse(py,
                      "a negative number to a fractional power is complex, which is not supported");
    return refuse(py, "OverflowError: the power is too large for a float");
}

Value float_binary(Python *py, Operator operation, Value left, Value right) {
    if (!is_number(left) || !is_number(right))
        return NO_VALUE;
    double a = real_of(left), b = real_of(right);
    switch (operation) {
    case OPERATOR_ADD:
        return float_value(a + b);
    case OPERATOR_SUBTRACT:
        return float_value(a - b);
    case OPERATOR_MULTIPLY:
        return float_value(a * b);
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
        if (b == 0)
            return refuse(py, "ZeroDivisionError: float division by zero");
        return operation == OPERATOR_DIVIDE ? float_value(a / b)
                                            : divide_with_remainder(py, operation, a, b);
    case OPERATOR_POWER:
        return power(py, a, b);
    default:
        return is_comparison(operation) ? compare(operation, left, right) : NO_VALUE;
    }
}

static Value float_unary(Python *py, Operator operation, Value self) {
    (void)py;
    return operation == OPERATOR_NEGATIVE   ? float_value(-self.real)
           : operation == OPERATOR_ABS      ? float_value(fabs(self.real))
           : operation == OPERATOR_POSITIVE ? self
                                            : NO_VALUE;
}

/* It rounds the exact decimal value, so round(2.675, 2) is 2.67. */
static Value float_round(Python *py, Value self, Value digits) {
    if (!is_some(digits))
        return int_from_real(py, nearbyint(self.real));
    int64_t places;
    if (!python_integer(py, digits, "ndigits", &places))
        return NO_VALUE;
    if (!isfinite(self.real) || places > MAX_DECIMAL_PLACES ||
        (places >= 0 && self.real == trunc(self.real)))
        return self;
    if (places >= 0) {
        char decimal[MAX_DIGITS_LENGTH];
        int length = snprintf(decimal, sizeof decimal, "%.*f", (int)places, self.real);
        return python_spend(py, STEPS_PER_ROUNDING + (size_t)length)
                   ? float_value(strtod(decimal, NULL))
                   : NO_VALUE;
    }
    Value whole = int_from_real(py, self.real);
    if (is_given(whole))
        whole = int_rounded(py, whole.integer,
                            places < -MAX_DECIMAL_PLACES ? MAX_DECIMAL_PLACES : -places,
                            self.real != trunc(self.real));
    return is_given(whole) ? float_value(copysign((double)whole.integer, self.real)) : NO_VALUE;
}

static Value is_integer(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function;
    return bool_value(isfinite(arguments[0].real) && arguments[0].real == trunc(arguments[0].real));
}

static const Function float_methods[] = {{"is_integer", "self, /", is_integer}, {0}};

const Type float_type = {"float",
                         .unary = float_unary,
                         .binary = float_binary,
                         .round = float_round,
                         .methods = float_methods,
                         .is_builtin = true};
