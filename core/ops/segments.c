#include "core/ops/segments.h"

#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/segment/keys.h"
#include "core/stream/folds/segments.h"

bool fail_id_too_large(Call *call, int ids, OddId odd) {
    return call_fail(call, ids, ERROR_BAD_VALUE,
                     "segment_ids%s is %" PRId64 ": expected ids below num_segments, %" PRId64,
                     position_label(&call_tensor(call, ids)->shape, odd.offset).text, odd.id,
                     call_integer(call, ids + AFTER_IDS_NUM_SEGMENTS));
}

static bool check_ids_are_below(Call *call, int ids, int64_t count) {
    const Tensor *given = call_tensor(call, ids);
    size_t odd = keys_find_outside(given, INT64_MIN, count - 1);
    return odd == tensor_count(given) ||
           fail_id_too_large(call, ids, (OddId){odd, tensor_index(given, odd)});
}

/* A settled call is left to segments_count, which is told the largest id. */
bool check_num_segments(Call *call, int argument) {
    int ids = argument - AFTER_IDS_NUM_SEGMENTS;
    return check_not_negative(call, argument) &&
           (call->is_settled || !call_known(call, ids) ||
            check_ids_are_below(call, ids, call_integer(call, argument)));
}

bool segments_count(Call *call, int ids, int64_t largest) {
    int64_t *count = &call->outputs->shape.dims[0];
    int argument = ids + AFTER_IDS_NUM_SEGMENTS;
    if (!call_tensor(call, argument)) {
        *count = call_known(call, ids) ? largest + (largest < INT64_MAX) : UNKNOWN;
        return true;
    }
    *count = call_integer(call, argument);
    return largest < *count || check_ids_are_below(call, ids, *count);
}

Element segments_empty_element(const Call *call, int ids, double usual) {
    const Tensor *given = call_tensor(call, ids + AFTER_IDS_EMPTY_VALUE);
    if (!given)
        return element_of(call->dtype, usual);
    Element element = {0};
    memcpy(&element, given->data, dtype_size(call->dtype));
    return element;
}

Grouping segments_grouping(const Call *call, double usual_empty) {
    enum { DATA, IDS };
    return (Grouping){.ids = call_tensor(call, IDS),
                      .data = call->operands[DATA].tensors,
                      .reduction = call->op->variant,
                      .skip_nan = call_skips_nan(call, IDS + AFTER_IDS_SKIP_NAN),
                      .empty = segments_empty_element(call, IDS, usual_empty),
                      .location = call->operands[DATA].location};
}

bool segments_stream(Call *call, const Tensor *ids, double usual_empty) {
    if (dtype_in(call->dtype, DTYPES_TIME | DTYPES_STRING))
        return stream_group_picks(call, ids);
    Grouping grouping = segments_grouping(call, usual_empty);
    grouping.ids = ids;
    return stream_groups(call, &grouping);
}
