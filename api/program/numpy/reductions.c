/* Sums, products, extremes and their positions, and truth, over any axes. */
#include "api/program/numpy/reducing.h"

#include <math.h>

enum { ARRAY, AXIS };

/* The arguments of ufunc.reduce. */
typedef struct Keywords {
    Value array, axis, dtype, keepdims, initial, where;
} Keywords;

/* A ufunc lets a scalar be reduced along its first or last axis. */
static Value axis_for(Value array, Value axis) {
    bool names_an_end = axis.type == &int_type && (axis.integer == 0 || axis.integer == -1);
    return is_array(array) && array_rank(array) == 0 && names_an_end ? NONE : axis;
}

static bool start(Python *py, ReduceCall *reducing, const Function *function, Keywords given) {
    Value array = as_array(py, given.array, DTYPE_UNKNOWN);
    return check_axes_are_tuple(py, given.axis) &&
           reducing_start(py, reducing, function, array, axis_for(array, given.axis),
                          given.keepdims) &&
           reducing_where(py, reducing, given.where);
}

static Value reduce(Python *py, const Function *function, Keywords given) {
    const Ufunc *ufunc = &ufuncs[variant_of(function)];
    ReduceCall reducing;
    DType dtype;
    if (!start(py, &reducing, function, given) ||
        !repeating_dtype(py, ufunc, reducing.array, given.dtype, &dtype))
        return NO_VALUE;
    return reducing_repeat(py, &reducing, ufunc, dtype, given.initial);
}

#define SUM_PARAMETERS "dtype=None, out!, keepdims=False, initial=..., where=True"

static Keywords keywords_of_sum(const Value *arguments) {
    enum { DTYPE = AXIS + 1, OUT, KEEPDIMS, INITIAL, WHERE };
    return (Keywords){arguments[ARRAY],    arguments[AXIS],    arguments[DTYPE],
                      arguments[KEEPDIMS], arguments[INITIAL], arguments[WHERE]};
}

static Value sum_or_prod(Python *py, const Function *function, const Value *arguments) {
    return reduce(py, function, keywords_of_sum(arguments));
}

static Value ufunc_reduce(Python *py, const Function *function, const Value *arguments) {
    Keywords given = keywords_of_sum(arguments);
    if (!is_given(given.axis))
        given.axis = int_value(0);
    return reduce(py, function, given);
}

static Value extreme(Python *py, const Function *function, const Value *arguments) {
    enum { OUT = AXIS + 1, KEEPDIMS, INITIAL, WHERE };
    Value array = arguments[ARRAY];
    bool is_ndarray = is_array(array) && !array_is_scalar(array);
    if ((function->variant & SKIPS_NAN) && is_some(arguments[INITIAL]) && !is_ndarray)
        return refuse(py, "%s with initial= takes only an array: use np.array(...)",
                      function->name);
    return reduce(py, function,
                  (Keywords){array, arguments[AXIS], NO_VALUE, arguments[KEEPDIMS],
                             arguments[INITIAL], arguments[WHERE]});
}

/* A string is true unless it is empty. */
static Value truths_of_strings(Python *py, Value value) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    bool has_strings = is_array(array) && array_dtype(array) == DTYPE_STRING;
    return has_strings ? OP(py, "not_equal", array, str_value("")) : array;
}

static Value all_or_any(Python *py, const Function *function, const Value *arguments) {
    enum { OUT = AXIS + 1, KEEPDIMS, WHERE };
    return reduce(py, function,
                  (Keywords){truths_of_strings(py, arguments[ARRAY]), arguments[AXIS],
                             .keepdims = arguments[KEEPDIMS], .where = arguments[WHERE]});
}

static Value count_nonzero(Python *py, const Function *function, const Value *arguments) {
    enum { KEEPDIMS = AXIS + 1 };
    Keywords given = {truths_of_strings(py, arguments[ARRAY]), arguments[AXIS],
                      .keepdims = arguments[KEEPDIMS]};
    ReduceCall reducing;
    if (!start(py, &reducing, function, given))
        return NO_VALUE;
    return reducing_apply(py, &reducing, "count_nonzero", reducing.array);
}

static Value ptp(Python *py, const Function *function, const Value *arguments) {
    enum { OUT = AXIS + 1, KEEPDIMS };
    ReduceCall reducing;
    if (!start(py, &reducing, function,
               (Keywords){arguments[ARRAY], arguments[AXIS], .keepdims = arguments[KEEPDIMS]}))
        return NO_VALUE;
    DType dtype = array_dtype(reducing.array);
    return NP(py, "subtract",
              reducing_repeat(py, &reducing, &ufuncs[UFUNC_MAXIMUM], dtype, NO_VALUE),
              reducing_repeat(py, &reducing, &ufuncs[UFUNC_MINIMUM], dtype, NO_VALUE));
}

/* NumPy takes a NaN for the worst infinity, so it can win a tie with a real one. */
static Value position_among_numbers(Python *py, const Function *function, Value array, Value axis) {
    Value worst = float_value(variant_of(function) == UFUNC_MINIMUM ? INFINITY : -INFINITY);
    Value position = OP(py, function->op, array_without_nans(py, array, worst), axis);
    Value has_number = OP(py, "logical_not", OP(py, "all", OP(py, "is_nan", array), axis));
    return provided(py, position, has_number,
                    "All-NaN slice encountered: it has no minimum or maximum");
}

static Value position(Python *py, const Function *function, const Value *arguments) {
    enum { OUT = AXIS + 1, KEEPDIMS };
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    bool is_along_axis = is_some(axis_for(array, arguments[AXIS])), keeps_dims;
    int axis = 0;
    if (!is_given(array) || !flag_argument(py, arguments[KEEPDIMS], false, &keeps_dims) ||
        (is_along_axis && !axis_argument(py, arguments[AXIS], array_rank(array), &axis)))
        return NO_VALUE;
    Value lines = is_along_axis ? array : array_flattened(py, array);
    Value result = (function->variant & SKIPS_NAN) && dtype_in(array_dtype(array), DTYPES_FLOAT)
                       ? position_among_numbers(py, function, lines, int_value(axis))
                       : OP(py, function->op, lines, int_value(axis));
    for (int lost = is_along_axis ? 1 : array_rank(array); keeps_dims && lost > 0; lost--)
        result = OP(py, "expand_dims", result, int_value(axis));
    return result;
}

#define SUM_OR_PROD "a, axis=None, " SUM_PARAMETERS, sum_or_prod
#define UFUNC_REDUCE "array, axis=0, " SUM_PARAMETERS, ufunc_reduce
#define EXTREME "a, axis=None, out!, keepdims=False, initial=..., where=True", extreme
#define ALL_OR_ANY "a, axis=None, out!, keepdims=False, *, where=True", all_or_any
#define POSITION "a, axis=None, out!, *, keepdims=False", position

const Function reductions_functions[] = {
    {"sum", SUM_OR_PROD, .variant = UFUNC_ADD, .is_method = true},
    {"prod", SUM_OR_PROD, .variant = UFUNC_MULTIPLY, .is_method = true},
    {"min", EXTREME, .variant = UFUNC_MINIMUM, .is_method = true},
    {"max", EXTREME, .variant = UFUNC_MAXIMUM, .is_method = true},
    {"amin", EXTREME, .variant = UFUNC_MINIMUM},
    {"amax", EXTREME, .variant = UFUNC_MAXIMUM},
    {"ptp", "a, axis=None, out!, keepdims=False", ptp},
    {"argmin", POSITION, "argmin", UFUNC_MINIMUM, .is_method = true},
    {"argmax", POSITION, "argmax", UFUNC_MAXIMUM, .is_method = true},
    {"all", ALL_OR_ANY, .variant = UFUNC_LOGICAL_AND, .is_method = true},
    {"any", ALL_OR_ANY, .variant = UFUNC_LOGICAL_OR, .is_method = true},
    {"count_nonzero", "a, axis=None, *, keepdims=False", count_nonzero},
    {"nansum", SUM_OR_PROD, .variant = UFUNC_ADD | SKIPS_NAN},
    {"nanprod", SUM_OR_PROD, .variant = UFUNC_MULTIPLY | SKIPS_NAN},
    {"nanmin", EXTREME, .variant = UFUNC_MINIMUM | SKIPS_NAN},
    {"nanmax", EXTREME, .variant = UFUNC_MAXIMUM | SKIPS_NAN},
    {"nanargmin", POSITION, "argmin", UFUNC_MINIMUM | SKIPS_NAN},
    {"nanargmax", POSITION, "argmax", UFUNC_MAXIMUM | SKIPS_NAN},
    {"add.reduce", UFUNC_REDUCE, .variant = UFUNC_ADD},
    {"multiply.reduce", UFUNC_REDUCE, .variant = UFUNC_MULTIPLY},
    {"minimum.reduce", UFUNC_REDUCE, .variant = UFUNC_MINIMUM},
    {"maximum.reduce", UFUNC_REDUCE, .variant = UFUNC_MAXIMUM},
    {"logical_and.reduce", UFUNC_REDUCE, .variant = UFUNC_LOGICAL_AND},
    {"logical_or.reduce", UFUNC_REDUCE, .variant = UFUNC_LOGICAL_OR},
    {0},
};
