/* Covariance, correlation and polynomials. */
#include "api/program/numpy/matrices.h"
#include "api/program/numpy/reducing.h"

/* Observations of some variables, in a matrix. */
typedef struct Sample {
    Value x;
    int axis; /* along which one variable's observations lie */
} Sample;

static Value real_matrix(Python *py, Value value, DType dtype) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (!is_given(array))
        return NO_VALUE;
    if (!dtype_in(array_dtype(array), DTYPES_FLOAT | DTYPES_INTEGER | DTYPES_BOOL))
        return refuse(py, "a covariance takes real numbers, and not %s",
                      dtype_name(array_dtype(array)));
    if (array_rank(array) > 2)
        return refuse(py, "the array has %d axes: expected 2 at most", array_rank(array));
    return NP(py, "atleast_2d", as_array(py, array, dtype));
}

static bool read_sample(Python *py, const Value *arguments, Value dtype_given, Sample *sample) {
    enum { M, Y, ROWVAR };
    bool by_rows = true;
    DType dtype;
    Value m = as_array(py, arguments[M], DTYPE_UNKNOWN);
    if (!is_given(m) || !dtype_argument(py, dtype_given, &dtype) ||
        (is_given(arguments[ROWVAR]) && !python_truth(py, arguments[ROWVAR], &by_rows)))
        return false;
    if (dtype && dtype != DTYPE_FLOAT32 && dtype != DTYPE_FLOAT64)
        return python_fail(py, "dtype is %s: expected float32 or float64", dtype_name(dtype));
    dtype = dtype ? dtype : DTYPE_FLOAT64;
    *sample = (Sample){real_matrix(py, m, dtype), by_rows || array_rank(m) == 1};
    const Shape *shape = is_given(sample->x) ? array_traced_shape(sample->x) : NULL;
    if (shape && shape->dims[1 - sample->axis] == UNKNOWN)
        shape = array_shape(py, sample->x);
    if (!shape)
        return false;
    if (shape->dims[1 - sample->axis] == 0 && (is_some(arguments[Y]) || dtype != DTYPE_FLOAT64))
        return python_fail(py, "the first array has no variables: expected one or more");
    if (!is_some(arguments[Y]))
        return true;
    Value y = real_matrix(py, arguments[Y], dtype);
    if (!is_given(y) || !(shape = array_shape(py, y)))
        return false;
    if ((by_rows || shape->dims[0] == 1) != sample->axis)
        y = NP(py, "transpose", y);
    sample->x = NP(py, "concatenate", TUPLE(py, sample->x, y), int_value(1 - sample->axis));
    return is_given(sample->x);
}

/* `total` is the number of observations. */
static Value read_weights(Python *py, Value given, int64_t total, bool are_counts) {
    Value w = as_array(py, linalg_array(py, given), DTYPE_FLOAT64);
    const Shape *shape = is_given(w) ? array_shape(py, w) : NULL;
    if (!shape)
        return NO_VALUE;
    if (shape->rank != 1 || shape->dims[0] != total)
        return refuse(py, "the weights have shape %s: expected one for each observation",
                      numpy_shape_label(shape).text);
    if (are_counts)
        w = provided(py, w, NP(py, "equal", w, NP(py, "rint", w)), "fweights must be whole");
    return provided(py, w, NP(py, "greater_equal", w, int_value(0)), "weights must be 0 or more");
}

/* The sums of products of deviations, divided by the degrees of freedom. */
static Value scatter(Python *py, Sample sample, Value left, Value right, Value freedom) {
    Value sums =
        OP(py, "matmul", left, right, bool_value(sample.axis == 0), bool_value(sample.axis == 1));
    Value scale = NP(py, "divide", float_value(1), NP(py, "maximum", freedom, float_value(0)));
    return NP(py, "squeeze", times(py, sums, as_array(py, scale, array_dtype(sample.x))));
}

static Value covariance(Python *py, Sample sample, int64_t ddof) {
    const Shape *shape = array_shape(py, sample.x);
    if (!shape)
        return NO_VALUE;
    Value mean = OP(py, "mean", sample.x, int_value(sample.axis), bool_value(true));
    Value deviations = minus(py, sample.x, mean);
    return scatter(py, sample, deviations, deviations,
                   float_value((double)shape->dims[sample.axis] - (double)ddof));
}

static Value weighted_covariance(Python *py, Sample sample, int64_t ddof, Value fweights,
                                 Value aweights) {
    const Shape *shape = array_shape(py, sample.x);
    if (!shape)
        return NO_VALUE;
    if (array_dtype(sample.x) != DTYPE_FLOAT64)
        return refuse(py, "with weights, dtype must be float64");
    int64_t count = shape->dims[sample.axis];
    Value a = is_some(aweights) ? read_weights(py, aweights, count, false) : int_value(1);
    Value w = is_some(fweights) ? times(py, read_weights(py, fweights, count, true), a) : a;
    Value total = NP(py, "sum", w);
    total = provided(py, total, NP(py, "not_equal", total, int_value(0)), "the weights sum to 0");
    Value lost = over(py, times(py, int_value(ddof), NP(py, "sum", times(py, w, a))), total);
    w = NP(py, "expand_dims", w, int_value(1 - sample.axis));
    Value sums = OP(py, "sum", times(py, sample.x, w), int_value(sample.axis), bool_value(true));
    Value deviations = minus(py, sample.x, over(py, sums, total));
    return scatter(py, sample, deviations, times(py, deviations, w),
                   minus(py, total, is_some(aweights) ? lost : int_value(ddof)));
}

static Value cov(Python *py, const Function *function, const Value *arguments) {
    enum { BIAS = 3, DDOF, FWEIGHTS, AWEIGHTS, DTYPE };
    (void)function;
    Sample sample;
    bool is_biased = true; /* None is not 0 */
    if (!read_sample(py, arguments, arguments[DTYPE], &sample) ||
        (arguments[BIAS].type != &none_type &&
         !flag_argument(py, arguments[BIAS], false, &is_biased)))
        return NO_VALUE;
    int64_t ddof = !is_biased;
    if (is_some(arguments[DDOF]) && !python_integer(py, arguments[DDOF], "ddof", &ddof))
        return NO_VALUE;
    if (is_some(arguments[FWEIGHTS]) || is_some(arguments[AWEIGHTS]))
        return weighted_covariance(py, sample, ddof, arguments[FWEIGHTS], arguments[AWEIGHTS]);
    return covariance(py, sample, ddof);
}

static Value corrcoef(Python *py, const Function *function, const Value *arguments) {
    enum { DTYPE = 3 };
    (void)function;
    Sample sample;
    if (!read_sample(py, arguments, arguments[DTYPE], &sample))
        return NO_VALUE;
    Value c = covariance(py, sample, 1);
    if (!is_given(c) || array_rank(c) == 0)
        return over(py, c, c);
    Value deviations = NP(py, "sqrt", NP(py, "diag", c));
    c = over(py, over(py, c, along_last(py, deviations, NONE)), deviations);
    return NP(py, "clip", c, int_value(-1), int_value(1));
}

/* The columns are x^degree down to x^0, in float64. */
static Value powers_of(Python *py, Value x, int64_t degree) {
    x = as_array(py, x, DTYPE_FLOAT64);
    Value power = NP(py, "ones_like", x), columns = list_new(py, &power, 1);
    for (int64_t i = 0; i < degree && !python_failed(py); i++)
        list_append(py, columns, power = times(py, power, x));
    return NP(py, "stack", python_item(py, columns, slice_new(py, NONE, NONE, int_value(-1))),
              int_value(1));
}

/* Applies an operator to each row of an array and that row's number. */
static Value by_row(Python *py, Operator operation, Value array, Value numbers) {
    if (!is_given(array))
        return NO_VALUE;
    return python_binary(py, operation, array,
                         array_rank(array) == 2 ? along_last(py, numbers, NONE) : numbers);
}

typedef struct Fit {
    Value design, y; /* weighted, and each column of the design divided by its `scale` */
    Value scale, rcond;
    int64_t freedom;
} Fit;

enum { FIT_X, FIT_Y, FIT_DEG, FIT_RCOND, FIT_FULL, FIT_W, FIT_COV };

static bool read_fit(Python *py, const Value *arguments, Fit *fit) {
    Value x = linalg_array(py, arguments[FIT_X]), y = linalg_array(py, arguments[FIT_Y]);
    const Shape *shape = python_failed(py) ? NULL : array_shape(py, x);
    int64_t degree;
    if (!shape || !python_integer(py, arguments[FIT_DEG], "deg", &degree))
        return false;
    if (degree < 0 || shape->rank != 1 || shape->dims[0] == 0)
        return python_fail(py,
                           "polyfit takes a vector x that is not empty, and a deg of 0 or more");
    int64_t count = shape->dims[0];
    *fit = (Fit){powers_of(py, x, degree), y, .rcond = arguments[FIT_RCOND],
                 .freedom = count - 1 - degree};
    if (!is_some(fit->rcond))
        fit->rcond = array_cast(py, float_value((double)count * float_epsilon(array_dtype(x))),
                                array_dtype(x));
    if (is_some(arguments[FIT_W])) {
        Value w = linalg_array(py, arguments[FIT_W]);
        const Shape *weights = is_given(w) ? array_shape(py, w) : NULL;
        const Shape *values = weights ? array_shape(py, y) : NULL;
        if (!values || !shape_equals(weights, shape) || values->rank == 0 ||
            values->dims[0] != count)
            return python_fail(py, "w and y must be as long as x");
        fit->design = by_row(py, OPERATOR_MULTIPLY, fit->design, w);
        fit->y = array_cast(py, by_row(py, OPERATOR_MULTIPLY, y, w), array_dtype(y));
    }
    fit->scale = NP(py, "linalg.norm", fit->design, NONE, int_value(0));
    fit->design = over(py, fit->design, fit->scale);
    return !python_failed(py);
}

static Value fit_covariance(Python *py, const Fit *fit, Value residuals, bool is_scaled) {
    Value gram = OP(py, "matmul", fit->design, fit->design, bool_value(true));
    Value base = over(py, NP(py, "linalg.inv", gram), NP(py, "outer", fit->scale, fit->scale));
    if (array_rank(fit->y) == 2)
        base = along_last(py, base, NONE);
    if (!is_scaled)
        return base;
    if (fit->freedom <= 0)
        return refuse(py, "cov=True needs more points than coefficients");
    return times(py, base, over(py, residuals, int_value(fit->freedom)));
}

static Value polyfit(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value wanted = arguments[FIT_COV];
    bool is_unscaled = wanted.type == &str_type && text_is(wanted.text, "unscaled");
    bool is_full, has_covariance = true;
    Fit fit;
    if (!read_fit(py, arguments, &fit) ||
        !flag_argument(py, arguments[FIT_FULL], false, &is_full) ||
        (!is_unscaled && !flag_argument(py, wanted, false, &has_covariance)))
        return NO_VALUE;
    Value found = NP(py, "linalg.lstsq", fit.design, fit.y, fit.rcond);
    Value coefficients = by_row(py, OPERATOR_DIVIDE, item_at(py, found, 0), fit.scale);
    Value residuals = item_at(py, found, 1);
    if (is_full)
        return TUPLE(py, coefficients, residuals, item_at(py, found, 2), item_at(py, found, 3),
                     fit.rcond);
    if (has_covariance)
        return TUPLE(py, coefficients, fit_covariance(py, &fit, residuals, !is_unscaled));
    return coefficients;
}

static Value polyval(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *p = python_items(py, as_array(py, arguments[0], DTYPE_UNKNOWN));
    Value x = as_array(py, arguments[1], DTYPE_UNKNOWN), y = NP(py, "zeros_like", x);
    for (size_t i = 0; p && i < p->count; i++)
        y = plus(py, times(py, y, x), p->items[i]);
    return y;
}

const Function fits_functions[] = {
    {"cov",
     "m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, dtype=None",
     cov},
    {"corrcoef", "x, y=None, rowvar=True, *, dtype=None", corrcoef},
    {"polyfit", "x, y, deg, rcond=None, full=False, w=None, cov=False", polyfit},
    {"polyval", "p, x", polyval},
    {0},
};
