#include "core/ops/segments.h"

#include "core/arguments/scalars.h"
#include "core/convert.h"
#include "core/drivers/keys.h"

bool segments_count(Call *call, int ids, int64_t largest) {
    const Tensor *given = call_tensor(call, ids);
    int64_t *count = &call->outputs->shape.dims[0];
    int argument = ids + AFTER_IDS_NUM_SEGMENTS;
    if (!call_tensor(call, argument)) {
        *count = given->data ? largest + (largest < INT64_MAX) : UNKNOWN;
        return true;
    }
    if (!call_check_at_least(call, argument, 0))
        return false;
    *count = call_integer(call, argument);
    if (largest < *count)
        return true;
    size_t odd = keys_find_outside(given, INT64_MIN, *count - 1);
    return call_fail(call, ids, ERROR_BAD_VALUE,
                     "segment_ids%s is %" PRId64 ": expected ids below num_segments, %" PRId64,
                     position_label(&given->shape, odd).text, tensor_index(given, odd), *count);
}

int64_t segments_empty_element(const Call *call, int ids, double usual) {
    const Tensor *given = call_tensor(call, ids + AFTER_IDS_EMPTY_VALUE);
    int64_t element = 0;
    if (given)
        memcpy(&element, given->data, dtype_size(call->dtype));
    else
        element_from_real(&element, call->dtype, usual);
    return element;
}
