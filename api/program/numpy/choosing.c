/* The elementwise functions that choose among their operands. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/ufunc.h"
#include "core/tensor/broadcast.h"

static Value choice_beside(Python *py, Value choice, Value other) {
    return choice.type == &nat_type && is_array(other) ? as_array(py, choice, array_dtype(other))
                                                       : as_operand(py, choice);
}

static Value np_where(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!is_given(arguments[1]) && !is_given(arguments[2]))
        return NP(py, "nonzero", arguments[0]);
    if (!is_given(arguments[1]) || !is_given(arguments[2]))
        return refuse(py, "where takes both x and y, or neither");
    Value operands[] = {as_array(py, arguments[0], DTYPE_BOOL),
                        choice_beside(py, arguments[1], arguments[2]),
                        choice_beside(py, arguments[2], arguments[1])};
    DType dtype;
    if (!check_broadcast(py, operands, 3) || !result_dtype(py, operands + 1, 2, &dtype))
        return NO_VALUE;
    Value x = as_array(py, operands[1], dtype), y = as_array(py, operands[2], dtype);
    return array_not_scalar(OP(py, "where", operands[0], x, y));
}

/* Here NumPy wraps an int that does not fit. */
static Value as_choice(Python *py, Value choice, DType dtype) {
    bool wraps = choice.type == &int_type && dtype_in(dtype, DTYPES_INTEGER);
    return array_cast(py, wraps ? as_array(py, choice, DTYPE_UNKNOWN) : choice, dtype);
}

static Value np_select(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *conditions = python_items(py, arguments[0]);
    const Sequence *given = conditions ? python_items(py, arguments[1]) : NULL;
    if (!given)
        return NO_VALUE;
    size_t count = given->count;
    if (count != conditions->count || count == 0)
        return refuse(py,
                      "select has %zu conditions and %zu choices: expected one or more of "
                      "each, in pairs",
                      conditions->count, count);
    Value choices = list_new(py, given->items, count);
    DType dtype;
    if (!list_append(py, choices, is_given(arguments[2]) ? arguments[2] : int_value(0)) ||
        !result_dtype(py, sequence_of(choices)->items, count + 1, &dtype))
        return NO_VALUE;
    Value result = as_choice(py, sequence_of(choices)->items[count], dtype);
    for (size_t i = count; i-- > 0 && is_given(result);) {
        Value condition = as_array(py, conditions->items[i], DTYPE_UNKNOWN);
        if (is_given(condition) && array_dtype(condition) != DTYPE_BOOL)
            return refuse(py, "condition %zu of select is %s: expected bool", i,
                          dtype_name(array_dtype(condition)));
        result = NP(py, "where", condition, as_choice(py, given->items[i], dtype), result);
    }
    return result;
}

/* An int that is as far out as the dtype goes is no bound. */
static Value bound_for(Python *py, Value array, Value bound, bool is_upper) {
    const DTypeTraits *traits = &dtype_traits[array_dtype(array)];
    bool is_idle = bound.type == &int_type && dtype_in(array_dtype(array), DTYPES_INTEGER) &&
                   (is_upper ? bound.integer >= traits->highest : bound.integer <= traits->lowest);
    return is_some(bound) && !is_idle ? as_operand(py, bound) : NONE;
}

static Value clip(Python *py, Value a, Value low, Value high, Value out) {
    a = as_array(py, a, DTYPE_UNKNOWN);
    if (!is_given(a))
        return NO_VALUE;
    low = bound_for(py, a, low, false);
    high = bound_for(py, a, high, true);
    if (!is_some(low))
        return is_some(high) ? NP(py, "minimum", a, high, out) : NP(py, "positive", a, out);
    if (!is_some(high))
        return NP(py, "maximum", a, low, out);
    DType dtype;
    if (!result_dtype(py, VALUES(a, low, high), &dtype))
        return NO_VALUE;
    /* Between two zeros these give the second, and NumPy gives the element. */
    Value raised = NP(py, "maximum", low, as_array(py, a, dtype));
    return NP(py, "minimum", high, raised, out);
}

static Value np_clip(Python *py, const Function *function, const Value *arguments) {
    enum { A, A_MIN, A_MAX, OUT, MIN, MAX };
    (void)function;
    bool is_positional = is_given(arguments[A_MIN]);
    if (is_positional != is_given(arguments[A_MAX]) ||
        (is_positional && (is_given(arguments[MIN]) || is_given(arguments[MAX]))))
        return refuse(py, "clip takes both a_min and a_max, of which one may be None, or else min= "
                          "and max=");
    const Value *bounds = arguments + (is_positional ? A_MIN : MIN);
    return clip(py, arguments[A], bounds[0], bounds[1], arguments[OUT]);
}

static Value np_clip_method(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return clip(py, arguments[0], arguments[1], arguments[2], arguments[3]);
}

static Value replace(Python *py, Value array, Value mask, Value by) {
    by = is_given(array) ? as_array(py, by, array_dtype(array)) : NO_VALUE;
    if (is_given(by) && !shape_broadcasts_to(array_traced_shape(by), array_traced_shape(array)))
        return refuse(py, "the replacements of nan_to_num must broadcast to the shape of x");
    return NP(py, "where", mask, by, array);
}

static Value np_nan_to_num(Python *py, const Function *function, const Value *arguments) {
    enum { X, COPY, FOR_NAN, POSINF, NEGINF };
    Value x = as_array(py, arguments[X], DTYPE_UNKNOWN);
    bool copies;
    if (!is_given(x) || !flag_argument(py, arguments[COPY], true, &copies))
        return NO_VALUE;
    DType dtype = array_dtype(x);
    if (!dtype_in(dtype, DTYPES_FLOAT))
        return copies ? array_cast(py, x, dtype) : x;
    Value largest = float_value(largest_float(dtype)), lowest = float_value(-largest.real);
    Value result = replace(py, x, NP(py, "isnan", x),
                           is_given(arguments[FOR_NAN]) ? arguments[FOR_NAN] : float_value(0));
    result = replace(py, result, NP(py, "isposinf", x),
                     is_some(arguments[POSINF]) ? arguments[POSINF] : largest);
    result = replace(py, result, NP(py, "isneginf", x),
                     is_some(arguments[NEGINF]) ? arguments[NEGINF] : lowest);
    return copies || array_is_scalar(x) ? array_cast(py, result, dtype)
                                        : write_out(py, function->name, x, result);
}

static Value np_heaviside(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    Value step = OP(py, "relu", OP(py, "sign", loop.x));
    return loop_close(py, &loop,
                      OP(py, "where", OP(py, "equal", loop.x, float_value(0)), loop.y, step));
}

const Function choosing_functions[] = {
    {"where", "condition, x=None, y=None, /", np_where},
    {"select", "condlist, choicelist, default=0", np_select},
    {"clip", "a, a_min=None, a_max=None, out=None, *, min=None, max=None", np_clip},
    {"ndarray.clip", "a, min=None, max=None, out=None", np_clip_method},
    {"nan_to_num", "x, copy=True, nan=0.0, posinf=None, neginf=None", np_nan_to_num},
    BINARY("heaviside", np_heaviside, NULL, DTYPES_FLOAT),
    {0},
};
