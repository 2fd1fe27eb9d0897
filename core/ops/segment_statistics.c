/* What a table's groups need beside the unsorted segment ops' sums and means. These take one
 * column, and know a missing value: NaN, NaT or the empty string. */
#include "core/arguments/dimensions.h"
#include "core/drivers/group/group_statistics.h"
#include "core/drivers/segment/groups.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/ops/segments.h"
#include "core/ops/unsorted_segments.h"
#include "core/stream/folds/counts.h"
#include "core/stream/folds/segments.h"

enum { DATA, IDS, NUM_SEGMENTS, SKIP_MISSING, DDOF, WHICH = DDOF };
enum { VALUES, POSITIONS };
enum { VARIANCE, STD, COUNT, PICK };

static Grouped grouped_of(const Call *call) {
    return (Grouped){call_tensor(call, DATA), call_tensor(call, IDS),
                     call_flag(call, SKIP_MISSING)};
}

static size_t cost_of_rows(const Call *call) {
    return GROUPING_COST * tensor_count(call->operands->tensors);
}

static bool run_count(Call *call) {
    Grouped grouped = grouped_of(call);
    return call_allocate(call, 0) && count_in_groups(call->task, &grouped, call->outputs);
}

static bool run_variance(Call *call) {
    Grouped grouped = grouped_of(call);
    Buffer *cells = NULL;
    bool done = call_allocate(call, 0) &&
                variance_of_groups(call->task, &grouped, call_real(call, DDOF),
                                   call->op->variant == STD, &cells, call->outputs);
    buffer_release(cells);
    return done;
}

static const char *const picks[] = {"first", "last", "min", "max", NULL};

static bool infer_pick(Call *call) {
    bool done = infer_unsorted(call);
    call->outputs[POSITIONS].shape = call->outputs[VALUES].shape;
    return done;
}

static bool run_pick(Call *call) {
    Grouped grouped = grouped_of(call);
    return call_allocate(call, VALUES) && call_allocate(call, POSITIONS) &&
           pick_in_groups(call->task, &grouped, (Pick)call->operands[WHICH].choice,
                          &call->outputs[VALUES], &call->outputs[POSITIONS]);
}

static bool fold_column(Call *call, const Tensor *ids) {
    int variant = call->op->variant;
    if (variant == COUNT)
        return stream_counts(call, ids, NUM_SEGMENTS);
    if (variant == PICK)
        return stream_group_picks(call, ids);
    return stream_group_variances(call, ids, call_flag(call, SKIP_MISSING), call_real(call, DDOF),
                                  variant == STD);
}

static bool stream_column(Call *call) {
    return stream_with_ids(call, (IdRules){IDS, .is_bounded = true, .stream = fold_column});
}

enum { RANKED_IDS, REVERSE };

static bool run_rank(Call *call) {
    const Tensor *ids = call_tensor(call, RANKED_IDS);
    int64_t largest;
    if (!keys_largest(call->task, ids, &largest))
        return false;
    size_t groups = (size_t)largest + 1;
    if (groups > MAX_ELEMENTS)
        return call_fail(call, RANKED_IDS, ERROR_TOO_LARGE,
                         "found %" PRId64 " in segment_ids: expected ids below %zu, as group_ids "
                         "gives them",
                         largest, MAX_ELEMENTS);
    return call_allocate(call, 0) &&
           rank_in_groups(call->task, ids, groups, call_flag(call, REVERSE), call->outputs);
}

#define COLUMN_ARGUMENTS                                                                           \
    {"data", ARG_VALUE, "A flat list", .check = check_is_flat},                                    \
        {"segment_ids", ARG_INDICES, "The segment of each element; a negative id drops it",        \
         .sets_size = true, .check = check_is_flat},                                               \
        NUM_SEGMENTS_ARGUMENT("the largest id + 1"), {                                             \
        "skip_missing", ARG_FLAG, "Leave out NaN, NaT and the empty string",                       \
            .fallback = DEFAULT(true)                                                              \
    }

#define SPREAD(op_name, statistic)                                                                 \
    .name = (op_name), .variant = (statistic), .dtypes = DTYPES_FLOAT, .promotes = true,           \
    .infer = infer_unsorted, .run = run_variance, .stream = stream_column, .cost = cost_of_rows,   \
    .arguments = {                                                                                 \
        COLUMN_ARGUMENTS,                                                                          \
        {"ddof", ARG_REAL, "Divide by the count less this. Unless that is positive, give NaN",     \
         .fallback = DEFAULT(0)},                                                                  \
    }

static const Op ops[] = {
    {
        .name = "unsorted_segment_count",
        .summary = "The number of elements that share each id.",
        .dtypes = DTYPES_ORDERED,
        .arguments = {COLUMN_ARGUMENTS},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_unsorted,
        .run = run_count,
        .stream = stream_column,
        .variant = COUNT,
        .cost = cost_of_rows,
        .example = JSON({"data" : [ 1, null, 3 ], "segment_ids" : [ 0, 1, 0 ]}),
    },
    {
        SPREAD("unsorted_segment_variance", VARIANCE),
        .summary = "The variance of the elements that share each id.",
        .example = JSON({"data" : [ 1, 10, 3 ], "segment_ids" : [ 0, 1, 0 ]}),
    },
    {
        SPREAD("unsorted_segment_std", STD),
        .summary = "The standard deviation of the elements that share each id.",
        .example = JSON({"data" : [ 1, 10, 3, 5 ], "segment_ids" : [ 0, 1, 0, 0 ], "ddof" : 1}),
    },
    {
        .name = "unsorted_segment_pick",
        .summary = "One of the elements that share each id, and its index. A segment with none "
                   "gives the index -1, and NaN, NaT, the empty string or else 0.",
        .dtypes = DTYPES_ORDERED,
        .arguments = {COLUMN_ARGUMENTS,
                      {"which", ARG_CHOICE,
                       "Of equal elements, min and max pick the first. A missing one that is not "
                       "left out beats all others",
                       .fallback = DEFAULT_TEXT("first"), .choices = picks}},
        .outputs = {{"values"}, {"indices", DTYPE_INT64}},
        .infer = infer_pick,
        .run = run_pick,
        .stream = stream_column,
        .variant = PICK,
        .cost = cost_of_rows,
        .example =
            JSON({"data" : [ 2, 7, null, 4 ], "segment_ids" : [ 0, 2, 0, 0 ], "which" : "max"}),
    },
    {
        .name = "unsorted_segment_rank",
        .summary = "The place of each row within its segment, counted from 0.",
        .dtypes = DTYPES_NUMBER,
        .arguments = {{"segment_ids", ARG_INDICES,
                       "The segment of each row; a negative id gives -1", .check = check_is_flat},
                      {"reverse", ARG_FLAG, "Count from the segment's last row",
                       .fallback = DEFAULT(false)}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_same_shape,
        .run = run_rank,
        .cost = cost_of_rows,
        .example = JSON({"segment_ids" : [ 1, 0, 1, -1, 1 ]}),
    },
};

const Family segment_statistics_family = {"Statistics of segments", ops, COUNT_OF(ops)};
