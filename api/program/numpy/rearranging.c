/* Copies of an array with elements repeated, rotated, added or taken out. */
#include "api/program/numpy/assignment.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/reshaping.h"
#include "api/program/numpy/subscript.h"
#include "api/program/numpy/views.h"

static Value np_repeat(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = with_leading_axes(py, as_array(py, arguments[0], DTYPE_UNKNOWN), 1);
    int axis;
    if (!operand_along_axis(py, &array, arguments[2], NONE, &axis))
        return NO_VALUE;
    Value repeats = integer_operand(py, arguments[1], "repeats");
    return array_ordered(OP(py, "repeat", array, repeats, int_value(axis)), true);
}

static Value np_tile(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Shape reps;
    if (!sizes_argument(py, arguments[1], &reps))
        return NO_VALUE;
    Value array = with_leading_axes(py, as_array(py, arguments[0], DTYPE_UNKNOWN), reps.rank);
    if (!is_given(array))
        return NO_VALUE;
    Shape multiples = {array_rank(array)};
    for (int i = 0, added = multiples.rank - reps.rank; i < multiples.rank; i++)
        multiples.dims[i] = i < added ? 1 : reps.dims[i - added];
    return array_ordered(OP(py, "tile", array, shape_value(py, &multiples)),
                         array_is_row_major(array));
}

static Value np_roll(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { A, SHIFT, AXIS };
    Value array = as_array(py, arguments[A], DTYPE_UNKNOWN);
    Shape shifts, axes = {1};
    if (!is_given(array) || !sizes_argument(py, arguments[SHIFT], &shifts) ||
        (is_some(arguments[AXIS]) && !sizes_argument(py, arguments[AXIS], &axes)))
        return NO_VALUE;
    if (axes.rank == 0)
        return refuse(py, "roll takes one or more axes, or None");
    if (axes.rank == 1) /* the one axis takes every shift */
        for (; axes.rank < shifts.rank; axes.rank++)
            axes.dims[axes.rank] = axes.dims[0];
    bool flattens = !is_some(arguments[AXIS]) && array_rank(array) != 1;
    Value rolled = OP(py, "roll", flattens ? NP(py, "ndarray.flatten", array) : array,
                      shape_value(py, &shifts), shape_value(py, &axes));
    if (flattens)
        rolled = OP(py, "reshape", rolled, shape_value(py, array_shape(py, array)));
    return array_ordered(rolled, flattens || array_is_row_major(array));
}

/* The axis of an array that insert or delete changes. */
typedef struct Line {
    Value array;
    int axis;
    Shape shape;
    int64_t length;
} Line;

static bool read_line(Python *py, Value array, Value axis, Line *line) {
    line->array = array;
    const Shape *shape = operand_along_axis(py, &line->array, axis, NONE, &line->axis)
                             ? array_shape(py, line->array)
                             : NULL;
    if (!shape)
        return false;
    line->shape = *shape;
    line->length = shape->dims[line->axis];
    return true;
}

/* An index may reach `beyond` the last position. */
static bool read_position(Python *py, const Line *line, Value index, int beyond,
                          int64_t *position) {
    if (!python_integer(py, index, "obj", position))
        return false;
    if (*position < -line->length || *position - (int128_t)beyond >= line->length)
        return python_fail(py, "index %" PRId64 " is out of range for axis %d of shape %s",
                           *position, line->axis, numpy_shape_label(&line->shape).text);
    *position += *position < 0 ? line->length : 0;
    return true;
}

static Value take_from(Python *py, const Line *line, Value part) {
    return python_item(py, line->array, index_along(py, line->axis, part));
}

static Value zeros_of_length(Python *py, const Line *line, int64_t length) {
    Shape shape = line->shape;
    shape.dims[line->axis] = length;
    return OP_AS(py, array_dtype(line->array), "zeros", shape_value(py, &shape));
}

/* With `middle` in place of the positions from `start` up to `stop`. */
static Value spliced(Python *py, const Line *line, int64_t start, int64_t stop, Value middle) {
    Value before = take_from(py, line, slice_new(py, NONE, int_value(start), NONE));
    Value after = take_from(py, line, slice_new(py, int_value(stop), NONE, NONE));
    return OP(py, "concat", TUPLE(py, before, middle, after), int_value(line->axis));
}

/* A mask of some length that is true except at `index`. */
static Value all_but(Python *py, int64_t length, Value index) {
    Value mask = OP_AS(py, DTYPE_BOOL, "ones", int_value(length));
    return array_set_item(py, mask, TUPLE(py, index), bool_value(false)) ? mask : NO_VALUE;
}

static Value np_delete(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { ARR, OBJ, AXIS };
    Value obj = arguments[OBJ];
    Line line;
    int64_t position;
    if (!read_line(py, arguments[ARR], arguments[AXIS], &line))
        return NO_VALUE;
    if (obj.type == &int_type)
        return read_position(py, &line, obj, 0, &position)
                   ? spliced(py, &line, position, position + 1, zeros_of_length(py, &line, 0))
                   : NO_VALUE;
    const Traced *traced = obj.type == &slice_type ? NULL : array_read(py, obj);
    if (traced && traced->dtype == DTYPE_BOOL && traced->shape.rank != 1)
        return refuse(py, "a mask for delete has shape %s: expected one dimension",
                      numpy_shape_label(&traced->shape).text);
    return OP(py, "boolean_mask", line.array, all_but(py, line.length, obj), int_value(line.axis));
}

/* All the values go before one position. After a scalar, their first axis is the one to insert. */
static Value insert_together(Python *py, const Line *line, Value index, Value values) {
    int64_t position;
    if (!read_position(py, line, NP(py, "reshape", index, tuple_new(py, NULL, 0)), 1, &position))
        return NO_VALUE;
    values = with_leading_axes(py, values, line->shape.rank);
    if (array_rank(index) == 0)
        values = NP(py, "moveaxis", values, int_value(0), int_value(line->axis));
    const Shape *shape = array_shape(py, values);
    Value block = shape ? zeros_of_length(py, line, shape->dims[line->axis]) : NO_VALUE;
    return array_set_item(py, block, ELLIPSIS, values)
               ? spliced(py, line, position, position, block)
               : NO_VALUE;
}

/* Each value lands further on by the number of values that go before it. */
static Value insert_apart(Python *py, const Line *line, Value indices, int64_t count,
                          Value values) {
    if (line->length > INT64_MAX - count)
        return refuse(py, "insert would make axis %d longer than the limit", line->axis);
    Value from_end = OP(py, "add", indices, int_value(line->length));
    indices = OP(py, "where", OP(py, "less", indices, int_value(0)), from_end, indices);
    Value places = OP(py, "add", indices, OP(py, "argsort", OP(py, "argsort", indices)));
    Value grown = zeros_of_length(py, line, line->length + count);
    Value others = all_but(py, line->length + count, places);
    return array_set_item(py, grown, index_along(py, line->axis, places), values) &&
                   array_set_item(py, grown, index_along(py, line->axis, others), line->array)
               ? array_new(py, array_read(py, grown))
               : NO_VALUE;
}

static Value np_insert(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { ARR, OBJ, INSERTED, AXIS };
    Line line;
    if (!read_line(py, arguments[ARR], arguments[AXIS], &line))
        return NO_VALUE;
    const Traced *given =
        arguments[OBJ].type == &slice_type ? NULL : array_read(py, arguments[OBJ]);
    if (!given || given->dtype == DTYPE_BOOL || given->shape.rank > 1)
        return refuse(py, "insert takes an integer for obj, or a flat list of them");
    Value indices = integer_operand(py, arguments[OBJ], "obj");
    Value values = assigned_value(py, arguments[INSERTED], array_dtype(line.array));
    const Shape *shape = is_given(values) ? array_shape(py, indices) : NULL;
    if (!shape)
        return NO_VALUE;
    if (shape_count(shape) == 1)
        return insert_together(py, &line, indices, values);
    if (array_dtype(indices) != DTYPE_INT64)
        return refuse(py, "obj has dtype float64: expected integers, as .astype(int) gives");
    return insert_apart(py, &line, indices, shape->dims[0], values);
}

const Function rearranging_functions[] = {
    {"repeat", "a, repeats, axis=None", np_repeat, .is_method = true},
    {"tile", "A, reps", np_tile},
    {"roll", "a, shift, axis=None", np_roll},
    {"delete", "arr, obj, axis=None", np_delete},
    {"insert", "arr, obj, values, axis=None", np_insert},
    {0},
};
