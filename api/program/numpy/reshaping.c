#include "api/program/numpy/reshaping.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/creation.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/views.h"
#include "core/tensor/broadcast.h"

static Value reshaped(Python *py, Value array, Value contents) {
    return view_new(py, array, contents, (Derivation){DERIVED_BY_RESHAPE});
}

static bool fail_rank(Python *py) {
    return python_fail(py, "an array has at most %d dimensions", MAX_RANK);
}

/* The new axes are counted in the result. */
static Value with_new_axes(Python *py, Value array, AxisSet axes) {
    Value contents = array_new(py, array_read(py, array));
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (axis_in(axis, axes))
            contents = OP(py, "expand_dims", contents, int_value(axis));
    return array_not_scalar(reshaped(py, array, contents));
}

Value with_leading_axes(Python *py, Value array, int64_t rank) {
    if (!is_given(array) || (rank > MAX_RANK && !fail_rank(py)))
        return NO_VALUE;
    return rank > array_rank(array)
               ? with_new_axes(py, array, ((AxisSet)1 << (rank - array_rank(array))) - 1)
               : array;
}

Value array_packed(Python *py, Value array) {
    return view_new(py, array, array_new(py, array_read(py, array)),
                    (Derivation){DERIVED_BY_PACKING});
}

/* Whether elements are to be counted with the first axis fastest. */
static bool read_is_fortran(Python *py, Value given, Value array, const char *allowed,
                            bool *is_fortran) {
    char order;
    if (!is_given(array) || !order_argument(py, given, allowed, &order))
        return false;
    *is_fortran = order == 'F';
    return order == 'C' || order == 'F' || array_is_row_major(array) ||
           python_fail(py,
                       "order \"%c\" depends on a layout in memory that is not known here: "
                       "use \"C\" or \"F\"",
                       order);
}

/* Any negative size stands for the rest, which nothing can settle beside a 0. */
static Value read_new_shape(Python *py, Value given) {
    Shape shape;
    if (!sizes_argument(py, given, &shape))
        return NO_VALUE;
    bool has_rest = false, has_zero = false;
    for (int i = 0; i < shape.rank; i++) {
        has_rest |= shape.dims[i] < 0;
        has_zero |= shape.dims[i] == 0;
        shape.dims[i] = shape.dims[i] < 0 ? -1 : shape.dims[i];
    }
    if (has_rest && has_zero)
        return refuse(py, "cannot reshape to %s: beside a size of 0, any would do for the -1",
                      dims_label(shape.dims, (size_t)shape.rank).text);
    return shape_value(py, &shape);
}

static Value np_reshape(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { A, SHAPE, ORDER };
    Value array = as_array(py, arguments[A], DTYPE_UNKNOWN);
    Value shape = read_new_shape(py, arguments[SHAPE]);
    bool is_fortran;
    if (!is_given(shape) || !read_is_fortran(py, arguments[ORDER], array, "CFA", &is_fortran))
        return NO_VALUE;
    if (!is_fortran)
        return reshaped(py, array, OP(py, "reshape", array, shape));
    Value backwards = python_item(py, shape, slice_new(py, NONE, NONE, int_value(-1)));
    return NP(py, "transpose", NP(py, "reshape", NP(py, "transpose", array), backwards));
}

/* The method also takes the sizes one by one. */
static Value reshape_method(Python *py, const Function *function, const Value *arguments) {
    const Sequence *sizes = sequence_of(arguments[1]);
    if (sizes->count == 0)
        return refuse(py, "reshape needs a shape");
    Value shape = sizes->count == 1 ? sizes->items[0] : arguments[1];
    return np_reshape(py, function, (const Value[]){arguments[0], shape, arguments[2]});
}

/* The variant says whether it always copies. */
static Value np_ravel(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    bool is_fortran;
    if (!read_is_fortran(py, arguments[1], array, "CFAK", &is_fortran) ||
        (is_fortran && !is_given(array = NP(py, "transpose", array))))
        return NO_VALUE;
    Value flat = array_rank(array) == 1 ? array_new(py, array_read(py, array))
                                        : OP(py, "reshape", array, int_value(-1));
    return function->variant ? flat : view_new(py, array, flat, (Derivation){DERIVED_BY_PACKING});
}

static Value np_squeeze(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (!is_given(array))
        return NO_VALUE;
    Axes axes = {0};
    const Shape *shape = is_some(arguments[1]) ? NULL : array_shape(py, array);
    for (int i = 0; shape && i < shape->rank; i++)
        if (shape->dims[i] == 1)
            axes.list[axes.count++] = i;
    if (!shape && !axes_argument(py, arguments[1], array_rank(array), &axes))
        return NO_VALUE;
    if (axes.count == 0)
        return array;
    return reshaped(py, array,
                    OP(py, "squeeze", array, tuple_of_integers(py, axes.list, axes.count)));
}

static Value np_expand_dims(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (!is_some(arguments[1]))
        return refuse(py, "expand_dims needs an axis");
    const Sequence *several = sequence_of(arguments[1]);
    size_t rank = is_given(array) ? (size_t)array_rank(array) + (several ? several->count : 1) : 0;
    Axes axes;
    return is_given(array) && (rank <= MAX_RANK || fail_rank(py)) &&
                   axes_argument(py, several ? arguments[1] : TUPLE(py, arguments[1]), (int)rank,
                                 &axes)
               ? with_new_axes(py, array, axes.set)
               : NO_VALUE;
}

/* In three dimensions, a vector lies along the second axis and a matrix along the first two. */
static Value at_least(Python *py, Value value, int rank) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (rank < 3 || !is_given(array) || array_rank(array) >= 3)
        return with_leading_axes(py, array, rank);
    array = with_leading_axes(py, array, 2);
    return with_new_axes(py, array, (AxisSet)1 << 2);
}

static Value np_atleast(Python *py, const Function *function, const Value *arguments) {
    const Sequence *given = sequence_of(arguments[0]);
    if (given->count == 1)
        return at_least(py, given->items[0], function->variant);
    Value all = tuple_new(py, given->items, given->count);
    for (size_t i = 0; is_given(all) && i < given->count; i++)
        if (!is_given(sequence_of(all)->items[i] =
                          at_least(py, given->items[i], function->variant)))
            return NO_VALUE;
    return all;
}

static Value np_broadcast_to(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Shape shape;
    if (!is_given(array) || !sizes_argument(py, arguments[1], &shape))
        return NO_VALUE;
    const Shape *from = array_shape(py, array);
    if (from && !shape_broadcasts_to(from, &shape))
        return refuse(py, "cannot broadcast shape %s to %s", numpy_shape_label(from).text,
                      dims_label(shape.dims, (size_t)shape.rank).text);
    array = array_is_scalar(array) ? array_copy(py, array) : array;
    Value contents = OP(py, "broadcast_to", array, shape_value(py, &shape));
    if (!is_given(contents))
        return NO_VALUE;
    AxisSet moves[MAX_RANK] = {0};
    for (int i = 0, added = shape.rank - array_rank(array); i < array_rank(array); i++)
        moves[added + i] = (AxisSet)1 << i;
    return view_moving(py, array, contents, moves, true);
}

static Value np_sliding_window_view(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { X, WINDOW_SHAPE, AXIS };
    Value array = as_array(py, arguments[X], DTYPE_UNKNOWN);
    const Shape *from = array_shape(py, array);
    Shape window, axes = {from ? from->rank : 0};
    for (int i = 0; i < axes.rank; i++)
        axes.dims[i] = i;
    if (!from || !sizes_argument(py, arguments[WINDOW_SHAPE], &window) ||
        (is_some(arguments[AXIS]) && !sizes_argument(py, arguments[AXIS], &axes)) ||
        (from->rank + window.rank > MAX_RANK && !fail_rank(py)))
        return NO_VALUE;
    if (window.rank != axes.rank)
        return refuse(py,
                      "window_shape has length %d: expected %d, with a size for each axis that "
                      "`axis` names, or else for every axis",
                      window.rank, axes.rank);
    Shape shape = *from;
    AxisSet moves[MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        moves[i] = (AxisSet)1 << i;
    for (int i = 0, axis; i < window.rank; i++) {
        if (!axis_argument(py, int_value(axes.dims[i]), from->rank, &axis))
            return NO_VALUE;
        if (window.dims[i] < 0 || window.dims[i] > shape.dims[axis] ||
            shape.dims[axis] - window.dims[i] == INT64_MAX)
            return refuse(py, "a window of %" PRId64 " does not fit axis %d of shape %s",
                          window.dims[i], axis, numpy_shape_label(from).text);
        shape.dims[axis] -= window.dims[i] - 1;
        moves[shape.rank] = moves[axis];
        shape.dims[shape.rank++] = window.dims[i];
    }
    return view_strided(py, array, &shape, moves);
}

const Function reshaping_functions[] = {
    {"reshape", "a, /, shape, order='C', *, copy!", np_reshape},
    {"ndarray.reshape", "a, *shape, order='C', copy!", reshape_method},
    {"ravel", "a, order='C'", np_ravel, .is_method = true},
    {"ndarray.flatten", "a, order='C'", np_ravel, .variant = true},
    {"squeeze", "a, axis=None", np_squeeze, .is_method = true},
    {"expand_dims", "a, axis", np_expand_dims},
    {"atleast_1d", "*arys", np_atleast, .variant = 1},
    {"atleast_2d", "*arys", np_atleast, .variant = 2},
    {"atleast_3d", "*arys", np_atleast, .variant = 3},
    {"broadcast_to", "array, shape, subok!", np_broadcast_to},
    {"lib.stride_tricks.sliding_window_view", "x, window_shape, axis=None, *, subok!, writeable!",
     np_sliding_window_view},
    {0},
};
