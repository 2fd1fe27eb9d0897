/* The functions that take complex numbers apart, and those that follow from the parts. */
#include "api/program/numpy/complexes.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/ufunc.h"
#include "api/program/numpy/views.h"

#include <math.h>

static bool is_complex_array(Value value) {
    return is_array(value) && dtype_in(array_dtype(value), DTYPES_COMPLEX);
}

static bool holds_complex(Python *py, Value value, int depth) {
    const Sequence *list = sequence_of(value);
    if (!list)
        return value.type == &complex_type || is_complex_array(value);
    if (depth > MAX_RANK || !python_spend(py, list->count / 8 + (depth > 1)))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (holds_complex(py, list->items[i], depth + 1))
            return true;
    return false;
}

bool has_complex(Python *py, const Value *arguments) {
    for (const Value *at = arguments; at < arguments + MAX_PARAMETERS_OF_FUNCTION; at++)
        if (is_given(*at) &&
            (holds_complex(py, *at, 0) || dtype_in(dtype_of_value(*at), DTYPES_COMPLEX)))
            return true;
    return false;
}

static Value refuse_complex(Python *py, const Function *function) {
    return refuse(py, "np.%s does not take complex numbers here: use .real, .imag or abs()",
                  function->name);
}

/* The function, with one or two other arrays for its first arguments. */
static Value call_with(Python *py, const Function *function, const Value *arguments, Value first,
                       Value second) {
    Value given[MAX_PARAMETERS_OF_FUNCTION];
    memcpy(given, arguments, sizeof given);
    given[0] = first;
    given[1] = is_given(second) ? second : given[1];
    if (python_failed(py))
        return NO_VALUE;
    return has_complex(py, given) ? refuse_complex(py, function)
                                  : function->body(py, function, given);
}

/* The function of each part of its first argument. */
static bool call_on_each(Python *py, const Function *function, const Value *arguments,
                         Value results[2]) {
    Value z = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (!is_complex_array(z))
        return is_given(refuse_complex(py, function));
    results[0] = call_with(py, function, arguments, OP(py, "real", z), NO_VALUE);
    results[1] = call_with(py, function, arguments, OP(py, "imag", z), NO_VALUE);
    return !python_failed(py) && (array_dtype(results[0]) == dtype_real(array_dtype(z)) ||
                                  is_given(refuse_complex(py, function)));
}

static Value by_parts(Python *py, const Function *function, const Value *arguments) {
    Value parts[2] = {0};
    return call_on_each(py, function, arguments, parts) ? OP(py, "complex", parts[0], parts[1])
                                                        : NO_VALUE;
}

/* The variances of the parts add up, and so their deviations do as the sides of a right angle. */
static Value spread(Python *py, const Function *function, const Value *arguments) {
    enum { DTYPE = 2 };
    Value parts[2] = {0};
    if (is_some(arguments[DTYPE]))
        return refuse(py, "np.%s takes no dtype for complex numbers", function->name);
    return call_on_each(py, function, arguments, parts)
               ? OP(py, strcmp(function->name, "var") == 0 ? "add" : "hypot", parts[0], parts[1])
               : NO_VALUE;
}

/* A sum of products is four real ones. Some conjugate one of their operands. */
static Value bilinear(Python *py, const Function *function, const Value *arguments,
                      int conjugated) {
    Value operands[] = {as_array(py, arguments[0], DTYPE_UNKNOWN),
                        as_array(py, arguments[1], DTYPE_UNKNOWN)};
    Value real[2], imag[2];
    DType dtype;
    if (!result_dtype(py, operands, 2, &dtype))
        return NO_VALUE;
    if (!dtype_in(dtype, DTYPES_COMPLEX))
        return refuse_complex(py, function);
    for (int i = 0; i < 2; i++) {
        Value z = as_array(py, operands[i], dtype);
        z = i == conjugated ? OP(py, "conj", z) : z;
        real[i] = OP(py, "real", z);
        imag[i] = OP(py, "imag", z);
    }
    Value products[] = {call_with(py, function, arguments, real[0], real[1]),
                        call_with(py, function, arguments, imag[0], imag[1]),
                        call_with(py, function, arguments, real[0], imag[1]),
                        call_with(py, function, arguments, imag[0], real[1])};
    return OP(py, "complex", OP(py, "subtract", products[0], products[1]),
              OP(py, "add", products[2], products[3]));
}

/* Only the norms that come from singular values need more than the elements' magnitudes. */
static Value norm(Python *py, const Function *function, const Value *arguments) {
    enum { X, ORD, AXIS };
    Value sizes = NP(py, "absolute", arguments[X]), ord = arguments[ORD];
    bool is_of_vectors =
        arguments[AXIS].type == &int_type || (is_given(sizes) && array_rank(sizes) == 1);
    if (!is_of_vectors && is_some(ord) && !(ord.type == &str_type && text_is(ord.text, "fro")))
        return refuse_complex(py, function);
    return call_with(py, function, arguments, sizes, NO_VALUE);
}

Value call_on_parts(Python *py, const Function *function, const Value *arguments) {
    enum { FIRST, SECOND, NEITHER };
    if (is_listed(function, " round around trace "))
        return by_parts(py, function, arguments);
    if (is_listed(function, " var std "))
        return spread(py, function, arguments);
    if (is_listed(function, " matmul dot inner outer tensordot convolve "))
        return bilinear(py, function, arguments, NEITHER);
    if (is_listed(function, " vdot vecdot "))
        return bilinear(py, function, arguments, FIRST);
    if (is_listed(function, " correlate "))
        return bilinear(py, function, arguments, SECOND);
    if (is_listed(function, " linalg.norm "))
        return norm(py, function, arguments);
    if (strncmp(function->name, "linalg.", strlen("linalg.")) == 0 ||
        is_listed(function, " polyval trapezoid "))
        return function->body(py, function, arguments);
    return refuse_complex(py, function);
}

/* Of one of Python's numbers, a part is one of Python's too. */
static Value np_part(Python *py, const Function *function, const Value *arguments) {
    Value given = arguments[0];
    bool is_real_part = strcmp(function->name, "real") == 0;
    if (given.type == &complex_type)
        return float_value(is_real_part ? given.real : given.imag);
    if (given.type == &float_type)
        return is_real_part ? given : float_value(0);
    if (given.type == &int_type || given.type == &bool_type)
        return int_value(is_real_part ? given.integer : 0);
    Value array = as_array(py, given, DTYPE_UNKNOWN);
    if (!is_given(array) || (is_real_part && !is_complex_array(array)))
        return array;
    return view_of_part(py, array,
                        OP(py, is_complex_array(array) ? function->name : "zeros_like", array));
}

static Value np_conjugate(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop,
                      is_complex_array(loop.x) ? OP(py, "conj", loop.x)
                                               : array_cast(py, loop.x, loop.dtype));
}

/* Unlike the ufunc, it gives a real array itself. */
static Value conjugate_method(Python *py, const Function *function, const Value *arguments) {
    if (!is_array(arguments[0]) || array_dtype(arguments[0]) == DTYPE_STRING)
        return refuse(py, "%s takes an array of numbers", function->name);
    return is_complex_array(arguments[0]) ? OP(py, "conj", arguments[0]) : arguments[0];
}

static Value np_angle(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value z = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Value angle = is_complex_array(z) ? OP(py, "angle", z) : NP(py, "arctan2", int_value(0), z);
    bool in_degrees;
    if (!flag_argument(py, arguments[1], false, &in_degrees))
        return NO_VALUE;
    return in_degrees ? NP(py, "multiply", angle, float_value(180 / M_PI)) : angle;
}

static Value np_is_complex_object(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    return is_given(array) ? bool_value(is_complex_array(array) == function->variant) : NO_VALUE;
}

/* What must be added to each step to bring it within half a period of 0. */
static Value corrections(Python *py, Value steps, double period, double least_jump) {
    Value half = float_value(period / 2);
    Value near =
        NP(py, "subtract", NP(py, "mod", NP(py, "add", steps, half), float_value(period)), half);
    Value is_rising_tie = NP(py, "logical_and", NP(py, "equal", near, float_value(-period / 2)),
                             NP(py, "greater", steps, int_value(0)));
    Value change = NP(py, "subtract", NP(py, "where", is_rising_tie, half, near), steps);
    Value is_small = NP(py, "less", NP(py, "absolute", steps), float_value(least_jump));
    return NP(py, "where", is_small, int_value(0), change);
}

static Value slice_along(Python *py, Value array, int axis, Value start, Value stop) {
    Value index[MAX_RANK];
    for (int i = 0; i <= axis; i++)
        index[i] = i == axis ? slice_new(py, start, stop, NONE) : slice_new(py, NONE, NONE, NONE);
    return python_item(py, array, tuple_new(py, index, (size_t)axis + 1));
}

static Value np_unwrap(Python *py, const Function *function, const Value *arguments) {
    enum { P, DISCONT, AXIS, PERIOD };
    (void)function;
    Value p = as_array(py, arguments[P], DTYPE_UNKNOWN), period = arguments[PERIOD];
    Value given_axis = is_given(arguments[AXIS]) ? arguments[AXIS] : int_value(-1);
    double length = 2 * M_PI;
    int axis;
    if (!is_given(p) || !axis_argument(py, given_axis, array_rank(p), &axis) ||
        (is_given(period) && !python_real(py, period, "period", &length)))
        return NO_VALUE;
    if (is_given(period) && period.type != &float_type &&
        !(period.type == &int_type && dtype_in(array_dtype(p), DTYPES_FLOAT)))
        return refuse(py, "unwrap takes a period that is one of Python's floats: use float()");
    double least_jump = length / 2;
    if (is_some(arguments[DISCONT]) && !python_real(py, arguments[DISCONT], "discont", &least_jump))
        return NO_VALUE;
    Value along = int_value(axis), one = int_value(1);
    Value shifts =
        NP(py, "cumsum", corrections(py, NP(py, "diff", p, one, along), length, least_jump), along);
    Value rest = NP(py, "add", slice_along(py, p, axis, one, NONE), shifts);
    return NP(py, "concatenate", TUPLE(py, slice_along(py, p, axis, NONE, one), rest), along);
}

const Function complexes_functions[] = {
    {"real", "val", np_part},
    {"imag", "val", np_part},
    UNARY("conj", np_conjugate, NULL, DTYPES_NUMBER | DTYPES_COMPLEX),
    UNARY("conjugate", np_conjugate, NULL, DTYPES_NUMBER | DTYPES_COMPLEX),
    {"ndarray.conj", "a", conjugate_method},
    {"ndarray.conjugate", "a", conjugate_method},
    {"angle", "z, deg=False", np_angle},
    {"unwrap", "p, discont=None, axis=-1, *, period=6.283185307179586", np_unwrap},
    {"iscomplexobj", "x", np_is_complex_object, .variant = true},
    {"isrealobj", "x", np_is_complex_object, .variant = false},
    {0},
};
