/* Lining rows up by their labels. Indexes that are known to be the same need none of this. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/frame.h"
#include "api/program/python/objects.h"

enum { UNIQUE_IDS = 1 };

static bool are_comparable(Python *py, const RowIndex *a, const RowIndex *b) {
    bool is_so = a->count == b->count;
    for (size_t i = 0; is_so && i < a->count; i++) {
        NamedArray pair[] = {a->levels[i], b->levels[i]};
        is_so =
            common_dtype(pair, 2) && (a->count == 1 || names_equal(py, pair[0].name, pair[1].name));
    }
    return is_so || python_fail(py, "these indexes have labels of different kinds, and are not "
                                    "aligned: use .to_numpy() to go by position");
}

static Value both_levels(Python *py, const RowIndex *a, const RowIndex *b, size_t level) {
    return columns_joined(py, (NamedArray[]){a->levels[level], b->levels[level]}, 2).values;
}

static Value ids_of(Python *py, Value values) {
    return python_item(py, OP(py, "unique", as_key(py, values), bool_value(true)),
                       int_value(UNIQUE_IDS));
}

/* Numbers the rows of `a` and then of `b` by their labels, in order of first appearance. */
static Value joint_ids(Python *py, const RowIndex *a, const RowIndex *b) {
    Value ids = ids_of(py, both_levels(py, a, b, 0));
    for (size_t i = 1; i < a->count; i++)
        ids = ids_of(py, OP(py, "add", OP(py, "multiply", ids, OP(py, "size", ids)),
                            ids_of(py, both_levels(py, a, b, i))));
    return ids;
}

static Value is_position(Python *py, Value labels, Value rows) {
    return OP(py, "logical_and", OP(py, "greater_equal", labels, int_value(0)),
              OP(py, "less", labels, row_count(py, rows)));
}

static bool has_int64_labels(const RowIndex *index) {
    return index->count == 1 && array_dtype(index_rows(index)) == DTYPE_INT64;
}

/* For a default target, each label of the source says where it goes. */
static Value scatter_positions(Python *py, Value labels, Value target) {
    Value fits = is_position(py, labels, target);
    return OP(py, "tensor_scatter_nd_update",
              in_each_row(py, as_array(py, int_value(-1), DTYPE_INT64), target),
              OP(py, "expand_dims", OP(py, "boolean_mask", labels, fits), int_value(1)),
              NP(py, "flatnonzero", fits));
}

Value index_find(Python *py, const RowIndex *source, const RowIndex *target) {
    if (python_failed(py) || !are_comparable(py, source, target))
        return NO_VALUE;
    Value own = index_rows(source), wanted = index_rows(target);
    if (target->is_default && source->is_unique && has_int64_labels(source))
        return scatter_positions(py, own, wanted);
    if (!source->is_default || !has_int64_labels(target)) {
        Value ids = joint_ids(py, source, target), first = row_positions(py, own);
        if (!source->is_unique)
            ids = provided(py, ids, OP(py, "equal", OP(py, "gather", ids, first), first),
                           "an index has a label twice, so its rows cannot be aligned: use "
                           "reset_index, or .to_numpy() to go by position");
        wanted =
            OP(py, "gather", ids, OP(py, "add", row_positions(py, wanted), row_count(py, own)));
    }
    return OP(py, "where", is_position(py, wanted, own), wanted, int_value(-1));
}

bool index_equals(Python *py, const RowIndex *a, const RowIndex *b) {
    if (python_failed(py))
        return false;
    if (index_is_same(a, b))
        return true;
    if (!are_comparable(py, a, b) ||
        !is_true(py, python_binary(py, OPERATOR_EQUAL, row_count(py, index_rows(a)),
                                   row_count(py, index_rows(b)))))
        return false;
    bool is_equal = true;
    for (size_t i = 0; is_equal && i < a->count; i++) {
        Value x = a->levels[i].values, y = b->levels[i].values;
        Value both_missing = OP(py, "logical_and", is_missing(py, x), is_missing(py, y));
        is_equal =
            is_true(py, OP(py, "all", OP(py, "logical_or", NP(py, "equal", x, y), both_missing)));
    }
    return is_equal;
}

static bool is_part_of(const RowIndex *part, const RowIndex *whole) {
    return whole->is_default && part->is_unique && part->whole && index_is_same(part->whole, whole);
}

const RowIndex *index_union(Python *py, const RowIndex *a, const RowIndex *b) {
    if (python_failed(py))
        return NULL;
    bool are_named_alike = names_equal(py, a->levels->name, b->levels->name);
    if (are_named_alike && (is_part_of(a, b) || is_part_of(b, a)))
        return is_part_of(a, b) ? b : a;
    if (index_equals(py, a, b))
        return a;
    if (a->count > 1 || !are_named_alike)
        refuse(py, "indexes that differ are aligned only if they have one level, of one name: "
                   "use merge, or .to_numpy() to go by position");
    Value labels = python_failed(py) ? NO_VALUE : both_levels(py, a, b, 0);
    labels = provided(py, labels, is_present(py, labels),
                      "indexes that differ are not aligned if a label is missing: drop those rows");
    NamedArray level = with_values(a->levels, NP(py, "unique", labels));
    if (needs_prefix(py, labels))
        level.values = none_missing(py, level.values);
    return index_new(py, &level, 1, true);
}

const RowIndex *joint_index(Python *py, const RowIndex *a, const RowIndex *b) {
    const RowIndex *index = index_union(py, a, b);
    if (!index || index->count > 1 || names_equal(py, a->levels->name, b->levels->name))
        return index;
    return index_new(py, &(NamedArray){NONE, index_rows(index), index->levels->timezone}, 1,
                     index->is_unique);
}

static Value reindexed(Python *py, const NamedArray *column, const void *positions) {
    return take_or_missing(py, column->values, *(const Value *)positions);
}

Value frame_reindex(Python *py, Value self, const RowIndex *index) {
    if (python_failed(py))
        return NO_VALUE;
    const RowIndex *own = frame_of(self)->index;
    if (own->is_default && index->whole && index_is_same(index->whole, own)) {
        self = frame_take(py, self, index_rows(index), false);
    } else if (!index_is_same(own, index) && (own->is_unique || !index_equals(py, own, index))) {
        Value positions = index_find(py, own, index);
        self = frame_map(py, self, reindexed, &positions);
    }
    return is_given(self) ? frame_like(py, self, index, frame_of(self)->columns) : NO_VALUE;
}

/* Where a length is UNKNOWN the run checks it. The mask finds an empty array, which `assert` lets
 * pass. */
static Value with_rows_of(Python *py, Value values, Value rows) {
    int64_t own = known_rows(values), wanted = known_rows(rows);
    if (own != UNKNOWN && wanted != UNKNOWN)
        return own == wanted
                   ? values
                   : refuse(py, "ValueError: there are %" PRId64 " values for %" PRId64 " rows",
                            own, wanted);
    Value fits = OP(py, "equal", OP(py, "size", values), OP(py, "size", rows));
    return OP(py, "boolean_mask", values,
              provided(py, OP_AS(py, DTYPE_BOOL, "ones_like", rows), fits,
                       "the number of values is not the number of rows"));
}

NamedArray column_for(Python *py, const RowIndex *index, Value value) {
    if (is_series(value))
        return named_array_of(py, frame_reindex(py, value, index));
    NamedArray column = named_array_of(py, value);
    if (python_failed(py))
        return (NamedArray){NONE};
    int rank = array_rank(column.values);
    column.values = rank == 0   ? in_each_row(py, column.values, index_rows(index))
                    : rank == 1 ? with_rows_of(py, column.values, index_rows(index))
                                : refuse(py, "a column has one axis, and this array has %d", rank);
    return column;
}
