/* Putting arrays together, and cutting one into views. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/reshaping.h"
#include "api/program/numpy/subscript.h"
#include "api/program/numpy/views.h"

/* A list of its own, whose items the caller may replace. */
static Value parts_of(Python *py, Value given) {
    if (!sequence_of(given) && !is_array(given))
        return refuse(py, "expected a list or a tuple of arrays to join, and found a %s",
                      given.type ? given.type->name : "failure");
    const Sequence *items = python_items(py, given);
    if (items && items->count == 0)
        return refuse(py, "there is nothing to join: expected one or more arrays");
    return items ? list_new(py, items->items, items->count) : NO_VALUE;
}

/* Replaces each part with an array of the dtype that was asked for, or else that they promote to.
 */
static bool unify(Python *py, Sequence *parts, Value given_dtype) {
    DType dtype;
    if (!dtype_argument(py, given_dtype, &dtype) ||
        (!dtype && !result_dtype(py, parts->items, parts->count, &dtype)))
        return false;
    for (Value *part = parts->items; part < parts->items + parts->count; part++) {
        Value array = as_array(py, *part, DTYPE_UNKNOWN);
        if (is_given(array) && is_some(given_dtype) &&
            !can_cast_same_kind(array_dtype(array), dtype))
            return python_fail(py, "cannot join %s as %s: convert it with .astype first",
                               dtype_name(array_dtype(array)), dtype_name(dtype));
        if (!is_given(*part = as_array(py, is_weak(*part) ? *part : array, dtype)))
            return false;
    }
    return true;
}

/* `free` is the axis along which they may differ, or -1 if there is none. */
static bool check_shapes_agree(Python *py, const Sequence *parts, int free) {
    const Shape *first = array_traced_shape(parts->items[0]);
    for (size_t i = 1; i < parts->count; i++) {
        const Shape *shape = array_traced_shape(parts->items[i]);
        bool agrees = shape->rank == first->rank;
        for (int axis = 0; agrees && axis < shape->rank; axis++)
            agrees = axis == free || dim_agrees(shape->dims[axis], first->dims[axis]);
        if (agrees)
            continue;
        Label rule = {""};
        if (shape->rank != first->rank)
            label_append(&rule, "the same number of dimensions, as [:, None] or [None] may give");
        else if (free < 0)
            label_append(&rule, "the same shape. np.concatenate joins different lengths");
        else
            label_append(&rule, "the same size on every axis but %d", free);
        return task_fail(py->task, ERROR_BAD_SHAPE, py->at,
                         "cannot join shape %s, at index 0, with %s, at index %zu: expected %s",
                         numpy_shape_label(first).text, numpy_shape_label(shape).text, i,
                         rule.text);
    }
    return true;
}

/* By concat or stack, once the parts are unified. */
static Value join(Python *py, const char *op, Value list, Value given_axis) {
    const Sequence *parts = sequence_of(list);
    bool is_row_major = true, stacks = strcmp(op, "stack") == 0;
    int rank = array_rank(parts->items[0]) + stacks, axis;
    if (rank == 0)
        return refuse(py, "arrays with no axes cannot be concatenated: use np.stack or np.hstack");
    if (!axis_argument(py, is_given(given_axis) ? given_axis : int_value(0), rank, &axis) ||
        !check_shapes_agree(py, parts, stacks ? -1 : axis))
        return NO_VALUE;
    for (size_t i = 0; i < parts->count; i++)
        is_row_major &= array_is_row_major(parts->items[i]);
    return array_ordered(OP(py, op, list, int_value(axis)), is_row_major);
}

enum { ARRAYS, AXIS, OUT, DTYPE };

static Value np_concatenate(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value list = parts_of(py, arguments[ARRAYS]);
    Sequence *parts = sequence_of(list);
    if (!parts || !unify(py, parts, arguments[DTYPE]))
        return NO_VALUE;
    bool flattens = arguments[AXIS].type == &none_type;
    for (size_t i = 0; flattens && i < parts->count; i++)
        if (!is_given(parts->items[i] = NP(py, "ndarray.flatten", parts->items[i])))
            return NO_VALUE;
    return join(py, "concat", list, flattens ? NO_VALUE : arguments[AXIS]);
}

static Value np_stack(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value list = parts_of(py, arguments[ARRAYS]);
    Sequence *parts = sequence_of(list);
    for (size_t i = 0; parts && i < parts->count; i++)
        if (!is_given(parts->items[i] = as_array(py, parts->items[i], DTYPE_UNKNOWN)))
            return NO_VALUE;
    return parts && unify(py, parts, arguments[DTYPE]) ? join(py, "stack", list, arguments[AXIS])
                                                       : NO_VALUE;
}

/* The first three are the axis along which they join or cut. */
typedef enum Direction { VERTICAL, HORIZONTAL, DEEP, AS_COLUMNS } Direction;

static int axis_for(Direction direction, Value array) {
    return direction == AS_COLUMNS                             ? 1
           : direction == HORIZONTAL && array_rank(array) == 1 ? 0
                                                               : (int)direction;
}

static Value shaped_for(Python *py, Direction direction, Value part) {
    Value array = as_array(py, part, DTYPE_UNKNOWN);
    if (direction == DEEP)
        return NP(py, "atleast_3d", array);
    if (direction == AS_COLUMNS && is_given(array) && array_rank(array) == 1)
        return OP(py, "expand_dims", array, int_value(1));
    return with_leading_axes(py, array, direction == HORIZONTAL ? 1 : 2);
}

static Value np_stack_towards(Python *py, const Function *function, const Value *arguments) {
    Direction direction = (Direction)function->variant;
    Value list = parts_of(py, arguments[0]);
    Sequence *parts = sequence_of(list);
    for (size_t i = 0; parts && i < parts->count; i++)
        if (!is_given(parts->items[i] = shaped_for(py, direction, parts->items[i])))
            return NO_VALUE;
    return parts && unify(py, parts, direction < DEEP ? arguments[1] : NO_VALUE)
               ? join(py, "concat", list, int_value(axis_for(direction, parts->items[0])))
               : NO_VALUE;
}

static Value np_append(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value parts = TUPLE(py, as_array(py, arguments[0], DTYPE_UNKNOWN),
                        as_array(py, arguments[1], DTYPE_UNKNOWN));
    return NP(py, "concatenate", parts, is_given(arguments[2]) ? arguments[2] : NONE);
}

static bool append_piece(Python *py, Value pieces, Value array, int axis, Value start, Value stop) {
    Value piece = python_item(py, array, index_along(py, axis, slice_new(py, start, stop, NONE)));
    return is_given(piece) && list_append(py, pieces, piece);
}

/* An array of integers is read once, and not once for each cut. */
static Value split_at(Python *py, Value array, int axis, Value given) {
    if (is_array(given) && dtype_in(array_dtype(given), DTYPES_INTEGER))
        given = NP(py, "ndarray.tolist", given);
    const Sequence *cuts = python_items(py, given);
    Value pieces = cuts ? list_new(py, NULL, 0) : NO_VALUE;
    for (size_t i = 0; is_given(pieces) && i <= cuts->count; i++)
        if (!append_piece(py, pieces, array, axis, i > 0 ? cuts->items[i - 1] : NONE,
                          i < cuts->count ? cuts->items[i] : NONE))
            return NO_VALUE;
    return pieces;
}

/* If they cannot be equal, the first pieces are the longer. */
static Value split_into(Python *py, Value array, int axis, Value sections, bool must_be_equal) {
    const Shape *shape = array_shape(py, array);
    int64_t count;
    if (!shape || !python_integer(py, sections, "the number of sections", &count))
        return NO_VALUE;
    if (count < 1)
        return refuse(py, "cannot split into %" PRId64 " sections: expected 1 or more", count);
    int64_t size = shape->dims[axis] / count, longer = shape->dims[axis] % count;
    if (must_be_equal && longer > 0)
        return refuse(py,
                      "an axis of size %" PRId64 " does not split into %" PRId64 " equal "
                      "sections: np.array_split allows unequal ones",
                      shape->dims[axis], count);
    Value pieces = python_spend(py, (size_t)count) ? list_new(py, NULL, 0) : NO_VALUE;
    for (int64_t i = 0, start = 0, stop; is_given(pieces) && i < count; i++, start = stop) {
        stop = start + size + (i < longer);
        if (!append_piece(py, pieces, array, axis, int_value(start), int_value(stop)))
            return NO_VALUE;
    }
    return pieces;
}

/* The variant says whether sections must be equal. */
static Value np_split(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN), where = arguments[1];
    int axis;
    if (!operand_along_axis(py, &array, is_some(arguments[2]) ? arguments[2] : NO_VALUE,
                            int_value(0), &axis))
        return NO_VALUE;
    if (axis > 0 && !is_array(arguments[0]))
        return refuse(py, "NumPy measures a list along its first axis only: split np.array of it");
    bool is_count = is_array(where) ? array_rank(where) == 0 : !where.type->length;
    return is_count ? split_into(py, array, axis, where, function->variant)
                    : split_at(py, array, axis, where);
}

static Value np_split_towards(Python *py, const Function *function, const Value *arguments) {
    Direction direction = (Direction)function->variant;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (!is_given(array))
        return NO_VALUE;
    if (direction == VERTICAL && array_rank(array) < 2)
        return refuse(py, "vsplit takes two or more dimensions: use np.split");
    return NP(py, "split", array, arguments[1], int_value(axis_for(direction, array)));
}

#define JOINING "axis=0, out!, *, dtype=None, casting!"
#define SPLITTING "ary, indices_or_sections"

const Function joining_functions[] = {
    {"concatenate", "arrays, /, " JOINING, np_concatenate},
    {"concat", "arrays, /, " JOINING, np_concatenate},
    {"stack", "arrays, " JOINING, np_stack},
    {"vstack", "tup, *, dtype=None, casting!", np_stack_towards, .variant = VERTICAL},
    {"hstack", "tup, *, dtype=None, casting!", np_stack_towards, .variant = HORIZONTAL},
    {"dstack", "tup", np_stack_towards, .variant = DEEP},
    {"column_stack", "tup", np_stack_towards, .variant = AS_COLUMNS},
    {"append", "arr, values, axis=None", np_append},
    {"split", SPLITTING ", axis=0", np_split, .variant = true},
    {"array_split", SPLITTING ", axis=0", np_split},
    {"vsplit", SPLITTING, np_split_towards, .variant = VERTICAL},
    {"hsplit", SPLITTING, np_split_towards, .variant = HORIZONTAL},
    {"dsplit", SPLITTING, np_split_towards, .variant = DEEP},
    {0},
};
