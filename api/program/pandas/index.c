/* The labels of a frame's rows. */
#include "api/program/pandas/frame.h"
#include "api/program/python/objects.h"

Value row_count(Python *py, Value rows) {
    if (!is_given(rows))
        return NO_VALUE;
    return known_rows(rows) == UNKNOWN ? OP(py, "gather", OP(py, "shape", rows), int_value(0))
                                       : int_value(known_rows(rows));
}

bool is_empty(Python *py, Value rows) {
    const Shape *shape = python_failed(py) ? NULL : array_shape(py, rows);
    return shape && shape->dims[0] == 0;
}

Value in_each_row(Python *py, Value scalar, Value rows) {
    if (is_given(rows) && known_rows(rows) != UNKNOWN)
        return OP(py, "broadcast_to", scalar, TUPLE(py, int_value(known_rows(rows))));
    return OP(py, "where", OP_AS(py, DTYPE_BOOL, "ones_like", rows), scalar, scalar);
}

/* `range` would need its limit now. */
Value row_positions(Python *py, Value rows) {
    if (!is_given(rows))
        return NO_VALUE;
    if (known_rows(rows) != UNKNOWN)
        return OP_AS(py, DTYPE_INT64, "range", int_value(0), int_value(known_rows(rows)));
    if (trace_streams(py->trace))
        return NP(py, "flatnonzero", OP_AS(py, DTYPE_BOOL, "ones_like", rows));
    return OP(py, "cumsum", OP_AS(py, DTYPE_INT64, "ones_like", rows), int_value(0),
              bool_value(true));
}

static RowIndex *make_index(Python *py, const NamedArray *levels, size_t count, bool is_unique) {
    NamedArray *copy = columns_allocate(py, count);
    RowIndex *index = python_allocate(py, 1, sizeof *index);
    if (!copy || !index)
        return NULL;
    memcpy(copy, levels, count * sizeof *copy);
    *index = (RowIndex){copy, count, .is_unique = is_unique};
    return index;
}

const RowIndex *index_new(Python *py, const NamedArray *levels, size_t count, bool is_unique) {
    return make_index(py, levels, count, is_unique);
}

const RowIndex *index_default(Python *py, Value rows) {
    RowIndex *index = make_index(py, &(NamedArray){NONE, row_positions(py, rows)}, 1, true);
    if (index)
        index->is_default = true;
    return index;
}

static const Traced *traced_of(const NamedArray *level) {
    return ((const Array *)level->values.object)->traced;
}

bool index_is_same(const RowIndex *a, const RowIndex *b) {
    bool is_same = a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++)
        is_same = traced_of(&a->levels[i]) == traced_of(&b->levels[i]) &&
                  zones_equal(a->levels[i].timezone, b->levels[i].timezone);
    return is_same;
}

bool index_has_names(const RowIndex *index) {
    for (size_t i = 0; i < index->count; i++)
        if (is_some(index->levels[i].name))
            return true;
    return false;
}

const NamedArray *index_level(Python *py, const RowIndex *index, Value level) {
    const NamedArray *named = named_find(py, index->levels, index->count, level);
    int128_t count = (int128_t)index->count;
    if (!named && level.type == &int_type && level.integer >= -count && level.integer < count)
        return &index->levels[(size_t)((level.integer + count) % count)];
    if (!named)
        refuse(py, "KeyError: the index has no level %s", name_label(py, level).text);
    return named;
}

Value index_value(Python *py, const RowIndex *index) {
    return index ? object_new(py, &index_type, &(DataFrame){index, index->levels, index->count},
                              sizeof(DataFrame))
                 : NO_VALUE;
}
