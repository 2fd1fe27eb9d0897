/* Views that put an array's axes in another order, or turn some of them round. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/views.h"

/* `order` holds, for each axis of the result, the array's axis that it is. */
static Value transposed(Python *py, Value array, const int64_t *order) {
    int rank = array_rank(array);
    AxisSet moves[MAX_RANK];
    bool is_same = true;
    for (int i = 0; i < rank; i++) {
        moves[i] = (AxisSet)1 << order[i];
        is_same &= order[i] == i;
    }
    if (is_same)
        return array;
    return view_moving(py, array,
                       OP(py, "transpose", array, tuple_of_integers(py, order, (size_t)rank)),
                       moves, false);
}

static Value np_transpose(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Axes axes;
    if (!is_given(array) || !axes_argument(py, arguments[1], array_rank(array), &axes))
        return NO_VALUE;
    if (axes.count != (size_t)array_rank(array))
        return refuse(py, "axes has length %zu: expected each of the array's %d axes", axes.count,
                      array_rank(array));
    for (size_t i = 0; !is_some(arguments[1]) && i < axes.count; i++)
        axes.list[i] = (int64_t)(axes.count - 1 - i);
    return transposed(py, array, axes.list);
}

/* The method also takes the axes one by one. */
static Value transpose_method(Python *py, const Function *function, const Value *arguments) {
    const Sequence *given = sequence_of(arguments[1]);
    Value axes = given->count == 0 ? NONE : given->count == 1 ? given->items[0] : arguments[1];
    return np_transpose(py, function, (const Value[]){arguments[0], axes});
}

static Value np_swapaxes(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    int first, second;
    if (!is_given(array) || !axis_argument(py, arguments[1], array_rank(array), &first) ||
        !axis_argument(py, arguments[2], array_rank(array), &second))
        return NO_VALUE;
    int64_t order[MAX_RANK];
    for (int i = 0; i < MAX_RANK; i++)
        order[i] = i == first ? second : i == second ? first : i;
    return transposed(py, array, order);
}

static Value np_matrix_transpose(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (is_given(array) && array_rank(array) < 2)
        return refuse(py, "a matrix transpose takes two or more dimensions, and this array has %d",
                      array_rank(array));
    return NP(py, "swapaxes", array, int_value(-1), int_value(-2));
}

static Value np_moveaxis(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Axes from, to;
    if (!is_given(array) || !axes_argument(py, arguments[1], array_rank(array), &from) ||
        !axes_argument(py, arguments[2], array_rank(array), &to))
        return NO_VALUE;
    if (from.count != to.count || !is_some(arguments[1]) || !is_some(arguments[2]))
        return refuse(py, "moveaxis takes as many axes in source as in destination");
    int64_t order[MAX_RANK] = {0};
    for (size_t i = 0; i < from.count; i++)
        order[to.list[i]] = from.list[i];
    for (int i = 0, staying = 0; i < array_rank(array); i++) {
        if (axis_in(i, to.set))
            continue;
        while (axis_in(staying, from.set))
            staying++;
        order[i] = staying++;
    }
    return transposed(py, array, order);
}

static Value flipped(Python *py, Value array, AxisSet axes) {
    if (!is_given(array))
        return NO_VALUE;
    Value parts[MAX_RANK];
    for (int i = 0; i < array_rank(array); i++)
        parts[i] = slice_new(py, NONE, NONE, axis_in(i, axes) ? int_value(-1) : NONE);
    return python_item(py, array, tuple_new(py, parts, (size_t)array_rank(array)));
}

static Value np_flip(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    Axes axes;
    return is_given(array) && axes_argument(py, arguments[1], array_rank(array), &axes)
               ? flipped(py, array, axes.set)
               : NO_VALUE;
}

static Value np_flip_one(Python *py, const Function *function, const Value *arguments) {
    return NP(py, "flip", arguments[0], int_value(function->variant));
}

static Value np_rot90(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { M, K, AXES };
    Value array = as_array(py, arguments[M], DTYPE_UNKNOWN);
    Value plane =
        is_given(arguments[AXES]) ? arguments[AXES] : TUPLE(py, int_value(0), int_value(1));
    int64_t k = 1;
    Axes axes;
    if (!is_given(array) || !axes_argument(py, plane, array_rank(array), &axes) ||
        (is_given(arguments[K]) && !python_integer(py, arguments[K], "k", &k)))
        return NO_VALUE;
    if (axes.count != 2 || !is_some(plane))
        return refuse(py, "rot90 takes two axes");
    const AxisSet reversed[] = {0, (AxisSet)1 << axes.list[1], axes.set,
                                (AxisSet)1 << axes.list[0]};
    array = flipped(py, array, reversed[(uint64_t)k % 4]);
    return k % 2 ? NP(py, "swapaxes", array, int_value(axes.list[0]), int_value(axes.list[1]))
                 : array;
}

const Function transposing_functions[] = {
    {"transpose", "a, axes=None", np_transpose},
    {"permute_dims", "a, axes=None", np_transpose},
    {"ndarray.transpose", "a, *axes", transpose_method},
    {"matrix_transpose", "x, /", np_matrix_transpose},
    {"swapaxes", "a, axis1, axis2", np_swapaxes, .is_method = true},
    {"moveaxis", "a, source, destination", np_moveaxis},
    {"flip", "m, axis=None", np_flip},
    {"flipud", "m", np_flip_one, .variant = 0},
    {"fliplr", "m", np_flip_one, .variant = 1},
    {"rot90", "m, k=1, axes=(0, 1)", np_rot90},
    {0},
};
