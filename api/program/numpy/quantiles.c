/* Medians and quantiles. An op selects the elements on either side of a quantile, and NumPy's own
 * arithmetic then interpolates, which settles the dtype and what infinities and overflows give. */
#include "api/program/numpy/reducing.h"
#include "core/drivers/sort/quantile_methods.h"

enum { FRACTIONS, PERCENTAGES };
enum { LOWER, UPPER, FRACTION }; /* the outputs of quantile_bounds */

/* NumPy would leave the input in an order that it does not specify. */
static bool check_input_is_kept(Python *py, Value overwrite_input) {
    bool overwrites;
    return flag_argument(py, overwrite_input, false, &overwrites) &&
           (!overwrites || python_fail(py, "overwrite_input is not supported: leave it out"));
}

/* With keepdims, these functions give an array even if it has no axes. */
static Value as_kept(const ReduceCall *reducing, Value result) {
    return reducing->keeps_dims ? array_not_scalar(result) : result;
}

static Value median(Python *py, const Function *function, const Value *arguments) {
    enum { ARRAY, AXIS, OUT, OVERWRITE_INPUT, KEEPDIMS };
    ReduceCall reducing;
    if (!reducing_start(py, &reducing, function, arguments[ARRAY], arguments[AXIS],
                        arguments[KEEPDIMS]) ||
        !check_input_is_kept(py, arguments[OVERWRITE_INPUT]))
        return NO_VALUE;
    Value values = array_cast(py, reducing.array, statistic_dtype(reducing.array));
    return as_kept(&reducing, reducing_apply(py, &reducing, "median", values));
}

typedef struct QuantileCall {
    ReduceCall reducing;
    Value q;      /* an array of floats, from 0 to 1 */
    bool is_weak; /* q was one of Python's numbers, and so does not widen the result */
    QuantileMethod method;
} QuantileCall;

static bool read_method(Python *py, Value keyword, QuantileMethod *method) {
    Text name = text_of(quantile_method_names[QUANTILE_LINEAR]);
    if (is_given(keyword) && !python_text(py, keyword, "method", &name))
        return false;
    for (*method = 0; *method < QUANTILE_METHOD_COUNT; ++*method)
        if (text_is(name, quantile_method_names[*method]))
            return true;
    return python_fail(
        py, "method is \"%s\": expected one of NumPy's, such as \"linear\" or \"nearest\"",
        text_label(name).text);
}

/* Integers give whole ranks, from which the linear method picks without interpolating. */
static bool read_whole_q(Python *py, QuantileCall *quantiles) {
    if (quantiles->method == QUANTILE_LINEAR)
        quantiles->method = QUANTILE_LOWER;
    if (quantile_method_interpolates(quantiles->method))
        return python_fail(py, "q holds integers, which this method does not take: write 1 as 1.0");
    quantiles->q = array_cast(py, quantiles->q, DTYPE_FLOAT64);
    return is_given(quantiles->q);
}

static bool read_q(Python *py, QuantileCall *quantiles, Value given, bool is_percentage) {
    quantiles->is_weak = is_weak(given);
    quantiles->q = is_percentage ? NP(py, "divide", given, int_value(100))
                                 : as_array(py, given, DTYPE_UNKNOWN);
    if (!is_given(quantiles->q) ||
        (!dtype_in(array_dtype(quantiles->q), DTYPES_FLOAT) && !read_whole_q(py, quantiles)))
        return false;
    Value q = quantiles->q;
    if (array_rank(q) > 2)
        return python_fail(py, "q has %d dimensions: expected at most 2", array_rank(q));
    Value is_valid = NP(py, "logical_and", NP(py, "greater_equal", q, int_value(0)),
                        NP(py, "less_equal", q, int_value(1)));
    quantiles->q = provided(py, q, is_valid,
                            is_percentage ? "percentiles must be in the range [0, 100]"
                                          : "quantiles must be in the range [0, 1]");
    return is_given(quantiles->q);
}

/* From the nearer end. The weights have `dtype`. */
static Value interpolated(Python *py, const Value *bounds, DType dtype) {
    Value fraction = bounds[FRACTION], rest = NP(py, "subtract", int_value(1), fraction);
    Value gap = NP(py, "subtract", bounds[UPPER], bounds[LOWER]);
    Value upwards =
        NP(py, "add", bounds[LOWER], NP(py, "multiply", gap, array_cast(py, fraction, dtype)));
    Value downwards =
        NP(py, "subtract", bounds[UPPER], NP(py, "multiply", gap, array_cast(py, rest, dtype)));
    return OP(py, "where", NP(py, "less", fraction, float_value(0.5)), upwards, downwards);
}

/* A NaN that NumPy copies from the array keeps its dtype, where a number would be widened by q.
 * Such a NaN sets the dtype of the whole result if it is the only element or, when NaNs are
 * skipped, if it comes from the first line. */
static Value narrowed_by_nan(Python *py, const QuantileCall *quantiles, Value result) {
    const ReduceCall *reducing = &quantiles->reducing;
    DType own = array_dtype(reducing->array);
    bool is_single =
        array_rank(quantiles->q) == 0 && (int)reducing->axes.count == array_rank(reducing->array);
    if (!is_given(result) || array_dtype(result) == own || !dtype_in(own, DTYPES_FLOAT) ||
        !(is_single || reducing->skips_nan))
        return result;
    Value is_nan = reducing_apply(py, reducing, reducing->skips_nan ? "all" : "any",
                                  OP(py, "is_nan", reducing->array));
    bool narrows;
    if (!python_truth(py, OP(py, "gather", array_flattened(py, is_nan), int_value(0)), &narrows))
        return NO_VALUE;
    return narrows ? array_cast(py, result, own) : result;
}

static Value quantiles_of(Python *py, const QuantileCall *quantiles) {
    const ReduceCall *reducing = &quantiles->reducing;
    const Sequence *bounds =
        sequence_of(OP(py, "quantile_bounds", reducing->array, reducing_axes(py, reducing),
                       bool_value(reducing->keeps_dims), bool_value(reducing->skips_nan),
                       quantiles->q, str_value(quantile_method_names[quantiles->method])));
    if (!bounds)
        return NO_VALUE;
    if (!quantile_method_interpolates(quantiles->method))
        return bounds->items[LOWER];
    if (array_dtype(reducing->array) == DTYPE_BOOL)
        return refuse(py, "%s cannot interpolate between bools: use .astype(float)",
                      reducing->name);
    DType dtype = quantiles->is_weak ? statistic_dtype(reducing->array) : array_dtype(quantiles->q);
    return narrowed_by_nan(py, quantiles, interpolated(py, bounds->items, dtype));
}

/* For an empty array, nanquantile checks q and then gives the mean, which has no axes for q. */
static Value quantiles_of_numbers(Python *py, const QuantileCall *quantiles) {
    const ReduceCall *reducing = &quantiles->reducing;
    const Shape *shape = array_shape(py, reducing->array);
    if (!shape)
        return NO_VALUE;
    int reduced = (int)reducing->axes.count;
    if (array_rank(quantiles->q) > 1 && reduced != 1 && reduced != shape->rank)
        return refuse(py,
                      "NumPy's %s mixes up the axes for a q of 2 dimensions and a tuple of axes: "
                      "use q.ravel()",
                      reducing->name);
    if (shape_count(shape) > 0)
        return quantiles_of(py, quantiles);
    if (!trace_peek(py->trace, array_read(py, quantiles->q), py->at))
        return NO_VALUE;
    return reducing_apply(py, reducing, "mean",
                          array_cast(py, reducing->array, statistic_dtype(reducing->array)));
}

static Value quantile(Python *py, const Function *function, const Value *arguments) {
    enum { ARRAY, Q, AXIS, OUT, OVERWRITE_INPUT, METHOD, KEEPDIMS };
    QuantileCall quantiles;
    if (!reducing_start(py, &quantiles.reducing, function, arguments[ARRAY], arguments[AXIS],
                        arguments[KEEPDIMS]) ||
        !check_input_is_kept(py, arguments[OVERWRITE_INPUT]) ||
        !read_method(py, arguments[METHOD], &quantiles.method) ||
        !read_q(py, &quantiles, arguments[Q], variant_of(function) == PERCENTAGES))
        return NO_VALUE;
    Value result = function->variant & SKIPS_NAN ? quantiles_of_numbers(py, &quantiles)
                                                 : quantiles_of(py, &quantiles);
    return as_kept(&quantiles.reducing, result);
}

#define MEDIAN "a, axis=None, out!, overwrite_input=False, keepdims=False", median
#define QUANTILE                                                                                   \
    "a, q, axis=None, out!, overwrite_input=False, method='linear', keepdims=False, *, weights!",  \
        quantile

const Function quantiles_functions[] = {
    {"median", MEDIAN},
    {"quantile", QUANTILE, .variant = FRACTIONS},
    {"percentile", QUANTILE, .variant = PERCENTAGES},
    {"nanmedian", MEDIAN, .variant = SKIPS_NAN},
    {"nanquantile", QUANTILE, .variant = FRACTIONS | SKIPS_NAN},
    {"nanpercentile", QUANTILE, .variant = PERCENTAGES | SKIPS_NAN},
    {0},
};
