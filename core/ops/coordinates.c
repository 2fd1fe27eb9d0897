#include "core/ops/coordinates.h"

#include "core/arguments/dimensions.h"
#include "core/arguments/indices.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/move/positions.h"
#include "core/drivers/move/update.h"
#include "core/drivers/segment/groups.h"
#include "core/tensor/broadcast.h"

enum { INPUT, INDICES, REPLACEMENTS };
enum { COORDINATES, UPDATES, SHAPE };

/* The number of indices in each coordinate. */
static int64_t depth_of(const Tensor *indices) {
    return indices->shape.dims[indices->shape.rank - 1];
}

bool check_coordinates(Call *call, int argument) {
    if (call_tensor(call, argument)->shape.rank == 0)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "indices is a scalar: expected a last axis that holds coordinates");
    return check_indices_not_negative(call, argument);
}

/* The shape of all that coordinates of a known depth pick from `shape`. */
static bool shape_picked(Call *call, int argument, const Shape *shape, Shape *picked) {
    const Tensor *indices = call_tensor(call, argument);
    Shape batch = indices->shape;
    batch.rank--;
    return call_splice(call, argument, shape, 0, (int)depth_of(indices), &batch, picked);
}

/* Checks coordinates into `shape`, and finds the shape of all that they pick, if that is known. */
static bool infer_picked(Call *call, int argument, const Shape *shape, Shape *picked) {
    const Tensor *indices = call_tensor(call, argument);
    if (depth_of(indices) > shape->rank)
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "indices has shape %s: expected a last axis that holds coordinates into "
                         "shape %s, and so has a size of at most %d",
                         shape_label(&indices->shape).text, shape_label(shape).text, shape->rank);
    picked->rank = UNKNOWN;
    int depth = (int)depth_of(indices);
    return depth == UNKNOWN || (shape_picked(call, argument, shape, picked) &&
                                call_check_indices(call, argument, shape, 0, depth));
}

bool infer_gather_nd(Call *call) {
    return infer_picked(call, INDICES, &call_tensor(call, INPUT)->shape, &call->outputs->shape);
}

bool run_gather_nd(Call *call) {
    const Tensor *params = call_tensor(call, INPUT), *indices = call_tensor(call, INDICES);
    Tensor positions;
    bool done =
        positions_of_coordinates(call->task, indices, &params->shape, &positions) &&
        gather_positions(call->task, params, 0, (int)depth_of(indices), &positions, call->outputs);
    tensor_release(&positions);
    return done;
}

bool infer_scatter_nd(Call *call) {
    const Shape *updates = &call_tensor(call, UPDATES)->shape;
    Shape *shape = &call->outputs->shape, picked;
    *shape = call_sizes(call, SHAPE);
    return infer_picked(call, COORDINATES, shape, &picked) &&
           (shape_agrees(updates, &picked) ||
            call_fail(call, UPDATES, ERROR_BAD_SHAPE,
                      "updates has shape %s: expected %s, which is what indices of shape %s pick "
                      "from shape %s",
                      shape_label(updates).text, shape_label(&picked).text,
                      shape_label(&call_tensor(call, COORDINATES)->shape).text,
                      shape_label(shape).text));
}

bool run_scatter_nd(Call *call) {
    Tensor positions;
    Grouping sums = {&positions, call_tensor(call, UPDATES),
                     call->dtype == DTYPE_BOOL ? REDUCE_MAX : REDUCE_SUM,
                     .location = call->operands[UPDATES].location};
    bool done = positions_of_coordinates(call->task, call_tensor(call, COORDINATES),
                                         &call->outputs->shape, &positions) &&
                call_allocate(call, 0) && reduce_groups(call->task, &sums, call->outputs);
    tensor_release(&positions);
    return done;
}

size_t cost_of_scatter_nd(const Call *call) {
    return saturating_multiply(tensor_count(call_tensor(call, UPDATES)), GROUPING_COST);
}

bool infer_scatter_nd_update(Call *call) {
    const Shape *updates = &call_tensor(call, REPLACEMENTS)->shape;
    Shape picked;
    return infer_same_shape(call) && infer_picked(call, INDICES, &call->outputs->shape, &picked) &&
           (picked.rank == UNKNOWN || shape_broadcasts_to(updates, &picked) ||
            call_fail(call, REPLACEMENTS, ERROR_BAD_SHAPE,
                      "updates has shape %s: expected one that broadcasts to %s, which is what the "
                      "indices pick",
                      shape_label(updates).text, shape_label(&picked).text));
}

bool run_scatter_nd_update(Call *call) {
    const Tensor *input = call_tensor(call, INPUT), *indices = call_tensor(call, INDICES);
    Tensor positions = {0}, rows = {call->dtype};
    if (!shape_picked(call, INDICES, &input->shape, &rows.shape))
        return false;
    View updates = view_broadcast(call_tensor(call, REPLACEMENTS), &rows.shape);
    bool done =
        tensor_check_size(call->task, &rows) && view_to_tensor(call->task, &updates, &rows) &&
        positions_of_coordinates(call->task, indices, &input->shape, &positions) &&
        update_rows(call->task, input, (int)depth_of(indices), &positions, &rows, call->outputs);
    tensor_release(&positions);
    tensor_release(&rows);
    return done;
}
