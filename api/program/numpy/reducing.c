/* ufunc.reduce, from the catalogue's reductions. Those differ from NumPy's in that they keep a
 * narrow dtype, refuse an integer sum that overflows, and have an extreme of nothing. */
#include "api/program/numpy/reducing.h"

#include "api/program/numpy/sliding.h"

const Ufunc ufuncs[UFUNC_COUNT] = {
    [UFUNC_ADD] = {"add", "sum", "cumsum", "unsorted_segment_sum", .has_identity = true,
                   .identity = 0, .widens = true, .on_bools = UFUNC_LOGICAL_OR},
    [UFUNC_MULTIPLY] = {"multiply", "prod", "cumprod", "unsorted_segment_prod",
                        .has_identity = true, .identity = 1, .widens = true,
                        .on_bools = UFUNC_LOGICAL_AND},
    [UFUNC_MINIMUM] = {"minimum", "min", "cummin", "unsorted_segment_min",
                       .on_bools = UFUNC_MINIMUM},
    [UFUNC_MAXIMUM] = {"maximum", "max", "cummax", "unsorted_segment_max",
                       .on_bools = UFUNC_MAXIMUM},
    [UFUNC_LOGICAL_AND] = {"logical_and", "min", "cummin", "unsorted_segment_min",
                           .has_identity = true, .identity = 1, .is_logical = true,
                           .on_bools = UFUNC_LOGICAL_AND},
    [UFUNC_LOGICAL_OR] = {"logical_or", "max", "cummax", "unsorted_segment_max",
                          .has_identity = true, .identity = 0, .is_logical = true,
                          .on_bools = UFUNC_LOGICAL_OR},
};

Value array_flattened(Python *py, Value array) {
    if (is_array(array) && array_rank(array) == 1)
        return array;
    return OP(py, "reshape", array, TUPLE(py, int_value(-1)));
}

Value array_without_nans(Python *py, Value array, Value replacement) {
    return NP(py, "where", NP(py, "isnan", array), replacement, array);
}

Value provided(Python *py, Value value, Value condition, const char *message) {
    return OP(py, "assert", value, condition, str_value(message));
}

bool repeating_dtype(Python *py, const Ufunc *ufunc, Value array, Value keyword, DType *dtype) {
    if (!is_given(array) || !dtype_argument(py, keyword, dtype))
        return false;
    DType own = array_dtype(array);
    if (own == DTYPE_STRING || *dtype == DTYPE_STRING)
        return python_fail(py, "%s is not supported over strings", ufunc->name);
    if (*dtype)
        return !ufunc->is_logical || *dtype == DTYPE_BOOL ||
               python_fail(py, "dtype is %s: %s gives bool", dtype_name(*dtype), ufunc->name);
    if (ufunc->is_logical)
        *dtype = DTYPE_BOOL;
    else if (ufunc->widens && dtype_in(own, DTYPES_BOOL | DTYPES_INTEGER))
        *dtype = dtype_in(own, DTYPES_UNSIGNED) ? DTYPE_UINT64 : DTYPE_INT64;
    else
        *dtype = own;
    return true;
}

bool repeating_axis(Python *py, const Function *function, Value array, Value keyword, int *axis) {
    if (keyword.type == &none_type && array_rank(array) > 1)
        return python_fail(py, "%s runs along one axis: give axis=, or ravel the array",
                           function->name);
    return axis_argument(py, is_some(keyword) ? keyword : int_value(0), array_rank(array), axis);
}

bool reducing_start(Python *py, ReduceCall *reducing, const Function *function, Value array,
                    Value axis, Value keepdims) {
    array = as_array(py, array, DTYPE_UNKNOWN);
    if (!is_given(array))
        return false;
    if (array_dtype(array) == DTYPE_STRING)
        return python_fail(py, "%s is not supported over strings", function->name);
    bool skips_nan =
        (function->variant & SKIPS_NAN) && dtype_in(array_dtype(array), DTYPES_FLOAT | DTYPES_TIME);
    *reducing = (ReduceCall){function->name, array, .skips_nan = skips_nan};
    return axes_argument(py, axis, array_rank(array), &reducing->axes) &&
           flag_argument(py, keepdims, false, &reducing->keeps_dims);
}

bool check_axes_are_tuple(Python *py, Value axis) {
    bool is_other_sequence = axis.type == &list_type || axis.type == &range_type ||
                             (is_array(axis) && array_rank(axis) > 0);
    return !is_other_sequence || python_fail(py, "give several axes as a tuple: axis=tuple(...)");
}

bool reducing_where(Python *py, ReduceCall *reducing, Value where) {
    if (!is_given(where) || (where.type == &bool_type && where.integer))
        return true;
    if (!is_some(where) || (is_array(where) && array_dtype(where) != DTYPE_BOOL))
        return python_fail(py, "where must hold bools: give a comparison, such as a != 0");
    const Shape *shape = array_shape(py, reducing->array);
    if (!shape)
        return false;
    reducing->mask =
        NP(py, "broadcast_to", as_array(py, where, DTYPE_BOOL), shape_value(py, shape));
    return is_given(reducing->mask);
}

Value reducing_axes(Python *py, const ReduceCall *reducing) {
    return tuple_of_integers(py, reducing->axes.list, reducing->axes.count);
}

Value reducing_apply(Python *py, const ReduceCall *reducing, const char *op, Value values) {
    Value arguments[] = {values, reducing_axes(py, reducing), bool_value(reducing->keeps_dims),
                         bool_value(true)};
    bool skips_nan = reducing->skips_nan && is_array(values) &&
                     dtype_in(array_dtype(values), DTYPES_FLOAT | DTYPES_TIME);
    Value slid = reduce_sliding(py, reducing, op, values, 0);
    if (is_given(slid))
        return slid;
    return apply_op(py, op, DTYPE_UNKNOWN, arguments, COUNT_OF(arguments) - !skips_nan);
}

Value reducing_count(Python *py, const ReduceCall *reducing) {
    if (is_given(reducing->mask))
        return reducing_apply(py, reducing, "count_nonzero", reducing->mask);
    const Shape *shape = array_traced_shape(reducing->array);
    Shape reduced = {(int)reducing->axes.count};
    for (int i = 0; i < reduced.rank; i++)
        reduced.dims[i] = shape->dims[reducing->axes.list[i]];
    if (shape_is_known(&reduced) || shape_count(&reduced) == 0)
        return int_value(shape_count(&reduced));
    return OP(py, "prod",
              OP(py, "gather", OP(py, "shape", reducing->array), reducing_axes(py, reducing)));
}

/* An integer sum wraps, so it is the same whether the elements or their sum are narrowed. */
static Value repeat_on(Python *py, const ReduceCall *reducing, const Ufunc *ufunc, Value values,
                       DType dtype) {
    if (ufunc != &ufuncs[UFUNC_ADD] || !dtype_in(dtype, DTYPES_INTEGER))
        return reducing_apply(py, reducing, ufunc->reduction, array_cast(py, values, dtype));
    if (is_array(values) && dtype_in(array_dtype(values), DTYPES_FLOAT))
        values = array_cast(py, values, dtype);
    return array_cast(py, reducing_apply(py, reducing, "wrapping_sum", values), dtype);
}

/* The elements, with a value that changes nothing in place of those that do not count. */
static Value counted_values(Python *py, const ReduceCall *reducing, const Ufunc *ufunc, DType dtype,
                            Value initial) {
    Value values = reducing->array;
    if (reducing->skips_nan &&
        !dtype_in(dtype, DTYPES_FLOAT | DTYPES_TIME)) /* the cast would lose them */
        values = array_without_nans(py, values, int_value(ufunc->identity));
    if (!is_given(reducing->mask))
        return values;
    Value neutral = ufunc->has_identity ? bool_value(ufunc->identity) : initial;
    return NP(py, "where", reducing->mask, array_cast(py, values, dtype), neutral);
}

/* NumPy converts a scalar of its own as it does one of Python's, which must fit. */
static Value initial_in(Python *py, Value initial, DType dtype) {
    bool is_checked = is_array(initial) && array_is_scalar(initial) &&
                      dtype_in(dtype, DTYPES_INTEGER) && array_dtype(initial) != dtype;
    return as_array(py, is_checked ? array_type.scalar(py, initial) : initial, dtype);
}

static Value repeat_from(Python *py, const ReduceCall *reducing, const Ufunc *ufunc, DType dtype,
                         Value initial) {
    initial = initial_in(py, initial, dtype);
    if (!is_given(initial))
        return NO_VALUE;
    if (array_rank(initial) > 0)
        return refuse(py, "initial has shape %s: expected one number",
                      numpy_shape_label(array_traced_shape(initial)).text);
    Value values = counted_values(py, reducing, ufunc, dtype, initial);
    Value result = repeat_on(py, reducing, ufunc, values, dtype);
    if (ufunc->has_identity || !(reducing->skips_nan || dtype_in(dtype, DTYPES_TIME)))
        return NP(py, ufunc->name, initial, result);
    const char *skipping = ufunc == &ufuncs[UFUNC_MINIMUM] ? "fmin" : "fmax";
    result = NP(py, reducing->skips_nan ? skipping : ufunc->name, initial, result);
    Value is_empty = NP(py, "equal", reducing_count(py, reducing), int_value(0));
    return OP(py, "where", is_empty, initial, result);
}

#define NO_IDENTITY                                                                                \
    "an empty array has no minimum or maximum, and no identity to start from: give initial="

/* The check is left to the run where it can be: an empty result would pass it. */
static Value require_elements(Python *py, const ReduceCall *reducing, Value result) {
    if (!is_given(result))
        return NO_VALUE;
    Value count = reducing_count(py, reducing);
    const Shape *shape = array_traced_shape(result);
    if (is_array(count) && shape_is_known(shape) && shape_count(shape) > 0)
        return provided(py, result, NP(py, "greater", count, int_value(0)), NO_IDENTITY);
    bool has_elements;
    if (!python_truth(py, count, &has_elements))
        return NO_VALUE;
    return has_elements ? result : refuse(py, NO_IDENTITY);
}

Value reducing_repeat(Python *py, const ReduceCall *reducing, const Ufunc *ufunc, DType dtype,
                      Value initial) {
    ufunc = ufunc_in(ufunc, dtype);
    if (is_some(initial))
        return repeat_from(py, reducing, ufunc, dtype, initial);
    bool has_identity = ufunc->has_identity && !is_given(initial);
    if (!has_identity && is_given(reducing->mask))
        return refuse(py, "%s with where= needs initial=, for when no element counts",
                      reducing->name);
    Value values = counted_values(py, reducing, ufunc, dtype, NO_VALUE);
    Value result = repeat_on(py, reducing, ufunc, values, dtype);
    return has_identity ? result : require_elements(py, reducing, result);
}
