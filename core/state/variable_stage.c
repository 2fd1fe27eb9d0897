#include "core/state/variable_stage.h"

bool join_ends(Task *task, Tensor *joined, const Tensor *a, const Tensor *b) {
    size_t count = tensor_count(joined), size = dtype_size(joined->dtype);
    size_t from_b = min_size(count, tensor_count(b)), from_a = count - from_b;
    if (from_a == 0) {
        tensor_view(joined, b, tensor_count(b) - from_b);
        return true;
    }
    if (!tensor_allocate(task, joined))
        return false;
    memcpy(joined->data, tensor_at(a, tensor_count(a) - from_a), from_a * size);
    memcpy(tensor_at(joined, from_a), b->data, from_b * size);
    return joined->dtype != DTYPE_STRING || tensor_own_strings(task, joined);
}

/* A program's needs are known only once it is traced, and an update makes a sparse one dense. */
static bool load_if_needed(Variable *variable) {
    if (variable->now.data || variable->item.change != UNCHANGED ||
        !(variable->needs_value || variable->now.is_sparse))
        return true;
    if (!variable_load_late(variable))
        return false;
    variable->now = tensor_share(&variable->head.tensor);
    return true;
}

bool variable_stage_rows(Task *task, Variable *variable, const Tensor *rows) {
    if (!load_if_needed(variable))
        return false;
    size_t earlier = variable->appended.data ? tensor_count(&variable->appended) : 0;
    Tensor appended = {rows->dtype, {1, {(int64_t)(earlier + tensor_count(rows))}}};
    bool done = join_ends(task, &appended, &variable->appended, rows);
    tensor_release(&variable->appended);
    variable->appended = appended;
    return done;
}

const Update *variable_stage_update(Task *task, Variable *variable, const Tensor *indices,
                                    const Tensor *values) {
    static const Update nothing = {0};
    if (!load_if_needed(variable))
        return NULL;
    if (variable->item.change == UNCHANGED)
        variable->appended = (Tensor){values->dtype, {1, {0}}};
    size_t width = shape_product(&variable->now.shape, 1, variable->now.shape.rank);
    if (width == 0 || tensor_count(indices) == 0)
        return &nothing;
    Update *update = task_allocate(task, 1, sizeof *update);
    if (!update)
        return NULL;
    *update = (Update){variable->item.change == REPLACED ? 0 : variable_first_now(variable), width};
    *(variable->updates ? &variable->last_update->next : &variable->updates) = update;
    variable->last_update = update;
    return update_prepare(task, update, indices, values) ? update : NULL;
}
