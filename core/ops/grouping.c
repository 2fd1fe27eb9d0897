/* Ops that find the rows with equal keys: as ids for the segment ops, or as indices for gather. */
#include "core/arguments/dimensions.h"
#include "core/drivers/group/group_ids.h"
#include "core/drivers/group/join.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/stream/rows/distinct.h"
#include "core/stream/rows/join.h"

enum { KEY_COST = 60 }; /* nanoseconds, if every key is distinct */

enum { KEYS, WITHIN, GROUPS_SORTED, KEEP_MISSING };
enum { IDS, FIRSTS };

static bool check_within(Call *call, const Tensor *within) {
    int64_t largest = -1, count = call_tensor(call, WITHIN)->shape.dims[0];
    if (within->data && !keys_largest(call->task, within, &largest))
        return false;
    return largest < 0 || largest < count ||
           call_fail(call, WITHIN, ERROR_BAD_VALUE,
                     "found %" PRId64 " in within: expected ids below %" PRId64
                     ", the number of rows, as group_ids gives them",
                     largest, count);
}

static bool infer_group_ids(Call *call) {
    const Shape *shape = &call_tensor(call, KEYS)->shape;
    const Tensor *within = call_tensor(call, WITHIN);
    if (within && !shape_agrees(&within->shape, shape))
        return call_fail(call, WITHIN, ERROR_BAD_SHAPE,
                         "within has shape %s: expected %s, one id for each key",
                         shape_label(&within->shape).text, shape_label(shape).text);
    call->outputs[IDS].shape = *shape;
    call->outputs[FIRSTS].shape = (Shape){1, {shape->dims[0] == 0 ? 0 : UNKNOWN}};
    return !within || check_within(call, within);
}

static GroupKeys keys_of(const Call *call) {
    return (GroupKeys){call_tensor(call, KEYS), call_tensor(call, WITHIN),
                       .is_sorted = call_flag(call, GROUPS_SORTED),
                       .keeps_missing = call_flag(call, KEEP_MISSING)};
}

static bool run_group_ids(Call *call) {
    GroupKeys keys = keys_of(call);
    return find_groups(call->task, &keys, &call->outputs[IDS], &call->outputs[FIRSTS]);
}

static bool stream_groups_of_keys(Call *call) {
    GroupKeys keys = keys_of(call);
    return stream_group_ids(call, &keys, check_within);
}

static size_t cost_of_group_ids(const Call *call) {
    return KEY_COST * tensor_count(call_tensor(call, KEYS));
}

enum { LEFT, RIGHT, HOW, PAIRS_SORTED };

static const char *const join_kinds[] = {"inner", "left", "right", "outer", NULL};

static bool infer_join(Call *call) {
    call->outputs[LEFT].shape = call->outputs[RIGHT].shape = (Shape){1, {UNKNOWN}};
    return true;
}

static bool run_join(Call *call) {
    const Tensor *keys[] = {call_tensor(call, LEFT), call_tensor(call, RIGHT)};
    return join_rows(call->task, keys, (JoinKind)call->operands[HOW].choice,
                     call_flag(call, PAIRS_SORTED), call->outputs);
}

static bool stream_pairs(Call *call) {
    JoinKind kind = (JoinKind)call->operands[HOW].choice;
    return kind == JOIN_OUTER || call_flag(call, PAIRS_SORTED)
               ? stream_in_memory(call)
               : stream_join(call, kind == JOIN_RIGHT ? RIGHT : LEFT);
}

/* Every row may meet every other. */
static size_t cost_of_join(const Call *call) {
    return saturating_multiply(tensor_count(call_tensor(call, LEFT)) + KEY_COST,
                               tensor_count(call_tensor(call, RIGHT)) + KEY_COST);
}

static const Op ops[] = {
    {
        .name = "group_ids",
        .summary = "Numbers the groups of rows with equal keys, for the unsorted segment ops. It "
                   "gives each row's group and each group's first row.",
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"keys", ARG_VALUE, "A flat list, with a key for each row", .check = check_is_flat},
                {"within", ARG_INDICES,
                 "The ids by earlier keys, whose groups this one divides. A negative id stays -1",
                 .absent = "one group of all the rows", .check = check_is_flat},
                {"sorted", ARG_FLAG, "Number the groups in the keys' order, and not as first seen",
                 .fallback = DEFAULT(true)},
                {"keep_missing", ARG_FLAG,
                 "Make NaN, NaT or the empty string a group, which sorts last, and not the id -1",
                 .fallback = DEFAULT(false)},
            },
        .outputs = {{"ids", DTYPE_INT64}, {"firsts", DTYPE_INT64}},
        .infer = infer_group_ids,
        .run = run_group_ids,
        .stream = stream_groups_of_keys,
        .cost = cost_of_group_ids,
        .example = JSON({"keys" : [ "roof", "cellar", "", "roof" ]}),
    },
    {
        .name = "join_indices",
        .summary = "The pairs of rows of two tables whose keys are equal, as indices for gather. "
                   "NaN matches NaN, and -1 stands for no row.",
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"left", ARG_VALUE, "The keys of one table", .check = check_is_flat},
                {"right", ARG_VALUE, "The keys of the other", .check = check_is_flat},
                {"how", ARG_CHOICE, "Whose rows are kept if they have no partner",
                 .fallback = DEFAULT_TEXT("inner"), .choices = join_kinds},
                {"sorted", ARG_FLAG,
                 "Order the pairs by key, and not by the left rows, or in a right join the right",
                 .fallback = DEFAULT(false)},
            },
        .outputs = {{"left", DTYPE_INT64}, {"right", DTYPE_INT64}},
        .infer = infer_join,
        .run = run_join,
        .stream = stream_pairs,
        .cost = cost_of_join,
        .example = JSON({"left" : [ "b", "a", "c" ], "right" : [ "a", "b", "b" ], "how" : "left"}),
    },
};

const Family grouping_family = {"Groups and joins", ops, COUNT_OF(ops)};
