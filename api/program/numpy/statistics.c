/* Means and deviations. The usual calls are one op each, and the rest follow the definitions. */
#include "api/program/numpy/reducing.h"
#include "api/program/numpy/sliding.h"

#include <math.h>

enum { ARRAY, AXIS, DTYPE, OUT };
enum { VARIANCE, STANDARD_DEVIATION };

/* Reads the keyword `dtype`, which is that of the result. */
static bool read_dtype(Python *py, const ReduceCall *reducing, Value keyword, DTypeSet allowed,
                       DType *dtype) {
    if (!dtype_argument(py, keyword, dtype))
        return false;
    if (!*dtype)
        *dtype = statistic_dtype(reducing->array);
    return dtype_in(*dtype, allowed) ||
           python_fail(py, "dtype is %s: %s needs %s", dtype_name(*dtype), reducing->name,
                       dtype_set_label(allowed).text);
}

/* Leaves out by the mask the NaNs that would be skipped, so that they are not counted either. */
static ReduceCall masking_nans(Python *py, ReduceCall reducing) {
    if (!reducing.skips_nan)
        return reducing;
    Value numbers = NP(py, "logical_not", NP(py, "isnan", reducing.array));
    reducing.mask =
        is_given(reducing.mask) ? NP(py, "logical_and", reducing.mask, numbers) : numbers;
    reducing.skips_nan = false;
    return reducing;
}

static Value sum_of(Python *py, ReduceCall reducing, Value values, DType dtype) {
    reducing.array = values;
    return reducing_repeat(py, &reducing, &ufuncs[UFUNC_ADD], dtype, NO_VALUE);
}

/* The sum is taken in `dtype`, and the result has the dtype of a true division. */
static Value sum_over_count(Python *py, ReduceCall reducing, DType dtype) {
    reducing = masking_nans(py, reducing);
    return NP(py, "divide", sum_of(py, reducing, reducing.array, dtype),
              reducing_count(py, &reducing));
}

static Value mean_in(Python *py, const ReduceCall *reducing, DType dtype) {
    DType own = array_dtype(reducing->array);
    bool sums_exactly = !dtype_in(own, DTYPES_FLOAT) && dtype_size(own) < sizeof(int64_t);
    if (sums_exactly && dtype_in(dtype, DTYPES_FLOAT))
        return array_cast(py, sum_over_count(py, *reducing, DTYPE_INT64), dtype);
    if (is_given(reducing->mask) || !dtype_in(dtype, DTYPES_FLOAT))
        return array_cast(py, sum_over_count(py, *reducing, dtype_computed(dtype)), dtype);
    return reducing_apply(py, reducing, "mean", array_cast(py, reducing->array, dtype));
}

static Value mean(Python *py, const Function *function, const Value *arguments) {
    enum { KEEPDIMS = OUT + 1, WHERE };
    ReduceCall reducing;
    DType dtype;
    if (!reducing_start(py, &reducing, function, arguments[ARRAY], arguments[AXIS],
                        arguments[KEEPDIMS]) ||
        !check_axes_are_tuple(py, arguments[AXIS]) ||
        !reducing_where(py, &reducing, arguments[WHERE]) ||
        !read_dtype(py, &reducing, arguments[DTYPE],
                    reducing.skips_nan ? DTYPES_FLOAT : DTYPES_NUMBER | DTYPES_COMPLEX, &dtype))
        return NO_VALUE;
    return mean_in(py, &reducing, dtype);
}

/* With no degrees of freedom, var divides by zero and nanvar gives NaN. */
static Value variance_by_definition(Python *py, const ReduceCall *given, double ddof) {
    ReduceCall reducing = masking_nans(py, *given), centring = reducing;
    centring.keeps_dims = true;
    Value centre = sum_over_count(py, centring, DTYPE_FLOAT64);
    Value squares = NP(py, "square", NP(py, "subtract", reducing.array, centre));
    Value freedom = NP(py, "subtract", reducing_count(py, &reducing), float_value(ddof));
    Value divisor = NP(py, "where", NP(py, "less_equal", freedom, int_value(0)),
                       float_value(given->skips_nan ? NAN : 0), freedom);
    return NP(py, "divide", sum_of(py, reducing, squares, DTYPE_FLOAT64), divisor);
}

/* The ops take no mask, and give NaN where NumPy divides by zero. With a ddof of at most 1 that is
 * always 0 / 0, so the two agree. */
static bool suits_op(Python *py, const ReduceCall *reducing, double ddof) {
    if (is_given(reducing->mask))
        return false;
    if (ddof <= 1 || reducing->skips_nan)
        return true;
    Value count = reducing_count(py, reducing);
    return count.type == &int_type && (double)count.integer > ddof;
}

static bool read_ddof(Python *py, Value keyword, Value correction, double *ddof) {
    *ddof = 0;
    if (is_given(keyword) && !python_real(py, keyword, "ddof", ddof))
        return false;
    if (!is_given(correction))
        return true;
    return *ddof == 0 ? python_real(py, correction, "correction", ddof)
                      : python_fail(py, "ddof and correction mean the same: give only one");
}

static Value deviation(Python *py, const Function *function, const Value *arguments) {
    enum { DDOF = OUT + 1, KEEPDIMS, WHERE, CORRECTION };
    ReduceCall reducing;
    DType dtype;
    double ddof;
    if (!reducing_start(py, &reducing, function, arguments[ARRAY], arguments[AXIS],
                        arguments[KEEPDIMS]) ||
        !check_axes_are_tuple(py, arguments[AXIS]) ||
        !reducing_where(py, &reducing, arguments[WHERE]) ||
        !read_dtype(py, &reducing, arguments[DTYPE], DTYPES_FLOAT, &dtype) ||
        !read_ddof(py, arguments[DDOF], arguments[CORRECTION], &ddof))
        return NO_VALUE;
    if (!suits_op(py, &reducing, ddof)) {
        Value variance = variance_by_definition(py, &reducing, ddof);
        return array_cast(
            py, variant_of(function) == VARIANCE ? variance : NP(py, "sqrt", variance), dtype);
    }
    Value values =
        array_cast(py, reducing.array, promote_dtypes(statistic_dtype(reducing.array), dtype));
    Value result = reduce_sliding(py, &reducing, function->op, values, ddof);
    if (!is_given(result))
        result =
            OP(py, function->op, values, reducing_axes(py, &reducing),
               bool_value(reducing.keeps_dims), bool_value(reducing.skips_nan), float_value(ddof));
    return array_cast(py, result, dtype);
}

/* Weights have the array's shape, or else that of the reduced axes in the order given. */
static Value aligned_weights(Python *py, const ReduceCall *reducing, Value weights) {
    const Shape *shape = array_shape(py, reducing->array), *found = array_shape(py, weights);
    if (!shape || !found)
        return NO_VALUE;
    if (shape_equals(shape, found))
        return weights;
    Shape wanted = {(int)reducing->axes.count}, aligned = {shape->rank}, order = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        aligned.dims[axis] = axis_in(axis, reducing->axes.set) ? shape->dims[axis] : 1;
        for (int i = 0; i < wanted.rank; i++) {
            if (reducing->axes.list[i] == axis) {
                wanted.dims[i] = shape->dims[axis];
                order.dims[order.rank++] = i;
            }
        }
    }
    if (!shape_equals(found, &wanted))
        return refuse(
            py,
            "weights has shape %s: expected the array's, %s, or that of the axes given by axis=",
            numpy_shape_label(found).text, numpy_shape_label(shape).text);
    return OP(py, "reshape", OP(py, "transpose", weights, shape_value(py, &order)),
              shape_value(py, &aligned));
}

/* `*total` gets the sum of the weights. */
static Value weighted_mean(Python *py, const ReduceCall *reducing, Value weights, Value *total) {
    weights = as_array(py, weights, DTYPE_UNKNOWN);
    weights = is_given(weights) ? aligned_weights(py, reducing, weights) : NO_VALUE;
    if (!is_given(weights))
        return NO_VALUE;
    if (array_dtype(weights) == DTYPE_STRING)
        return refuse(py, "weights holds strings: expected numbers");
    DType dtype = promote_dtypes(statistic_dtype(reducing->array), array_dtype(weights));
    *total = sum_of(py, *reducing, weights, dtype);
    *total = provided(py, *total, NP(py, "not_equal", *total, int_value(0)),
                      "the weights sum to zero, so they give no average");
    Value products =
        NP(py, "multiply", array_cast(py, reducing->array, dtype), array_cast(py, weights, dtype));
    return NP(py, "divide", sum_of(py, *reducing, products, dtype), *total);
}

/* `*total` gets the count. */
static Value unweighted_mean(Python *py, const ReduceCall *reducing, Value *total) {
    DType dtype = statistic_dtype(reducing->array);
    Value result = mean_in(py, reducing, dtype);
    const Shape *shape = is_given(result) ? array_shape(py, result) : NULL;
    if (shape && shape_count(shape) == 0)
        return refuse(py, "average has no results to give: use np.mean, which allows that");
    *total = array_cast(py, reducing_count(py, reducing), dtype);
    return shape ? result : NO_VALUE;
}

static Value average(Python *py, const Function *function, const Value *arguments) {
    enum { WEIGHTS = AXIS + 1, RETURNED, KEEPDIMS };
    ReduceCall reducing;
    bool returns_total;
    if (!reducing_start(py, &reducing, function, arguments[ARRAY], arguments[AXIS],
                        arguments[KEEPDIMS]) ||
        !flag_argument(py, arguments[RETURNED], false, &returns_total))
        return NO_VALUE;
    Value total = NO_VALUE;
    Value result = is_some(arguments[WEIGHTS])
                       ? weighted_mean(py, &reducing, arguments[WEIGHTS], &total)
                       : unweighted_mean(py, &reducing, &total);
    if (!returns_total || !is_given(result))
        return result;
    const Shape *shape = array_shape(py, result);
    return shape ? TUPLE(py, result, OP(py, "broadcast_to", total, shape_value(py, shape)))
                 : NO_VALUE;
}

#define MEAN "a, axis=None, dtype=None, out!, keepdims=False, *, where=True", mean
#define DEVIATION                                                                                  \
    "a, axis=None, dtype=None, out!, ddof=0, keepdims=False, *, where=True, correction=0", deviation

const Function statistics_functions[] = {
    {"mean", MEAN, .is_method = true},
    {"average", "a, axis=None, weights=None, returned=False, *, keepdims=False", average},
    {"std", DEVIATION, "std", STANDARD_DEVIATION, .is_method = true},
    {"var", DEVIATION, "variance", VARIANCE, .is_method = true},
    {"nanmean", MEAN, .variant = SKIPS_NAN},
    {"nanstd", DEVIATION, "std", STANDARD_DEVIATION | SKIPS_NAN},
    {"nanvar", DEVIATION, "variance", VARIANCE | SKIPS_NAN},
    {0},
};
