#include "api/program/numpy/indexing.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/selection.h"
#include "api/program/numpy/views.h"
#include "core/tensor/broadcast.h"

#include <stdio.h>

enum { MAX_PART_BYTES = 3 * sizeof "-9223372036854775807:" };

/* A slice being written, as the op `index` takes it. */
typedef struct SliceText {
    char bytes[(MAX_SUBSCRIPT_PARTS + MAX_RANK) * MAX_PART_BYTES];
    size_t length;
    size_t needed; /* its length without the whole axes at its end */
    int axes;      /* of the result, so far */
} SliceText;

static void write_word(SliceText *text, const char *word) {
    text->length += (size_t)sprintf(text->bytes + text->length, "%s", word);
}

static void write_whole_axes(SliceText *text, int count) {
    for (int i = 0; i < count; i++)
        write_word(text, ":,");
    text->axes += count;
}

static void write_bounds(SliceText *text, const SubscriptPart *part) {
    int count = part->kind == PART_INTEGER ? 1 : 2 + is_given(part->bounds[2]);
    size_t start = text->length;
    for (int i = 0; i < count; i++) {
        if (is_given(part->bounds[i]))
            text->length += (size_t)sprintf(text->bytes + text->length, "%" PRId64,
                                            (int64_t)part->bounds[i].integer);
        write_word(text, i + 1 < count ? ":" : ",");
    }
    if (memcmp(text->bytes + start, ":,", 2) != 0)
        text->needed = text->length - 1;
    text->axes += part->kind == PART_SLICE;
}

/* An advanced part keeps its axes for later, and a mask with none makes one. */
static void write_part(SliceText *text, const SubscriptPart *part) {
    if (part->span == 0) {
        write_word(text, "None,");
        text->needed = text->length - 1;
        text->axes++;
    } else if (part_is_advanced(part)) {
        write_whole_axes(text, part->span);
    } else {
        write_bounds(text, part);
    }
}

static Value view_sliced(Python *py, Value array, const SliceText *text) {
    Text slice = {task_copy_string(py->task, text->bytes, text->needed), text->needed};
    const Traced *traced = array_read(py, array);
    if (!traced || !slice.bytes)
        return NO_VALUE;
    Value contents = slice.length ? select_from_sorted(py, traced, slice) : array_new(py, traced);
    if (!is_given(contents))
        contents = OP(py, "index", array, {&str_type, .text = slice});
    return view_new(py, array, contents, (Derivation){DERIVED_BY_SLICE, .slice = slice});
}

/* Indices along an axis, as positions that are in range. */
static Value resolve(Python *py, Value indices, Value array, int axis) {
    if (!is_given(array))
        return NO_VALUE;
    int64_t size = array_traced_shape(array)->dims[axis];
    return OP(py, "resolve_indices", indices,
              size == UNKNOWN ? OP(py, "gather", OP(py, "shape", array), int_value(axis))
                              : int_value(size));
}

static Value view_picked(Python *py, Value array, int axis, Value index) {
    Value position = resolve(py, index, array, axis);
    Value contents = OP(py, "gather", array, position, int_value(axis));
    return view_new(
        py, array, contents,
        (Derivation){DERIVED_BY_PICK, .axis = axis, .position = array_read(py, position)});
}

/* Applies all but the advanced parts, and gives the axis at which each part then starts. It may
 * give the array itself if there are advanced parts. */
static Value apply_basic_parts(Python *py, Value array, const Subscript *subscript, int *starts) {
    SliceText text;
    text.length = text.needed = text.axes = 0;
    for (int i = 0; i < subscript->count; i++) {
        const SubscriptPart *part = &subscript->parts[i];
        starts[i] = text.axes;
        if (part->kind != PART_SCALAR) {
            write_part(&text, part);
            continue;
        }
        array = text.needed ? view_sliced(py, array, &text) : array;
        array = view_picked(py, array, starts[i], part->array);
        if (!is_given(array))
            return NO_VALUE;
        text.length = text.needed = text.axes = 0;
        write_whole_axes(&text, starts[i]);
    }
    return text.needed || !subscript->advanced ? view_sliced(py, array, &text) : array;
}

/* Of the array that the basic parts leave. */
static int axes_of(const SubscriptPart *part) {
    return part->span > 0 ? part->span : 1;
}

static Value mask_of(Python *py, const SubscriptPart *part) {
    return part->span > 0 ? part->array : OP(py, "expand_dims", part->array, int_value(0));
}

bool check_mask_shape(Python *py, Value mask, const Shape *shape, int axis) {
    const Shape *own = array_shape(py, mask);
    for (int i = 0; own && i < own->rank; i++)
        if (own->dims[i] != shape->dims[axis + i])
            return python_fail(py,
                               "a mask of shape %s does not match the array's shape %s from "
                               "axis %d on",
                               numpy_shape_label(own).text, numpy_shape_label(shape).text, axis);
    return own != NULL;
}

static Value true_positions(Python *py, Value mask, const Shape *shape, int axis) {
    if (!check_mask_shape(py, mask, shape, axis))
        return NO_VALUE;
    Value flat = int_value(-1);
    return OP(py, "reshape", OP(py, "where", OP(py, "reshape", mask, flat)), flat);
}

static bool check_broadcast(Python *py, Value earlier, Value later) {
    const Shape *a = array_traced_shape(earlier), *b = array_traced_shape(later);
    return shape_broadcast(&(Shape){0}, a, b) ||
           python_fail(py,
                       "index arrays of shapes %s and %s do not broadcast together: for every "
                       "combination of them, use np.ix_",
                       numpy_shape_label(a).text, numpy_shape_label(b).text);
}

Value subscript_positions(Python *py, Value array, int axis, const Subscript *subscript) {
    const Shape *shape = array_shape(py, array);
    Value positions = NO_VALUE;
    for (int i = 0; shape && i < subscript->count; i++) {
        const SubscriptPart *part = &subscript->parts[i];
        if (!part_is_advanced(part))
            continue;
        Value own = part->kind == PART_MASK ? true_positions(py, mask_of(py, part), shape, axis)
                                            : resolve(py, part->array, array, axis);
        if (!is_given(own) || (is_given(positions) && !check_broadcast(py, positions, own)))
            return NO_VALUE;
        Value size = int_value(shape_product(shape, axis, axis + axes_of(part)));
        positions =
            is_given(positions) ? OP(py, "add", OP(py, "multiply", positions, size), own) : own;
        axis += axes_of(part);
    }
    return positions;
}

/* Puts the axes of the advanced parts first. */
static Value bring_forward(Python *py, Value array, const Subscript *subscript, const int *starts) {
    int64_t order[MAX_RANK];
    size_t count = 0;
    AxisSet moved = 0;
    for (int i = 0; i < subscript->count; i++) {
        const SubscriptPart *part = &subscript->parts[i];
        for (int axis = starts[i]; part_is_advanced(part) && axis < starts[i] + axes_of(part);
             axis++) {
            order[count++] = axis;
            moved |= (AxisSet)1 << axis;
        }
    }
    for (int axis = 0; axis < array_rank(array); axis++)
        if (!axis_in(axis, moved))
            order[count++] = axis;
    return OP(py, "transpose", array, tuple_of_integers(py, order, count));
}

/* Several advanced parts pick from their axes as from one. */
static Value gather_jointly(Python *py, Value array, int axis, const Subscript *subscript) {
    Value positions = subscript_positions(py, array, axis, subscript);
    const Shape *shape = is_given(positions) ? array_shape(py, array) : NULL;
    if (!shape)
        return NO_VALUE;
    int end = axis;
    for (int i = 0; i < subscript->count; i++)
        end += part_is_advanced(&subscript->parts[i]) ? axes_of(&subscript->parts[i]) : 0;
    Shape merged = *shape;
    merged.dims[axis] = (int64_t)shape_product(shape, axis, end);
    merged.rank = axis + 1;
    while (end < shape->rank)
        merged.dims[merged.rank++] = shape->dims[end++];
    return OP(py, "gather", OP(py, "reshape", array, shape_value(py, &merged)), positions,
              int_value(axis));
}

Value subscript_apply(Python *py, Value array, const Subscript *subscript) {
    int starts[MAX_SUBSCRIPT_PARTS] = {0}, first = 0;
    array = apply_basic_parts(py, array, subscript, starts);
    if (!is_given(array) || !subscript->advanced)
        return array;
    while (!part_is_advanced(&subscript->parts[first]))
        first++;
    const SubscriptPart *part = &subscript->parts[first];
    int axis = subscript->is_scattered ? 0 : starts[first];
    if (subscript->is_scattered && !is_given(array = bring_forward(py, array, subscript, starts)))
        return NO_VALUE;
    if (subscript->advanced > 1)
        return gather_jointly(py, array, axis, subscript);
    const Shape *shape = array_traced_shape(array);
    if (part->kind == PART_MASK && part->span > 0 && shape_is_known(shape) &&
        shape_is_known(array_traced_shape(part->array)) &&
        !check_mask_shape(py, part->array, shape, axis))
        return NO_VALUE;
    Value picked =
        part->kind == PART_MASK
            ? OP(py, "boolean_mask", array, mask_of(py, part), int_value(axis))
            : OP(py, "gather", array, resolve(py, part->array, array, axis), int_value(axis));
    bool takes_rows = subscript->count == 1 && array_rank(part->array) == 1;
    return array_ordered(picked, takes_rows && array_is_row_major(array));
}

Value array_item(Python *py, Value array, Value index) {
    Subscript subscript;
    if (!subscript_read(py, index, array_rank(array), &subscript))
        return NO_VALUE;
    Value part = subscript_apply(py, array, &subscript);
    if (subscript.is_element)
        return array_new(py, array_read(py, part));
    bool is_copy = subscript.has_0d_array || array_is_scalar(array);
    return is_copy ? array_copy(py, part) : part;
}
