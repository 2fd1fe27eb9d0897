/* Python's complex, and its arithmetic with ints and floats. */
#include "api/program/python/objects.h"

#include <math.h>

enum { MAX_MULTIPLIED_POWER = 100, STEPS_FOR_POWER = 8 };

/* NO_VALUE if it is no number. */
static Value widened(Value value) {
    return value.type == &complex_type ? value
           : is_number(value)          ? complex_value(real_of(value), 0)
                                       : NO_VALUE;
}

static bool is_zero(Value z) {
    return z.real == 0 && z.imag == 0;
}

static Value product(Value a, Value b) {
    return complex_value(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}

/* Smith's method. */
static Value quotient(Python *py, Value a, Value b) {
    if (is_zero(b))
        return refuse(py, "ZeroDivisionError: complex division by zero");
    if (fabs(b.real) >= fabs(b.imag)) {
        double ratio = b.imag / b.real, divisor = b.real + b.imag * ratio;
        return complex_value((a.real + a.imag * ratio) / divisor,
                             (a.imag - a.real * ratio) / divisor);
    }
    double ratio = b.real / b.imag, divisor = b.real * ratio + b.imag;
    return complex_value((a.real * ratio + a.imag) / divisor, (a.imag * ratio - a.real) / divisor);
}

static Value whole_power(Python *py, Value base, int exponent) {
    Value one = complex_value(1, 0), result = one;
    for (int bits = exponent < 0 ? -exponent : exponent; bits > 0; bits /= 2) {
        result = bits % 2 ? product(result, base) : result;
        base = product(base, base);
    }
    return exponent < 0 ? quotient(py, one, result) : result;
}

static Value polar_power(Python *py, Value base, Value exponent) {
    if (is_zero(base))
        return exponent.imag != 0 || exponent.real < 0
                   ? refuse(py, "ZeroDivisionError: 0.0 to a negative or complex power")
                   : complex_value(0, 0);
    double radius = hypot(base.real, base.imag), angle = atan2(base.imag, base.real);
    double length = pow(radius, exponent.real), phase = angle * exponent.real;
    if (exponent.imag != 0) {
        length /= exp(angle * exponent.imag);
        phase += exponent.imag * log(radius);
    }
    return complex_value(length * cos(phase), length * sin(phase));
}

static Value power(Python *py, Value base, Value exponent) {
    bool is_whole = exponent.imag == 0 && exponent.real == trunc(exponent.real) &&
                    fabs(exponent.real) <= MAX_MULTIPLIED_POWER;
    if (!python_spend(py, STEPS_FOR_POWER))
        return NO_VALUE;
    Value result =
        is_whole ? whole_power(py, base, (int)exponent.real) : polar_power(py, base, exponent);
    if (is_given(result) && !(isfinite(result.real) && isfinite(result.imag)))
        return refuse(py, "OverflowError: the complex power is not finite");
    return result;
}

/* An int is compared exactly, though it may have no double. */
static bool are_equal(Python *py, Value left, Value right) {
    Value a = is_int(left) ? left : float_value(left.real);
    Value b = is_int(right) ? right : float_value(right.real);
    return widened(left).imag == widened(right).imag &&
           is_true(py, float_binary(py, OPERATOR_EQUAL, a, b));
}

static Value complex_binary(Python *py, Operator operation, Value left, Value right) {
    Value a = widened(left), b = widened(right);
    if (!is_given(a) || !is_given(b))
        return NO_VALUE;
    switch (operation) {
    case OPERATOR_ADD:
        return complex_value(a.real + b.real, a.imag + b.imag);
    case OPERATOR_SUBTRACT:
        return complex_value(a.real - b.real, a.imag - b.imag);
    case OPERATOR_MULTIPLY:
        return product(a, b);
    case OPERATOR_DIVIDE:
        return quotient(py, a, b);
    case OPERATOR_POWER:
        return power(py, a, b);
    case OPERATOR_EQUAL:
    case OPERATOR_NOT_EQUAL:
        return bool_value(are_equal(py, left, right) == (operation == OPERATOR_EQUAL));
    default:
        return NO_VALUE;
    }
}

static Value complex_unary(Python *py, Operator operation, Value self) {
    if (operation != OPERATOR_ABS)
        return operation == OPERATOR_NEGATIVE   ? complex_value(-self.real, -self.imag)
               : operation == OPERATOR_POSITIVE ? self
                                                : NO_VALUE;
    double length = hypot(self.real, self.imag);
    return isinf(length) && isfinite(self.real) && isfinite(self.imag)
               ? refuse(py, "OverflowError: the absolute value is too large for a float")
               : float_value(length);
}

static Value conjugate(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function;
    return complex_value(arguments[0].real, -arguments[0].imag);
}

static Value complex_attribute(Python *py, Value self, const char *name) {
    static const Function method = {"conjugate", "self, /", conjugate};
    return strcmp(name, "real") == 0        ? float_value(self.real)
           : strcmp(name, "imag") == 0      ? float_value(self.imag)
           : strcmp(name, method.name) == 0 ? method_new(py, &method, self)
                                            : NO_VALUE;
}

const Type complex_type = {"complex", .attribute = complex_attribute, .unary = complex_unary,
                           .binary = complex_binary, .is_builtin = true};
