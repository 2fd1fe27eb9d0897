/* The view is the op as_strided. So the window that starts at each element of its input is reduced,
 * and the same op, less the window's axis, picks the results that the view has. */
#include "api/program/numpy/sliding.h"

#include "api/program/numpy/layout.h"

enum { MIN_OVERLAP = 8 }; /* windows that share an element; with fewer, building them is as fast */

typedef struct SlidingView {
    Value flat;             /* the elements behind the view */
    int64_t length, stride; /* of a window */
    Layout starts;          /* of the windows, in the shape of the result */
} SlidingView;

enum { INPUT, SHAPE, STRIDES, OFFSET }; /* of as_strided */

static const Traced *argument_of(const Traced *windows, int position) {
    const Given *given = &windows->step->arguments[position];
    return given->count ? *given->tensors : NULL;
}

/* NULL unless the array holds windows that overlap much. */
static const Traced *overlapping_windows(Python *py, Value array) {
    const Traced *windows = is_array(array) ? array_read(py, array) : NULL;
    const Op *op = windows ? windows->step->op : NULL;
    if (!op || strcmp(op->name, "as_strided") != 0 || !argument_of(windows, OFFSET))
        return NULL;
    const Shape *behind = &argument_of(windows, INPUT)->shape;
    return shape_is_known(behind) &&
                   shape_count(&windows->shape) / MIN_OVERLAP >= max_size(1, shape_count(behind))
               ? windows
               : NULL;
}

Value cast_sliding(Python *py, Value array, DType dtype) {
    const Traced *windows = overlapping_windows(py, array);
    if (!windows)
        return NO_VALUE;
    Value arguments[OFFSET + 1];
    for (int i = INPUT; i <= OFFSET; i++)
        arguments[i] = array_new(py, argument_of(windows, i));
    arguments[INPUT] = OP_AS(py, dtype, "cast", arguments[INPUT]);
    return apply_op(py, "as_strided", DTYPE_UNKNOWN, arguments, COUNT_OF(arguments));
}

static bool find_view(Python *py, const ReduceCall *reducing, Value values, SlidingView *view) {
    const Traced *windows = overlapping_windows(py, values);
    if (!windows || reducing->axes.count != 1)
        return false;
    const Traced *input = argument_of(windows, INPUT), *offset = argument_of(windows, OFFSET);
    const Tensor *strides = traced_constant(argument_of(windows, STRIDES));
    int axis = (int)reducing->axes.list[0];
    int64_t stride = strides ? tensor_index(strides, (size_t)axis) : 0;
    if (stride < 1 || shape_count(&input->shape) % (size_t)stride != 0)
        return false;
    Value flat = array_flattened(py, array_new(py, input));
    *view = (SlidingView){flat, windows->shape.dims[axis], stride, {.shift = offset}};
    for (int i = 0; i < windows->shape.rank; i++) {
        Shape *shape = &view->starts.shape;
        if (i == axis && !reducing->keeps_dims)
            continue;
        view->starts.strides[shape->rank] = i == axis ? 0 : tensor_index(strides, (size_t)i);
        shape->dims[shape->rank++] = i == axis ? 1 : windows->shape.dims[i];
    }
    return true;
}

static Value reshaped(Python *py, Value values, int64_t rows, int64_t columns) {
    return OP(py, "reshape", values, TUPLE(py, int_value(rows), int_value(columns)));
}

static Value transposed(Python *py, Value flat, int64_t rows, int64_t columns) {
    return array_flattened(py, OP(py, "transpose", reshaped(py, flat, rows, columns)));
}

/* The rolling ops take neighbouring elements. They leave NaN out, so a window that must not is one
 * that needs all its elements. */
static Value slide_floats(Python *py, const SlidingView *view, const char *op, int64_t min_count,
                          const Value *last, size_t count) {
    enum { USUAL = 4 };
    Value lines = view->stride > 1 ? transposed(py, view->flat, -1, view->stride) : view->flat;
    Value arguments[MAX_ARGUMENTS] = {lines, int_value(0), int_value(view->length - 1),
                                      int_value(min_count)};
    for (size_t i = 0; i < count; i++)
        arguments[USUAL + i] = last[i];
    Value results = apply_op(py, op, DTYPE_UNKNOWN, arguments, USUAL + count);
    return view->stride > 1 ? transposed(py, results, view->stride, -1) : results;
}

static Value from(Python *py, Value flat, int64_t start) {
    return python_item(py, flat, slice_new(py, int_value(start), NONE, NONE));
}

/* Without its last `count` elements, which is at least 1. */
static Value short_of(Python *py, Value flat, int64_t count) {
    return python_item(py, flat, slice_new(py, NONE, int_value(-count), NONE));
}

/* Integers wrap, so a difference of running sums is exact. */
static Value sum_integers(Python *py, const SlidingView *view) {
    Value flat = array_cast(py, view->flat, DTYPE_INT64);
    Value sums = array_flattened(py, OP(py, "cumsum", reshaped(py, flat, -1, view->stride)));
    int64_t span = (view->length - 1) * view->stride;
    return OP(py, "subtract", from(py, sums, span),
              short_of(py, OP(py, "subtract", sums, flat), span));
}

/* Each step joins two windows that may overlap, and so nearly doubles their length. */
static Value extreme_of_integers(Python *py, const SlidingView *view, const char *function) {
    Value results = view->flat;
    for (int64_t length = 1, more; length < view->length; length += more) {
        more = length < view->length - length ? length : view->length - length;
        results = NP(py, function, short_of(py, results, more * view->stride),
                     from(py, results, more * view->stride));
    }
    return results;
}

static Value slide(Python *py, const SlidingView *view, const char *op, bool skips_nan,
                   double ddof) {
    bool is_sum = strcmp(op, "sum") == 0, is_min = strcmp(op, "min") == 0;
    bool is_max = strcmp(op, "max") == 0, is_std = strcmp(op, "std") == 0;
    int64_t min_count = skips_nan ? !is_sum : view->length;
    if (strcmp(op, "wrapping_sum") == 0)
        return sum_integers(py, view);
    if (!is_array(view->flat) || !dtype_in(array_dtype(view->flat), DTYPES_FLOAT))
        return is_min || is_max ? extreme_of_integers(py, view, is_min ? "minimum" : "maximum")
                                : NO_VALUE;
    if (is_sum || is_min || is_max || strcmp(op, "mean") == 0)
        return slide_floats(py, view,
                            is_sum   ? "rolling_sum"
                            : is_min ? "rolling_min"
                            : is_max ? "rolling_max"
                                     : "rolling_mean",
                            min_count, NULL, 0);
    if (strcmp(op, "median") == 0)
        return slide_floats(py, view, "rolling_quantile", min_count,
                            VALUES(float_value(0.5), str_value("midpoint")));
    if ((is_std || strcmp(op, "variance") == 0) && (ddof == 0 || ddof == 1))
        return slide_floats(py, view, is_std ? "rolling_std" : "rolling_variance", min_count,
                            VALUES(int_value((int)ddof)));
    return NO_VALUE;
}

Value reduce_sliding(Python *py, const ReduceCall *reducing, const char *op, Value values,
                     double ddof) {
    SlidingView view;
    if (!find_view(py, reducing, values, &view) || view.length < 2)
        return NO_VALUE;
    Value results = slide(py, &view, op, reducing->skips_nan, ddof);
    return is_given(results) ? layout_read(py, &view.starts, results) : NO_VALUE;
}
