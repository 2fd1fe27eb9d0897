/* The ufuncs that take times. Units meet in the finer, an integer counts the other operand's unit,
 * and NaT spreads as NaN does. A result that is out of range is an error. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/reducing.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/ufunc.h"

#include <math.h>

#define DTYPES_WHOLE ((DTYPES_BOOL | DTYPES_INTEGER) & ~DTYPE_BIT(DTYPE_UINT64))

/* What a binary ufunc does with two arrays. NO_VALUE without a failure: it does not take them. */
typedef Value Rule(Python *py, const char *op, Value x, Value y);

static bool holds(Value array, DTypeSet dtypes) {
    return dtype_in(array_dtype(array), dtypes);
}

static Value as_duration_beside(Python *py, Value operand, Value other) {
    return holds(operand, DTYPES_WHOLE)
               ? cast_times(py, operand, timedelta_dtype(time_unit(array_dtype(other))))
               : operand;
}

static bool promote(Python *py, Value *x, Value *y) {
    DType dtype = promote_dtypes(array_dtype(*x), array_dtype(*y));
    *x = dtype ? as_array(py, *x, dtype) : NO_VALUE;
    *y = dtype ? as_array(py, *y, dtype) : NO_VALUE;
    return is_given(*x) && is_given(*y);
}

static bool count_integers(Python *py, Value *x, Value *y) {
    Value first = as_duration_beside(py, *x, *y);
    *y = as_duration_beside(py, *y, *x);
    *x = first;
    return is_time_array(*x) && is_time_array(*y);
}

static Value summed(Python *py, const char *op, Value x, Value y) {
    return count_integers(py, &x, &y) ? OP(py, op, x, y) : NO_VALUE;
}

static Value compared(Python *py, const char *op, Value x, Value y) {
    return count_integers(py, &x, &y) && promote(py, &x, &y) ? OP(py, op, x, y) : NO_VALUE;
}

static Value compared_but_nat(Python *py, const char *op, Value x, Value y) {
    if (!count_integers(py, &x, &y) || !promote(py, &x, &y))
        return NO_VALUE;
    return OP(py, op, OP(py, "where", OP(py, "is_nan", x), y, x),
              OP(py, "where", OP(py, "is_nan", y), x, y));
}

static Value reals_of(Python *py, Value array) {
    return OP_AS(py, DTYPE_FLOAT64, "cast", array);
}

/* A float's infinities become NaT, as its NaN does. */
static Value truncated(Python *py, Value reals, DType dtype) {
    return times_of(py, OP(py, "where", OP(py, "is_finite", reals), reals, float_value(NAN)),
                    dtype);
}

static Value or_nat(Python *py, Value is_nat, Value ticks, DType dtype) {
    return times_of(py, OP(py, "where", is_nat, int_value(NAT), ticks), dtype);
}

static Value multiplied(Python *py, const char *op, Value x, Value y) {
    Value duration = holds(x, DTYPES_TIMEDELTA) ? x : y,
          factor = holds(x, DTYPES_TIMEDELTA) ? y : x;
    if (!holds(duration, DTYPES_TIMEDELTA) || !holds(factor, DTYPES_WHOLE | DTYPES_FLOAT))
        return NO_VALUE;
    Value estimate = OP(py, op, reals_of(py, duration), reals_of(py, factor));
    if (holds(factor, DTYPES_FLOAT))
        return truncated(py, estimate, array_dtype(duration));
    Value is_beyond = OP(py, "greater", OP(py, "abs", estimate), float_value(0x1p63 - 0x1p12));
    Value product = provided(py, OP(py, op, ticks_of(py, duration), ticks_of(py, factor)),
                             OP(py, "logical_not", is_beyond),
                             "a duration times an integer overflows: give it a coarser unit");
    return or_nat(py, OP(py, "is_nan", duration), product, array_dtype(duration));
}

/* The int64 of a division, with 1 for a divisor where there is no quotient. */
typedef struct Division {
    Value dividend, divisor, is_undefined;
} Division;

static Division division_of(Python *py, Value x, Value y) {
    Value divisor = ticks_of(py, y),
          is_nat = OP(py, "logical_or", OP(py, "is_nan", x), OP(py, "is_nan", y));
    Value is_undefined = OP(py, "logical_or", is_nat, OP(py, "equal", divisor, int_value(0)));
    return (Division){ticks_of(py, x), OP(py, "where", is_undefined, int_value(1), divisor),
                      is_undefined};
}

/* Both / and // round a duration toward zero. */
static Value shared_out(Python *py, Value duration, Value number) {
    DType dtype = array_dtype(duration);
    if (holds(number, DTYPES_FLOAT))
        return truncated(py, OP(py, "divide", reals_of(py, duration), reals_of(py, number)), dtype);
    if (!holds(number, DTYPES_WHOLE & ~DTYPES_BOOL))
        return NO_VALUE;
    Division parts = division_of(py, duration, number);
    Value excess = OP(py, "truncatemod", parts.dividend, parts.divisor);
    return or_nat(py, parts.is_undefined,
                  OP(py, "floordiv", OP(py, "subtract", parts.dividend, excess), parts.divisor),
                  dtype);
}

static Value divided(Python *py, const char *op, Value x, Value y) {
    bool is_remainder = strcmp(op, "floormod") == 0;
    if (!holds(x, DTYPES_TIMEDELTA))
        return NO_VALUE;
    if (!holds(y, DTYPES_TIMEDELTA))
        return is_remainder ? NO_VALUE : shared_out(py, x, y);
    if (!promote(py, &x, &y))
        return NO_VALUE;
    if (strcmp(op, "divide") == 0)
        return OP(py, op, reals_of(py, x), reals_of(py, y));
    Division parts = division_of(py, x, y);
    Value result = OP(py, op, parts.dividend, parts.divisor);
    return is_remainder ? or_nat(py, parts.is_undefined, result, array_dtype(x))
                        : OP(py, "where", parts.is_undefined, int_value(0), result);
}

static Value read_operand(Python *py, Value operand, Value other) {
    if (operand.type != &nat_type)
        return as_array(py, operand, DTYPE_UNKNOWN);
    other = as_array(py, other, DTYPE_UNKNOWN);
    DType first = dtype_set_first((DTypeSet)operand.integer);
    return as_array(py, operand,
                    is_time_array(other) ? (DType)(first + (int)time_unit(array_dtype(other)))
                                         : DTYPE_UNKNOWN);
}

/* `options` are out, where and dtype. */
static Value finish(Python *py, const Function *function, const Value *options, Value result) {
    return is_some(options[2]) ? refuse(py, "%s takes no dtype with times", function->name)
                               : write_where(py, function->name, options[0], options[1], result);
}

typedef enum RuleName { SUMS, COMPARES, SKIPS_NAT, MULTIPLIES, DIVIDES } RuleName;

static Value binary(Python *py, const Function *function, const Value *arguments) {
    static Rule *const rules[] = {summed, compared, compared_but_nat, multiplied, divided};
    Value x = read_operand(py, arguments[0], arguments[1]);
    Value y = read_operand(py, arguments[1], arguments[0]);
    if (!check_broadcast(py, VALUES(x, y)))
        return NO_VALUE;
    Value result = is_time_array(x) || is_time_array(y)
                       ? rules[function->variant](py, function->op, x, y)
                       : NO_VALUE;
    if (is_given(result) || python_failed(py))
        return finish(py, function, arguments + 2, result);
    return refuse(py, "%s does not take %s with %s%s", function->name, dtype_name(array_dtype(x)),
                  dtype_name(array_dtype(y)),
                  holds(x, DTYPES_STRING) || holds(y, DTYPES_STRING)
                      ? ": make the text a time with np.datetime64"
                      : "");
}

/* The lowest int64 is its own negative, so NaT needs no care. */
static Value with_sign(Python *py, const Function *function, const Value *arguments) {
    Value x = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (is_given(x) && !holds(x, DTYPES_TIMEDELTA))
        return refuse(py, "%s does not take %s", function->name, dtype_name(array_dtype(x)));
    if (!is_given(x))
        return NO_VALUE;
    return finish(py, function, arguments + 1,
                  times_of(py, OP(py, function->op, ticks_of(py, x)), array_dtype(x)));
}

/* Only NaT differs from itself. */
static Value against_itself(Python *py, const Function *function, const Value *arguments) {
    Value x = as_array(py, arguments[0], DTYPE_UNKNOWN);
    return finish(py, function, arguments + 1, OP(py, function->op, x, x));
}

const Function time_ufuncs[] = {
    {"add", NULL, binary, "time_add", SUMS},
    {"subtract", NULL, binary, "time_subtract", SUMS},
    {"equal", NULL, binary, "equal", COMPARES},
    {"not_equal", NULL, binary, "not_equal", COMPARES},
    {"less", NULL, binary, "less", COMPARES},
    {"less_equal", NULL, binary, "less_equal", COMPARES},
    {"greater", NULL, binary, "greater", COMPARES},
    {"greater_equal", NULL, binary, "greater_equal", COMPARES},
    {"minimum", NULL, binary, "minimum", COMPARES},
    {"maximum", NULL, binary, "maximum", COMPARES},
    {"fmin", NULL, binary, "minimum", SKIPS_NAT},
    {"fmax", NULL, binary, "maximum", SKIPS_NAT},
    {"multiply", NULL, binary, "multiply", MULTIPLIES},
    {"divide", NULL, binary, "divide", DIVIDES},
    {"true_divide", NULL, binary, "divide", DIVIDES},
    {"floor_divide", NULL, binary, "floordiv", DIVIDES},
    {"remainder", NULL, binary, "floormod", DIVIDES},
    {"mod", NULL, binary, "floormod", DIVIDES},
    {"negative", NULL, with_sign, "negative"},
    {"positive", NULL, with_sign, "identity"},
    {"absolute", NULL, with_sign, "abs"},
    {"abs", NULL, with_sign, "abs"},
    {"isnan", NULL, against_itself, "not_equal"},
    {"isfinite", NULL, against_itself, "equal"},
    {0},
};
