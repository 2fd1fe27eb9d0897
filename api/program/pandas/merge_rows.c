/* Merging two frames: join_indices pairs the rows, and gather fetches them. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/merge.h"
#include "api/program/python/str.h"

/* Pairing */

/* The dtype in which two keys are compared. */
static DType key_dtype(Python *py, const NamedArray *left, const NamedArray *right) {
    DType a = array_dtype(left->values), b = array_dtype(right->values);
    DTypeSet both = DTYPE_BIT(a) | DTYPE_BIT(b);
    bool is_one_kind = a == b || !(both & ~DTYPES_DATETIME) ||
                       (!(both & ~DTYPES_NUMBER) && !(both & DTYPE_BIT(DTYPE_UINT64)));
    if (!is_one_kind || !left->timezone != !right->timezone)
        refuse(py, "the keys %s and %s are of different kinds, %s and %s%s: convert one first",
               name_label(py, left->name).text, name_label(py, right->name).text, dtype_name(a),
               dtype_name(b), is_one_kind ? ", of which only one has a zone" : "");
    return a == b ? a : promote_dtypes(a, b);
}

/* pandas joins times as integers, so NaT sorts first. */
static Value key_as(Python *py, const NamedArray *key, DType dtype) {
    if (python_failed(py))
        return NO_VALUE;
    Value cast =
        array_dtype(key->values) == dtype ? key->values : array_cast(py, key->values, dtype);
    return dtype_in(dtype, DTYPES_TIME) ? OP_AS(py, DTYPE_INT64, "bitcast", cast) : cast;
}

static Value flags_for(Python *py, const Side *side, const char *op) {
    return OP_AS(py, DTYPE_BOOL, op, index_rows(side->frame.index));
}

/* One key for each side. Several become one by grouping the rows of both sides together. */
static void single_keys(Python *py, const Merge *merge, bool is_sorted, Value keys[2]) {
    const Side *left = &merge->sides[LEFT], *right = &merge->sides[RIGHT];
    NamedArray *both = columns_allocate(py, left->key_count);
    keys[LEFT] = flags_for(py, left, "zeros_like"); /* with no key, every row meets every other */
    keys[RIGHT] = flags_for(py, right, "zeros_like");
    for (size_t i = 0; i < left->key_count && !python_failed(py); i++) {
        DType dtype = key_dtype(py, left->keys[i], right->keys[i]);
        keys[LEFT] = key_as(py, left->keys[i], dtype);
        keys[RIGHT] = key_as(py, right->keys[i], dtype);
        if (needs_prefix(py, keys[LEFT]) || needs_prefix(py, keys[RIGHT])) {
            keys[LEFT] = with_prefix(py, keys[LEFT]);
            keys[RIGHT] = with_prefix(py, keys[RIGHT]);
        }
        both[i] = (NamedArray){NONE, OP(py, "concat", TUPLE(py, keys[LEFT], keys[RIGHT]))};
    }
    if (left->key_count <= 1)
        return;
    Value ids = groups_by_keys(py, both, left->key_count, (KeyRule){is_sorted, true}).ids;
    Value is_left =
        OP(py, "concat",
           TUPLE(py, flags_for(py, left, "ones_like"), flags_for(py, right, "zeros_like")));
    keys[LEFT] = OP(py, "boolean_mask", ids, is_left);
    keys[RIGHT] = OP(py, "boolean_mask", ids, OP(py, "logical_not", is_left));
}

static void check_unique(Python *py, Value validate, const Value keys[2]) {
    static const char *const names[][2] = {{"many_to_many", "m:m"},
                                           {"one_to_many", "1:m"},
                                           {"many_to_one", "m:1"},
                                           {"one_to_one", "1:1"}};
    size_t sides = 0; /* a bit for each whose keys must be unique */
    while (sides < COUNT_OF(names) && !names_equal(py, validate, str_value(names[sides][0])) &&
           !names_equal(py, validate, str_value(names[sides][1])))
        sides++;
    if (sides == COUNT_OF(names))
        refuse(py, "validate must be 'one_to_one', 'one_to_many', 'many_to_one' or 'many_to_many'");
    for (int i = LEFT; i <= RIGHT; i++)
        if (sides >> i & 1 &&
            is_true(py,
                    OP(py, "any", rows_repeated(py, &(NamedArray){NONE, keys[i]}, 1, NO_VALUE))))
            refuse(py, "MergeError: the %s keys are not unique", i == LEFT ? "left" : "right");
}

/* pandas takes an inner join with as many rows as its left side to be one to one, and if it is not,
 * scrambles the order that it promises. */
static Value unless_scrambled(Python *py, const Side *left) {
    Value rows = left->rows, count = row_count(py, index_rows(left->frame.index));
    Value is_safe = OP(py, "logical_or", OP(py, "not_equal", OP(py, "size", rows), count),
                       OP(py, "equal", rows, row_positions(py, rows)));
    return asserted(py, rows, is_safe,
                    "this inner merge happens to have as many rows as its left side, which upsets "
                    "pandas' order of them: give sort=True, or use how='left' and dropna");
}

bool merge_pair_rows(Python *py, Merge *merge, bool is_sorted, Value validate) {
    Side *sides = merge->sides;
    bool is_cross = strcmp(merge->how, "cross") == 0;
    if (sides[LEFT].key_count != sides[RIGHT].key_count || (!is_cross && !sides->key_count))
        return python_fail(py,
                           "there are %zu keys on the left and %zu on the right: expected as "
                           "many, and at least one. Name them with on=",
                           sides[LEFT].key_count, sides[RIGHT].key_count);
    if (is_sorted && sides[LEFT].is_by_index)
        return python_fail(py, "sort=True is not supported between indexes: use sort_index");
    Value keys[2];
    is_sorted |= sides[LEFT].may_lack && sides[RIGHT].may_lack;
    single_keys(py, merge, is_sorted, keys);
    if (is_some(validate))
        check_unique(py, validate, keys);
    Value pairs = OP(py, "join_indices", keys[LEFT], keys[RIGHT],
                     str_value(is_cross ? "inner" : merge->how), bool_value(is_sorted));
    sides[LEFT].rows = output_at(py, pairs, LEFT);
    sides[RIGHT].rows = output_at(py, pairs, RIGHT);
    if (!is_sorted && strcmp(merge->how, "inner") == 0)
        sides[LEFT].rows = unless_scrambled(py, &sides[LEFT]);
    return !python_failed(py);
}

/* The columns */

static NamedArray fetched(Python *py, const Side *side, const NamedArray *column) {
    return with_values(column, side->may_lack ? take_or_missing(py, column->values, side->rows)
                                              : OP(py, "gather", column->values, side->rows));
}

/* Keys of one name make one column. This gives the other side's of such a pair, or else NULL. */
static const NamedArray *twin_of(Python *py, const Merge *merge, int side,
                                 const NamedArray *column) {
    const Side *own = &merge->sides[side], *other = &merge->sides[!side];
    for (size_t i = 0; !other->is_by_index && i < own->key_count && python_spend(py, 1); i++)
        if (own->keys[i] == column && names_equal(py, column->name, other->keys[i]->name))
            return other->keys[i];
    return NULL;
}

static NamedArray either_key(Python *py, const Merge *merge, const NamedArray *key,
                             const NamedArray *twin) {
    const Side *left = &merge->sides[LEFT], *right = &merge->sides[RIGHT];
    if (array_dtype(key->values) != array_dtype(twin->values) ||
        (key->timezone && strcmp(key->timezone, twin->timezone) != 0))
        refuse(py, "how='%s' needs the two keys %s to have one dtype and zone: convert one first",
               merge->how, name_label(py, key->name).text);
    Value rows = OP(py, "where", OP(py, "less", left->rows, int_value(0)),
                    OP(py, "add", right->rows, row_count(py, key->values)), left->rows);
    return with_values(
        key, OP(py, "gather", OP(py, "concat", TUPLE(py, key->values, twin->values)), rows));
}

static Value merged_name(Python *py, const Merge *merge, int side, Value name) {
    const DataFrame *other = &merge->sides[!side].frame;
    const NamedArray *namesake = named_find(py, other->columns, other->count, name);
    Value suffix = merge->sides[side].suffix;
    if (!namesake || !is_some(suffix) || (side == LEFT && twin_of(py, merge, RIGHT, namesake)))
        return name;
    return python_binary(py, OPERATOR_ADD, python_str(py, name), suffix);
}

/* By the right side's index, the rows keep the labels of the left. */
static const RowIndex *merged_index(Python *py, const Merge *merge) {
    const Side *left = &merge->sides[LEFT];
    if (!merge->sides[RIGHT].is_by_index)
        return index_default(py, left->rows);
    if (left->may_lack) {
        NamedArray level = either_key(py, merge, *left->keys, *merge->sides[RIGHT].keys);
        if (has_dtype(level.values, DTYPES_TIME) && merge->sides[RIGHT].may_lack &&
            is_true(py, OP(py, "any", is_missing(py, level.values))))
            refuse(py, "an outer join of indexes has no fixed place for NaT: drop those rows");
        return index_new(py, &level, 1, false);
    }
    const DataFrame *taken =
        frame_of(frame_take(py, index_value(py, left->frame.index), left->rows, false));
    return taken ? taken->index : NULL;
}

Value merged_frame(Python *py, const Merge *merge) {
    const Side *sides = merge->sides;
    NamedArray *columns = columns_allocate(py, sides[LEFT].frame.count + sides[RIGHT].frame.count);
    size_t count = 0;
    for (int side = LEFT; side <= RIGHT; side++) {
        for (size_t i = 0; i < sides[side].frame.count && !python_failed(py); i++) {
            const NamedArray *column = &sides[side].frame.columns[i];
            const NamedArray *twin = twin_of(py, merge, side, column);
            if (twin && side == RIGHT)
                continue;
            columns[count] = twin && sides[LEFT].may_lack ? either_key(py, merge, column, twin)
                                                          : fetched(py, &sides[side], column);
            columns[count++].name = merged_name(py, merge, side, column->name);
        }
    }
    return dataframe_new(py, merged_index(py, merge), columns, count);
}
