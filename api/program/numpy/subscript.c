#include "api/program/numpy/subscript.h"

#include "api/program/numpy/numpy.h"

/* No axis is as long as the largest int64, so a bound beyond it is as good as that. */
static bool read_bound(Python *py, Value given, Value *bound) {
    int64_t integer;
    if (!is_some(given))
        return true;
    if (given.type == &int_type && (given.integer > INT64_MAX || given.integer < -INT64_MAX))
        integer = given.integer > 0 ? INT64_MAX : -INT64_MAX;
    else if (!python_integer(py, given, "a slice's bound", &integer))
        return false;
    *bound = int_value(integer);
    return true;
}

static bool read_slice(Python *py, const Slice *slice, SubscriptPart *part) {
    return read_bound(py, slice->start, &part->bounds[0]) &&
           read_bound(py, slice->stop, &part->bounds[1]) &&
           read_bound(py, slice->step, &part->bounds[2]);
}

static bool read_array(Python *py, Value given, SubscriptPart *part) {
    if (!is_array(given) && !sequence_of(given) && given.type != &bool_type &&
        given.type != &range_type && !given.type->array)
        return python_fail(py,
                           "a %s cannot index an array: expected integers, slices, ..., None, "
                           "or arrays of integers or booleans",
                           given.type->name);
    Value array = as_array(py, given, DTYPE_UNKNOWN);
    const Traced *traced = array_read(py, array);
    if (!traced)
        return false;
    int rank = traced->shape.rank;
    bool is_empty_list =
        is_array_like(given) && !is_array(given) && shape_count(&traced->shape) == 0;
    if (traced->dtype == DTYPE_BOOL && !is_empty_list) {
        *part = (SubscriptPart){PART_MASK, rank, array};
        return true;
    }
    if (!dtype_in(traced->dtype, DTYPES_INTEGER) && !is_empty_list &&
        !(traced->is_literal && traced->dtype == DTYPE_FLOAT64))
        return python_fail(py,
                           "an index has dtype %s: expected integers, as .astype(int) gives, "
                           "or booleans",
                           dtype_name(traced->dtype));
    *part = (SubscriptPart){rank > 0 ? PART_INDICES : PART_SCALAR, 1, array};
    return true;
}

static bool read_part(Python *py, Value given, SubscriptPart *part) {
    *part = (SubscriptPart){PART_SLICE, 1};
    if (given.type == &slice_type)
        return read_slice(py, given.object, part);
    if (given.type == &none_type) {
        *part = (SubscriptPart){PART_NEW_AXIS};
        return true;
    }
    if (given.type != &int_type)
        return read_array(py, given, part);
    part->kind = PART_INTEGER;
    return read_bound(py, given, part->bounds);
}

static bool is_whole(const SubscriptPart *part) {
    return part->kind == PART_SLICE && !is_given(part->bounds[0]) && !is_given(part->bounds[1]) &&
           !is_given(part->bounds[2]);
}

static bool fail_too_long(Python *py) {
    return python_fail(py, "the index passes the limit of %d dimensions", MAX_RANK);
}

static bool expand_ellipsis(Python *py, Subscript *subscript, int at, int axes) {
    SubscriptPart *parts = subscript->parts;
    if (subscript->count + axes > MAX_SUBSCRIPT_PARTS)
        return fail_too_long(py);
    memmove(parts + at + axes, parts + at, (size_t)(subscript->count - at) * sizeof *parts);
    for (int i = 0; i < axes; i++)
        parts[at + i] = (SubscriptPart){PART_SLICE, 1};
    subscript->count += axes;
    return true;
}

/* Reads the parts apart from the ellipsis, whose position it gives, or else -1. */
static bool read_parts(Python *py, const Sequence *items, Subscript *subscript, int *ellipsis) {
    int runs = 0; /* of parts that pick */
    bool picked = false;
    *ellipsis = -1;
    for (const Value *item = items->items; item < items->items + items->count; item++) {
        if (item->type == &ellipsis_type) {
            if (*ellipsis >= 0)
                return python_fail(py, "the index has ... twice: expected it once at most");
            *ellipsis = subscript->count;
            picked = false;
            continue;
        }
        SubscriptPart *part = &subscript->parts[subscript->count++];
        if (!read_part(py, *item, part))
            return false;
        bool picks = part->kind >= PART_INTEGER;
        runs += picks && !picked;
        picked = picks;
        subscript->advanced += part_is_advanced(part);
        subscript->is_element &= picks && !part_is_advanced(part);
        subscript->has_0d_array |= part->kind == PART_SCALAR && !array_is_scalar(part->array);
    }
    subscript->is_scattered = runs > 1;
    return true;
}

bool subscript_read(Python *py, Value index, int rank, Subscript *subscript) {
    const Sequence *items = index.type == &tuple_type ? index.object : &(Sequence){&index, 1};
    if (!is_given(index))
        return false;
    if (items->count > MAX_SUBSCRIPT_PARTS)
        return fail_too_long(py);
    subscript->count = subscript->advanced = 0;
    subscript->is_element = true;
    subscript->has_0d_array = false;
    int ellipsis, spanned = 0;
    if (!read_parts(py, items, subscript, &ellipsis))
        return false;
    for (int i = 0; i < subscript->count; i++)
        spanned += subscript->parts[i].span;
    if (spanned > rank)
        return python_fail(py, "too many indices: the array has %d dimension%s, but %d %s indexed",
                           rank, rank == 1 ? "" : "s", spanned, spanned == 1 ? "is" : "are");
    subscript->is_element &= ellipsis < 0 && spanned == rank;
    if (ellipsis >= 0 && !expand_ellipsis(py, subscript, ellipsis, rank - spanned))
        return false;
    while (subscript->count > 0 && is_whole(&subscript->parts[subscript->count - 1]))
        subscript->count--;
    return true;
}

Value index_along(Python *py, int axis, Value part) {
    Value parts[MAX_RANK], whole = slice_new(py, NONE, NONE, NONE);
    for (int i = 0; i < axis; i++)
        parts[i] = whole;
    parts[axis] = part;
    return tuple_new(py, parts, (size_t)axis + 1);
}
