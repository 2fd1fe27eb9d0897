/* Counting elements, or summing their weights, in bins. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"

static Value bincount(Python *py, const Function *function, const Value *arguments) {
    enum { X, WEIGHTS, MINLENGTH };
    (void)function;
    Value x = vector_operand(py, integer_operand(py, arguments[X], "x"), "x"), weights = NONE;
    int64_t minlength = 0;
    if (!is_given(x) || (is_given(arguments[MINLENGTH]) &&
                         !python_integer(py, arguments[MINLENGTH], "minlength", &minlength)))
        return NO_VALUE;
    if (is_some(arguments[WEIGHTS]))
        weights = as_array(py, arguments[WEIGHTS], DTYPE_FLOAT64);
    Value sums = OP(py, "bincount", x, weights, int_value(minlength));
    if (!is_some(weights))
        return sums;
    const Shape *shape = array_shape(py, x); /* of no elements, NumPy's sums are integers */
    return shape ? as_array(py, sums, shape->dims[0] ? DTYPE_FLOAT64 : DTYPE_INT64) : NO_VALUE;
}

enum { A, BINS, RANGE, DENSITY, WEIGHTS };

static DType float_for(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT) ? dtype : DTYPE_FLOAT64;
}

/* The edges are spaced in the dtype of the range's ends, and then rounded to suit the data too. */
static Value edges_of_range(Python *py, Value data, int64_t bins, Value range) {
    const Sequence *ends = python_items(py, range);
    if (!ends || ends->count != 2)
        return ends ? refuse(py, "range has %zu items: expected (lowest, highest)", ends->count)
                    : NO_VALUE;
    double low, high;
    DType own, common;
    if (!python_real(py, ends->items[0], "range", &low) ||
        !python_real(py, ends->items[1], "range", &high) ||
        !result_dtype(py, ends->items, 2, &own) ||
        !result_dtype(py, VALUES(ends->items[0], ends->items[1], data), &common))
        return NO_VALUE;
    if (low > high)
        return refuse(py, "range is (%g, %g): expected the lowest first", low, high);
    if (low == high && dtype_in(common, DTYPES_INTEGER))
        common = DTYPE_FLOAT64;
    Value both = as_array(py, TUPLE(py, float_value(low), float_value(high)), float_for(own));
    return OP_AS(py, float_for(common), "histogram_bin_edges", both, int_value(bins));
}

typedef struct Binning {
    Value data, edges;
    bool is_even;
} Binning;

static bool read_binning(Python *py, const Value *arguments, Binning *binning) {
    Value bins = is_given(arguments[BINS]) ? arguments[BINS] : int_value(10);
    if (bins.type == &str_type)
        return python_fail(py, "bins='%s' is not supported: give their number, or their edges",
                           text_label(bins.text).text);
    Value data = NP(py, "ravel", arguments[A]), edges = as_array(py, bins, DTYPE_UNKNOWN);
    if (is_given(data) && array_dtype(data) == DTYPE_BOOL)
        data = array_cast(py, data, DTYPE_UINT8);
    if (!is_given(data) || !is_given(edges))
        return false;
    *binning = (Binning){data, .is_even = array_rank(edges) == 0};
    int64_t count;
    if (!binning->is_even)
        binning->edges = vector_operand(py, edges, "bins");
    else if (!python_integer(py, bins, "bins", &count))
        return false;
    else if (count < 1)
        return python_fail(py, "bins is %" PRId64 ": expected 1 or more", count);
    else if (is_some(arguments[RANGE]))
        binning->edges = edges_of_range(py, data, count, arguments[RANGE]);
    else
        binning->edges =
            OP_AS(py, float_for(array_dtype(data)), "histogram_bin_edges", data, int_value(count));
    return is_given(binning->edges);
}

static Value histogram_bin_edges(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Binning binning;
    return read_binning(py, arguments, &binning) ? binning.edges : NO_VALUE;
}

/* The total in each bin, after that of the elements below the first. `weights` may be None. */
static Value totals_by_search(Python *py, const Binning *binning, Value weights) {
    const Shape *shape = array_shape(py, binning->edges);
    if (!shape || shape->dims[0] == 0)
        return shape ? refuse(py, "bins is empty: expected at least one edge") : NO_VALUE;
    int64_t bins = shape->dims[0] - 1;
    Value last = OP(py, "index", binning->edges, str_value("-1:"));
    Value passed = NP(py, "searchsorted", binning->edges, binning->data, str_value("right"));
    Value places = OP(py, "add", OP(py, "minimum", passed, int_value(bins)),
                      NP(py, "searchsorted", last, binning->data, str_value("left")));
    Value totals = OP(py, "bincount", places, weights, int_value(bins + 2));
    return OP(py, "slice", totals, TUPLE(py, int_value(0)), TUPLE(py, int_value(bins + 1)));
}

static Value weighted_heights(Python *py, const Binning *binning, const Value *arguments) {
    Value weights = as_array(py, arguments[WEIGHTS], DTYPE_UNKNOWN);
    Value a = as_array(py, arguments[A], DTYPE_UNKNOWN);
    if (!is_given(weights) || !is_given(a))
        return NO_VALUE;
    const Shape *given = array_rank(a) > 1 ? array_shape(py, weights) : array_traced_shape(weights);
    const Shape *wanted = array_rank(a) > 1 ? array_shape(py, a) : array_traced_shape(a);
    if (!given || !wanted)
        return NO_VALUE;
    DType dtype = array_dtype(weights);
    if (!shape_agrees(given, wanted) || !dtype_in(dtype, DTYPES_NUMBER))
        return refuse(py, "weights is %s of shape %s: expected numbers of shape %s, as a has",
                      dtype_name(dtype), numpy_shape_label(given).text,
                      numpy_shape_label(wanted).text);
    DType wide = dtype_in(dtype, DTYPES_FLOAT) ? DTYPE_FLOAT64 : DTYPE_INT64;
    Value totals = totals_by_search(py, binning, array_cast(py, NP(py, "ravel", weights), wide));
    Value heights = OP(py, "index", totals, str_value("1:"));
    /* Between given edges NumPy subtracts running totals, so NaN or infinity spoils later bins. */
    if (!binning->is_even) {
        Value before = OP(py, "cumsum", OP(py, "subtract", totals, totals));
        heights = OP(py, "add", heights, OP(py, "index", before, str_value(":-1")));
    }
    return array_cast(py, heights, dtype);
}

static Value histogram(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Binning binning;
    bool density;
    if (!read_binning(py, arguments, &binning) ||
        !flag_argument(py, arguments[DENSITY], false, &density))
        return NO_VALUE;
    Value heights = is_some(arguments[WEIGHTS]) ? weighted_heights(py, &binning, arguments)
                    : binning.is_even
                        ? OP(py, "histogram", binning.data, binning.edges)
                        : OP(py, "index", totals_by_search(py, &binning, NONE), str_value("1:"));
    if (density) {
        Value widths = array_cast(py, NP(py, "diff", binning.edges), DTYPE_FLOAT64);
        heights = NP(py, "divide", NP(py, "divide", heights, widths), NP(py, "sum", heights));
    }
    return TUPLE(py, heights, binning.edges);
}

const Function histograms_functions[] = {
    {"bincount", "x, /, weights=None, minlength=0", bincount},
    {"histogram", "a, bins=10, range=None, density=None, weights=None", histogram},
    {"histogram_bin_edges", "a, bins=10, range=None, weights=None", histogram_bin_edges},
    {0},
};
