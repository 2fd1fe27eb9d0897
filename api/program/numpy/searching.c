/* Finding the positions of elements, and taking the elements at positions. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/views.h"

static Value argwhere(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value a = as_array(py, arguments[0], DTYPE_UNKNOWN);
    bool is_text = is_given(a) && array_dtype(a) == DTYPE_STRING;
    return OP(py, "where", is_text ? OP(py, "not_equal", a, str_value("")) : a);
}

static Value flatnonzero(Python *py, const Function *function, const Value *arguments) {
    Value flat = NP(py, "ravel", arguments[0]);
    return OP(py, "squeeze", argwhere(py, function, &flat), int_value(1));
}

static Value nonzero(Python *py, const Function *function, const Value *arguments) {
    Value a = as_array(py, arguments[0], DTYPE_UNKNOWN), columns[MAX_RANK];
    if (!is_given(a))
        return NO_VALUE;
    if (array_rank(a) == 0)
        return refuse(py, "a scalar has no positions to give: use np.atleast_1d first");
    Value coordinates = argwhere(py, function, &a);
    for (int axis = 0; axis < array_rank(a); axis++)
        columns[axis] = with_gaps(OP(py, "gather", coordinates, int_value(axis), int_value(1)));
    return tuple_new(py, columns, (size_t)array_rank(a));
}

/* `a[:, :, index]`, with the index at `axis`, as an array that shares no memory with `a`. */
static Value pick_along(Python *py, Value a, int axis, Value index) {
    Value indices[MAX_RANK];
    for (int i = 0; i < axis; i++)
        indices[i] = slice_new(py, NONE, NONE, NONE);
    indices[axis] = index;
    return array_new(py,
                     array_read(py, python_item(py, a, tuple_new(py, indices, (size_t)axis + 1))));
}

static Value take(Python *py, const Function *function, const Value *arguments) {
    enum { A, INDICES, AXIS, OUT, MODE };
    (void)function;
    Value a = NP(py, "atleast_1d", arguments[A]);
    Text mode = text_of("raise");
    int axis;
    if (!operand_along_axis(py, &a, arguments[AXIS], NONE, &axis) ||
        (is_some(arguments[MODE]) && !python_text(py, arguments[MODE], "mode", &mode)))
        return NO_VALUE;
    Value indices = integer_operand(py, arguments[INDICES], "indices");
    if (text_is(mode, "raise"))
        return pick_along(py, a, axis, indices);
    if (!text_is(mode, "wrap") && !text_is(mode, "clip"))
        return refuse(py, "mode is '%s': expected 'raise', 'wrap' or 'clip'",
                      text_label(mode).text);
    const Shape *shape = array_shape(py, a);
    if (!shape)
        return NO_VALUE;
    int64_t length = shape->dims[axis] > 0 ? shape->dims[axis] : 1; /* gather refuses the 0 */
    indices = text_is(mode, "wrap")
                  ? OP(py, "floormod", indices, int_value(length))
                  : OP(py, "clip_by_value", indices, int_value(0), int_value(length - 1));
    return OP(py, "gather", a, indices, int_value(axis));
}

static Value compress(Python *py, const Function *function, const Value *arguments) {
    enum { CONDITION, A, AXIS };
    (void)function;
    Value kept = NP(py, "flatnonzero", vector_operand(py, arguments[CONDITION], "condition"));
    return NP(py, "take", arguments[A], kept, arguments[AXIS]);
}

static Value extract(Python *py, const Function *function, const Value *arguments) {
    enum { CONDITION, ARR };
    (void)function;
    return NP(py, "take", arguments[ARR], NP(py, "flatnonzero", arguments[CONDITION]));
}

/* The index that has `indices` at `axis`, and goes through each of the other axes of `a`. */
static Value index_along(Python *py, Value a, Value indices, int axis) {
    if (!is_array(indices))
        return refuse(py, "indices is a %s: expected an array, as np.array gives",
                      indices.type->name);
    int rank = array_rank(a);
    if (array_rank(indices) != rank || array_dtype(indices) == DTYPE_BOOL)
        return refuse(py,
                      "indices is %s of shape %s: expected integers with %d dimension%s, as "
                      "arr has. For those of argmax or argmin, give it keepdims=True",
                      dtype_name(array_dtype(indices)),
                      numpy_shape_label(array_traced_shape(indices)).text, rank,
                      rank == 1 ? "" : "s");
    const Shape *shape = rank > 1 ? array_shape(py, a) : array_traced_shape(a);
    Value parts[MAX_RANK];
    for (int i = 0; shape && i < rank; i++) {
        Shape column = {rank - i, {shape->dims[i]}};
        for (int j = 1; j < column.rank; j++)
            column.dims[j] = 1;
        parts[i] = i == axis ? indices
                             : OP(py, "reshape", NP(py, "arange", int_value(shape->dims[i])),
                                  shape_value(py, &column));
    }
    return shape ? tuple_new(py, parts, (size_t)rank) : NO_VALUE;
}

static Value take_along_axis(Python *py, const Function *function, const Value *arguments) {
    enum { ARR, INDICES, AXIS };
    (void)function;
    Value arr = arguments[ARR];
    int axis;
    if (!is_array(arr))
        return refuse(py, "arr is a %s: expected an array, as np.array gives", arr.type->name);
    if (!operand_along_axis(py, &arr, arguments[AXIS], int_value(-1), &axis))
        return NO_VALUE;
    return python_item(py, arr, index_along(py, arr, arguments[INDICES], axis));
}

static Value put_along_axis(Python *py, const Function *function, const Value *arguments) {
    enum { ARR, INDICES, VALUES, AXIS };
    (void)function;
    Value arr = arguments[ARR];
    int axis;
    if (!is_array(arr))
        return refuse(py, "arr is a %s: expected an array to write into", arr.type->name);
    if (!axis_argument(py, arguments[AXIS], array_rank(arr), &axis))
        return NO_VALUE;
    Value index = index_along(py, arr, arguments[INDICES], axis);
    return is_given(index) && array_type.set_item(py, arr, index, arguments[VALUES]) ? NONE
                                                                                     : NO_VALUE;
}

static Value unravel_index(Python *py, const Function *function, const Value *arguments) {
    enum { INDICES, SHAPE, ORDER };
    (void)function;
    Text order = text_of("C");
    Shape shape;
    if (!sizes_argument(py, arguments[SHAPE], &shape) ||
        (is_some(arguments[ORDER]) && !python_text(py, arguments[ORDER], "order", &order)))
        return NO_VALUE;
    bool reverses = text_is(order, "F");
    if (!reverses && !text_is(order, "C"))
        return refuse(py, "order is '%s': expected 'C' or 'F'", text_label(order).text);
    if (shape.rank == 0)
        return refuse(py, "shape is (): expected at least one dimension");
    Value sizes[MAX_RANK], parts[MAX_RANK];
    for (int i = 0; i < shape.rank; i++)
        sizes[reverses ? shape.rank - 1 - i : i] = int_value(shape.dims[i]);
    Value indices = integer_operand(py, as_array(py, arguments[INDICES], DTYPE_UNKNOWN), "indices");
    Value coordinates = OP(py, "unravel_index", indices, tuple_new(py, sizes, (size_t)shape.rank));
    for (int i = 0; i < shape.rank; i++)
        parts[reverses ? shape.rank - 1 - i : i] =
            with_gaps(OP(py, "gather", coordinates, int_value(i)));
    return tuple_new(py, parts, (size_t)shape.rank);
}

const Function searching_functions[] = {
    {"nonzero", "a", nonzero, .is_method = true},
    {"flatnonzero", "a", flatnonzero},
    {"argwhere", "a", argwhere},
    {"take", "a, indices, axis=None, out!, mode='raise'", take, .is_method = true},
    {"compress", "condition, a, axis=None, out!", compress},
    {"extract", "condition, arr", extract},
    {"take_along_axis", "arr, indices, axis=-1", take_along_axis},
    {"put_along_axis", "arr, indices, values, axis", put_along_axis},
    {"unravel_index", "indices, shape, order='C'", unravel_index},
    {0},
};
