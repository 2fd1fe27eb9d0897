#include "core/arguments/indices.h"

#include "core/drivers/segment/keys.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

enum { CHECK_BLOCK = 256 };

typedef struct Checking {
    const int64_t *indices;
    size_t period;               /* whole coordinates that fill most of a block */
    int64_t limits[CHECK_BLOCK]; /* repeated to match them */
    atomic_size_t first_fault;
} Checking;

static void record_fault(Checking *checking, size_t at) {
    size_t known = checking->first_fault;
    while (at < known && !atomic_compare_exchange_weak(&checking->first_fault, &known, at))
        continue;
}

/* Every piece runs, so the fault that is named does not depend on the threads. */
static bool check_piece(void *context, size_t begin, size_t end) {
    Checking *checking = context;
    const MoveKernels *kernels = move_kernels();
    for (size_t at = begin; at < end; at += checking->period) {
        const int64_t *indices = checking->indices + at;
        if (kernels->are_below(indices, checking->limits, min_size(checking->period, end - at)))
            continue;
        size_t i = 0;
        while (indices[i] >= 0 && indices[i] < checking->limits[i])
            i++;
        record_fault(checking, at + i);
        break;
    }
    return true;
}

static bool fail_index(Call *call, int argument, size_t offset, const Shape *shape, int axis) {
    const Tensor *indices = call_tensor(call, argument);
    Label advice = {""};
    if (shape->dims[axis] == 0)
        label_append(&advice, "that axis is empty");
    else
        label_append(&advice, "expected 0 to %" PRId64, shape->dims[axis] - 1);
    return call_fail(call, argument, ERROR_BAD_VALUE,
                     "%s%s is %" PRId64 ", which is out of range for axis %d of shape %s: %s",
                     call_name(call, argument),
                     indices->shape.rank > 0 ? position_label(&indices->shape, offset).text : "",
                     ((const int64_t *)indices->data)[offset], axis, shape_label(shape).text,
                     advice.text);
}

bool call_check_indices(Call *call, int argument, const Shape *shape, int axis, int depth) {
    const Tensor *indices = call_tensor(call, argument);
    size_t count = tensor_count(indices);
    if (!indices->data || count == 0)
        return true;
    for (int i = axis; i < axis + depth; i++)
        if (shape->dims[i] == UNKNOWN)
            return true;
    Checking checking = {indices->data, CHECK_BLOCK - CHECK_BLOCK % depth, .first_fault = count};
    for (int i = 0; i < (int)min_size(checking.period, count); i++)
        checking.limits[i] = shape->dims[axis + i % depth];
    if (!parallel_for(call->task, count, checking.period * grain_for(checking.period), check_piece,
                      &checking))
        return false;
    size_t fault = checking.first_fault;
    return fault == count || fail_index(call, argument, fault, shape, axis + (int)(fault % depth));
}

bool check_indices_not_negative(Call *call, int argument) {
    const Tensor *indices = call_known(call, argument);
    if (!indices || call->is_settled)
        return true;
    size_t odd = keys_find_outside(indices, 0, INT64_MAX);
    return odd == tensor_count(indices) ||
           call_fail(call, argument, ERROR_BAD_VALUE, "%s%s is %" PRId64 ": expected 0 or more",
                     call_name(call, argument),
                     indices->shape.rank > 0 ? position_label(&indices->shape, odd).text : "",
                     tensor_index(indices, odd));
}
