#include "api/program/numpy/assignment.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/indexing.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/views.h"
#include "core/tensor/broadcast.h"

Value assigned_value(Python *py, Value value, DType dtype) {
    if (dtype == DTYPE_STRING)
        return refuse(py, "NumPy cuts a string that is put into an array to that array's width, "
                          "which is not kept here: use np.where or np.concatenate");
    return as_array(py, value, dtype);
}

/* Drops the value's leading axes of size 1 that the target lacks, and checks the rest. */
static Value fit_value(Python *py, Value value, const Shape *target) {
    const Shape *shape = array_traced_shape(value);
    int extra = shape->rank > target->rank ? shape->rank - target->rank : 0;
    int64_t axes[MAX_RANK];
    Shape rest = {shape->rank - extra};
    memcpy(rest.dims, shape->dims + extra, (size_t)rest.rank * sizeof *rest.dims);
    bool fits = shape_broadcasts_to(&rest, target);
    for (int i = 0; i < extra; i++) {
        axes[i] = i;
        fits &= dim_agrees(shape->dims[i], 1);
    }
    if (!fits)
        return refuse(py,
                      "cannot assign a value of shape %s to a part of shape %s: expected one "
                      "that broadcasts to it",
                      numpy_shape_label(shape).text, numpy_shape_label(target).text);
    return extra ? NP(py, "squeeze", value, tuple_of_integers(py, axes, (size_t)extra)) : value;
}

/* Unlike an array, a list may have no further axes, and nor may the value of a single element. */
static bool assign_to_view(Python *py, Value array, const Subscript *subscript, Value value,
                           bool is_list) {
    Value view = subscript_apply(py, array, subscript);
    if (!is_given(view))
        return false;
    if ((is_list || subscript->is_element) && array_rank(value) > array_rank(view))
        return python_fail(py,
                           "cannot assign a value of shape %s to a part of shape %s: expected "
                           "no more dimensions than that has",
                           numpy_shape_label(array_traced_shape(value)).text,
                           numpy_shape_label(array_traced_shape(view)).text);
    value = fit_value(py, value, array_traced_shape(view));
    return is_given(value) && view_assign(py, view, value);
}

/* `array[:, mask] = value`, where every row gets the same. The mask starts at the axis `first`. */
static bool assign_where(Python *py, Value array, int first, Value mask, Value value) {
    const Shape *shape = array_shape(py, array);
    if (!shape || !check_mask_shape(py, mask, shape, first))
        return false;
    Shape row = {0}, column = *shape;
    for (int i = 0; i < first; i++)
        column.dims[i] = 1;
    for (int i = first + array_rank(mask); i < shape->rank; i++) {
        row.dims[row.rank++] = shape->dims[i];
        column.dims[i] = 1;
    }
    if (!is_given(value = fit_value(py, value, &row)))
        return false;
    if (row.rank > 0)
        mask = OP(py, "reshape", mask, shape_value(py, &column));
    if (!shape_is_known(array_traced_shape(value)))
        value = OP(py, "broadcast_to", value, shape_value(py, &row));
    return array_write(py, array, array_read(py, OP(py, "where", mask, value, array)));
}

/* The positions that a subscript picks among the first axes of an array, which have the shape
 * `leading`. In general they are what it picks from an array of the positions themselves. */
static Value picked_positions(Python *py, Value array, const Shape *leading,
                              const Subscript *subscript) {
    bool is_direct = subscript->advanced == subscript->count;
    for (int i = 0; i < subscript->count; i++)
        is_direct &= subscript->parts[i].span > 0;
    if (is_direct)
        return subscript_positions(py, array, 0, subscript);
    Value all = OP_AS(py, DTYPE_INT64, "range", int_value(0), int_value(shape_count(leading)));
    all = OP(py, "reshape", all, shape_value(py, leading));
    return is_given(all) ? subscript_apply(py, all, subscript) : NO_VALUE;
}

/* Treats the axes that the subscript spans as one, and replaces rows along it. */
static bool assign_scattered(Python *py, Value array, const Subscript *subscript, Value value) {
    const Shape *shape = array_shape(py, array);
    if (!shape)
        return false;
    Shape leading = *shape;
    leading.rank = 0;
    for (int i = 0; i < subscript->count; i++)
        leading.rank += subscript->parts[i].span;
    Value positions = picked_positions(py, array, &leading, subscript);
    if (!is_given(positions))
        return false;
    Shape rows = {1, {(int64_t)shape_count(&leading)}}, picked = *array_traced_shape(positions);
    if (picked.rank + shape->rank - leading.rank > MAX_RANK)
        return python_fail(py, "the index passes the limit of %d dimensions", MAX_RANK);
    for (int i = leading.rank; i < shape->rank; i++)
        rows.dims[rows.rank++] = picked.dims[picked.rank++] = shape->dims[i];
    Value updated =
        OP(py, "tensor_scatter_nd_update", OP(py, "reshape", array, shape_value(py, &rows)),
           OP(py, "expand_dims", positions, int_value(-1)), fit_value(py, value, &picked));
    return array_write(py, array,
                       array_read(py, OP(py, "reshape", updated, shape_value(py, shape))));
}

static bool assign_to_mask(Python *py, Value array, const Subscript *subscript, Value value) {
    int first = subscript->count - 1;
    Value mask = subscript->parts[first].array;
    int row_rank = array_rank(array) - first - array_rank(mask);
    if (array_rank(value) <= row_rank)
        return assign_where(py, array, first, mask, value);
    if (first > 0)
        return assign_scattered(py, array, subscript, value);
    if (row_rank == 0 && array_rank(value) > 1)
        return python_fail(py,
                           "cannot assign a value of shape %s to a mask's elements: expected "
                           "a scalar or one dimension",
                           numpy_shape_label(array_traced_shape(value)).text);
    if (row_rank == 0 && arrays_may_overlap(array, value))
        return python_fail(py, "the value shares memory with the array, so NumPy's answer depends "
                               "on the order of its copying: assign a .copy()");
    return assign_scattered(py, array, subscript, value);
}

/* Whether the subscript is a mask, after any axes that it takes whole. */
static bool ends_in_mask(const Subscript *subscript) {
    const SubscriptPart *last = &subscript->parts[subscript->count - 1];
    for (const SubscriptPart *part = subscript->parts; part < last; part++)
        if (part->kind != PART_SLICE || is_given(part->bounds[0]) || is_given(part->bounds[1]) ||
            is_given(part->bounds[2]))
            return false;
    return last->kind == PART_MASK;
}

bool array_set_item(Python *py, Value array, Value index, Value value) {
    if (!is_given(array))
        return false;
    if (array_is_scalar(array))
        return python_fail(py, "a NumPy scalar cannot be assigned to: use np.where, or np.array "
                               "to make an array of it");
    Subscript subscript;
    DType dtype = array_dtype(array);
    if (!subscript_read(py, index, array_rank(array), &subscript))
        return false;
    Value converted =
        assigned_value(py, subscript.advanced ? value : as_stored(py, value, dtype), dtype);
    if (!is_given(converted))
        return false;
    if (!subscript.advanced)
        return assign_to_view(py, array, &subscript, converted, !is_array(value));
    return ends_in_mask(&subscript) ? assign_to_mask(py, array, &subscript, converted)
                                    : assign_scattered(py, array, &subscript, converted);
}
