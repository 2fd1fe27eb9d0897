/* merge and join: reading their arguments, and finding the keys. */
#include "api/program/pandas/merge.h"

#include "api/program/python/objects.h"

static bool read_frame(Python *py, Value value, Side *side) {
    if (!is_dataframe(value) && !(is_series(value) && is_some(series_column(value)->name)))
        return python_fail(py, "only a DataFrame or a Series with a name can be merged");
    side->frame = *frame_of(value);
    return true;
}

static bool read_how(Python *py, Value how, const char *usual, Merge *merge) {
    static const char *const kinds[] = {"inner", "left", "right", "outer", "cross"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (names_equal(py, is_given(how) ? how : str_value(usual), str_value(kinds[i]))) {
            merge->how = kinds[i];
            merge->sides[LEFT].may_lack = i == 2 || i == 3;
            merge->sides[RIGHT].may_lack = i == 1 || i == 3;
            return true;
        }
    }
    return python_fail(py, "how must be 'inner', 'left', 'right', 'outer' or 'cross'");
}

static bool key_by_index(Python *py, Side *side) {
    const RowIndex *index = side->frame.index;
    side->is_by_index = true;
    side->key_count = index->count;
    side->keys = python_allocate(py, index->count, sizeof(NamedArray *));
    for (size_t i = 0; side->keys && i < index->count; i++)
        side->keys[i] = &index->levels[i];
    return side->keys != NULL;
}

static bool key_by_names(Python *py, Value names, Side *side) {
    const DataFrame *frame = &side->frame;
    const Sequence *list = names.type == &tuple_type ? sequence_of(names) : name_list(py, names);
    side->keys = list ? python_allocate(py, list->count, sizeof(NamedArray *)) : NULL;
    side->key_count = side->keys ? list->count : 0;
    for (size_t i = 0; i < side->key_count && !python_failed(py); i++)
        if (frame_key(py, frame, list->items[i]) &&
            !(side->keys[i] = named_find(py, frame->columns, frame->count, list->items[i])))
            refuse(py, "%s is a level of the index: make it a column with reset_index first",
                   name_label(py, list->items[i]).text);
    return !python_failed(py);
}

static Value common_names(Python *py, const Merge *merge) {
    const DataFrame *left = &merge->sides[LEFT].frame, *right = &merge->sides[RIGHT].frame;
    Value names = list_new(py, NULL, 0);
    for (size_t i = 0; i < left->count; i++)
        if (named_find(py, right->columns, right->count, left->columns[i].name))
            list_append(py, names, left->columns[i].name);
    return names;
}

/* Two indexes of one level and dtype. The result has the left one's name. */
static bool are_alike(Python *py, const Side *left, const Side *right) {
    bool is_left_join = right->may_lack && !left->may_lack;
    return left->key_count == 1 && right->key_count == 1 &&
           array_dtype(left->keys[0]->values) == array_dtype(right->keys[0]->values) &&
           (is_left_join || names_equal(py, left->keys[0]->name, right->keys[0]->name));
}

static bool check_indexes(Python *py, const Merge *merge) {
    const Side *left = &merge->sides[LEFT], *right = &merge->sides[RIGHT];
    bool is_supported = left->is_by_index ? right->is_by_index && are_alike(py, left, right)
                                          : !right->is_by_index || !left->may_lack;
    return is_supported ||
           python_fail(py, "this merge by an index is not supported: make the keys columns with "
                           "reset_index, and name them with on=");
}

enum { HOW = 2, ON, LEFT_ON, RIGHT_ON, LEFT_INDEX, RIGHT_INDEX, SORT, SUFFIXES, VALIDATE };

static bool read_keys(Python *py, const Value *arguments, Merge *merge) {
    Value on = arguments[ON];
    bool by_index[] = {flag_or(py, arguments[LEFT_INDEX], false),
                       flag_or(py, arguments[RIGHT_INDEX], false)};
    int ways[2];
    for (int i = LEFT; i <= RIGHT; i++)
        ways[i] = is_some(on) + is_some(arguments[LEFT_ON + i]) + by_index[i];
    bool is_cross = strcmp(merge->how, "cross") == 0;
    if (ways[LEFT] != ways[RIGHT] || ways[LEFT] > !is_cross)
        return python_fail(py, "MergeError: give on, or else the keys of each side once, and with "
                               "how='cross' no keys");
    if (ways[LEFT] == 0)
        on = is_cross ? list_new(py, NULL, 0) : common_names(py, merge);
    for (int i = LEFT; i <= RIGHT && !python_failed(py); i++) {
        if (by_index[i])
            key_by_index(py, &merge->sides[i]);
        else
            key_by_names(py, is_some(on) ? on : arguments[LEFT_ON + i], &merge->sides[i]);
    }
    return !python_failed(py) && check_indexes(py, merge);
}

static Value merge_frames(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Merge merge = {{{.suffix = str_value("_x")}, {.suffix = str_value("_y")}}};
    const Sequence *suffixes = sequence_of(arguments[SUFFIXES]);
    if (is_given(arguments[SUFFIXES]) && (!suffixes || suffixes->count != 2))
        return refuse(py, "suffixes must be a pair, such as ('_x', '_y')");
    for (int i = LEFT; suffixes && i <= RIGHT; i++)
        merge.sides[i].suffix = suffixes->items[i];
    bool done =
        read_frame(py, arguments[LEFT], &merge.sides[LEFT]) &&
        read_frame(py, arguments[RIGHT], &merge.sides[RIGHT]) &&
        read_how(py, arguments[HOW], "inner", &merge) && read_keys(py, arguments, &merge) &&
        merge_pair_rows(py, &merge, flag_or(py, arguments[SORT], false), arguments[VALIDATE]);
    return done ? merged_frame(py, &merge) : NO_VALUE;
}

static Value or_else(Value given, const char *usual) {
    return is_given(given) ? given : str_value(usual);
}

static Value join(Python *py, const Function *function, const Value *arguments) {
    enum { JOIN_ON = 2, JOIN_HOW, LEFT_SUFFIX, RIGHT_SUFFIX, JOIN_SORT, JOIN_VALIDATE };
    const Value merging[] = {
        arguments[LEFT],
        arguments[RIGHT],
        [HOW] = or_else(arguments[JOIN_HOW], "left"),
        [LEFT_ON] = arguments[JOIN_ON],
        [LEFT_INDEX] = bool_value(!is_some(arguments[JOIN_ON])),
        [RIGHT_INDEX] = bool_value(true),
        [SORT] = arguments[JOIN_SORT],
        [SUFFIXES] =
            TUPLE(py, or_else(arguments[LEFT_SUFFIX], ""), or_else(arguments[RIGHT_SUFFIX], "")),
        [VALIDATE] = arguments[JOIN_VALIDATE],
    };
    return merge_frames(py, function, merging);
}

#define MERGING                                                                                    \
    "right, how='inner', on=None, left_on=None, right_on=None, left_index=False, "                 \
    "right_index=False, sort=False, suffixes=None, *, validate=None"

const Function merge_methods[] = {
    {"merge", "self, " MERGING, merge_frames},
    {"join", "self, other, on=None, how='left', lsuffix='', rsuffix='', sort=False, validate=None",
     join},
    {0},
};

const Function merge_functions[] = {
    {"merge", "left, " MERGING, merge_frames},
    {0},
};
