#include "core/stream/folds/reduce.h"

#include "core/arguments/axes.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/move/parts.h"
#include "core/stream/folds/fold.h"
#include "core/stream/reshape.h"

typedef struct Reduced {
    Folding folding;
    const Reducer *reducer;
    DType dtype; /* of its results */
    Shape shape; /* of the input, as the reducer sees it */
    ReduceOrder order;
    bool keeps_order; /* of the whole input. If not, each block has one of its own. */
    bool stages_rows; /* until they make a portion */
} Reduced;

/* Complex numbers become floats, along a further axis. */
static Tensor as_real(Tensor tensor) {
    if (dtype_in(tensor.dtype, DTYPES_COMPLEX)) {
        tensor.dtype = dtype_real(tensor.dtype);
        tensor.shape.dims[tensor.shape.rank++] = 2;
    }
    return tensor;
}

/* Only results that need no conversion are ever retried. */
static bool reduce_into(Reduced *self, Part *part, const Tensor *block) {
    Folding *folding = &self->folding;
    Call *call = folding->call;
    const Reducer *reducer = reducer_after(self->reducer, folding->round);
    Tensor input = as_real(*block), *results = part->results;
    ReduceOrder own;
    if (!self->keeps_order)
        reduce_order_of(&own, &input.shape, folding->axes, dtype_size(input.dtype));
    results->dtype = self->dtype;
    if (part->is_ending && !results->data && !tensor_allocate(call->task, results))
        return false;
    Tensor output = as_real(*results);
    atomic_bool out_of_range = false;
    if (!reduce_block(call->task, reducer, self->keeps_order ? &self->order : &own, &input,
                      &part->progress, part->is_ending ? &output : NULL, &out_of_range))
        return false;
    if (out_of_range && !reducer->retry)
        return fail_sum_overflow(call->task, self->dtype, call->operands->location);
    folding->needs_retry |= out_of_range;
    return !part->is_ending || convert_tensor(call->task, results, call->outputs->dtype);
}

/* A block that is less than a portion is a few rows, which follow those that are staged. */
static bool stage_rows(Reduced *self, Part *part, const Tensor *block) {
    Stretches portions = self->order.portions;
    Tensor *stage = part->state, rows = tensor_described(block);
    rows.shape = shape_reduced(&block->shape, self->folding.axes, true);
    size_t width = tensor_count(&rows), count = tensor_count(block) / width;
    size_t staged = part->taken - part->progress.taken;
    bool ends_portion = stretch_starts_at(portions, part->taken + count);
    if (staged == 0 && ends_portion)
        return reduce_into(self, part, block);
    if (!stage->data) {
        *stage = (Tensor){block->dtype, {1, {(int64_t)(portions.length * width)}}};
        if (!tensor_allocate(self->folding.call->task, stage))
            return false;
    }
    memcpy(tensor_at(stage, staged * width), block->data, tensor_bytes(block));
    int axis = rows.shape.rank - 1;
    while (!axis_in(axis, self->folding.axes) || self->shape.dims[axis] == 1)
        axis--;
    rows.shape.dims[axis] = (int64_t)(staged + count);
    rows.data = stage->data;
    return !ends_portion || reduce_into(self, part, &rows);
}

static bool take_reduced(Folding *folding, Part *part, const Region *region, const Tensor *block) {
    (void)region;
    Reduced *self = (Reduced *)folding;
    return (self->stages_rows ? stage_rows : reduce_into)(self, part, block);
}

/* Portions of float32 hold those of float64, so reductions of the two are cut alike. */
static void cut_in_order(Folding *folding, const Shape *shape, DType dtype) {
    ReduceOrder order;
    reduce_order_of(&order, shape, folding->axes, min_size(dtype_size(dtype), sizeof(float)));
    memcpy(folding->least, order.least, (size_t)shape->rank * sizeof *order.least);
    for (int i = 0; i < shape->rank; i++)
        if (!axis_in(i, folding->axes) && order.least[i] > 1)
            folding->whole |= (AxisSet)1 << i;
}

static size_t state_size_of(const Reduced *self, DType dtype) {
    bool has_slices = self->keeps_order && self->order.slices.length < self->order.taken;
    return self->reducer->fold->accumulator_size * (1 + has_slices) +
           (self->stages_rows ? self->order.portions.length * dtype_size(dtype) : 0);
}

bool stream_reducer(Call *call, AxisSet axes, const Reducer *reducer, DType dtype) {
    const Tensor *input = call_tensor(call, 0);
    if (!input->lazy)
        return stream_in_memory(call);
    if (tensor_count(call->outputs) == 1 && before_reshaping(input) != input) {
        input = before_reshaping(input);
        axes = ((AxisSet)1 << input->shape.rank) - 1;
    }
    Reduced *self = folding_new(call, input, axes, sizeof *self);
    if (!self)
        return false;
    Tensor seen = as_real(*input);
    self->shape = seen.shape;
    reduce_order_of(&self->order, &self->shape, axes, dtype_size(seen.dtype));
    self->reducer = reducer_for_count(reducer, self->order.taken);
    self->dtype = dtype;
    self->keeps_order = dtype_in(seen.dtype, DTYPES_FLOAT) && !has_tiles(input);
    self->stages_rows = self->keeps_order && self->order.cuts_rows && !reducer->fold->round_robin;
    if (self->keeps_order)
        cut_in_order(&self->folding, &self->shape, seen.dtype);
    self->folding.state_size =
        state_size_of(self, seen.dtype) * (seen.dtype == input->dtype ? 1 : 2);
    self->folding.take = take_reduced;
    return stream_fold(&self->folding);
}

/* Runs the op, whose result keeps the reduced axes whether or not it was asked to. */
static bool run_on(const Folding *folding, const Tensor *input, Tensor *result) {
    bool done = call_on_blocks(folding->call, (const Tensor *[MAX_ARGUMENTS]){input}, result);
    result->shape = shape_reduced(&input->shape, folding->axes, true);
    return done;
}

static bool take_by_repeating(Folding *folding, Part *part, const Region *region,
                              const Tensor *block) {
    (void)region;
    Tensor *so_far = &part->state[0], *latest = &part->state[1], *both = &part->state[2];
    if (!run_on(folding, block, part->taken ? latest : so_far))
        return false;
    if (part->taken) {
        int axis = __builtin_ctzll(folding->axes);
        *both = tensor_described(latest);
        both->shape.dims[axis] = 2;
        Tensor merged = {0};
        bool done = parts_join(folding->call->task, part->state, 2, axis, both) &&
                    run_on(folding, both, &merged);
        for (size_t i = 0; i < MAX_PART_STATE; i++)
            tensor_release(&part->state[i]);
        *so_far = merged;
        if (!done)
            return false;
    }
    part_give_state(part, 1);
    return true;
}

bool stream_by_repeating(Call *call, AxisSet axes) {
    if (!call_tensor(call, 0)->lazy)
        return stream_in_memory(call);
    Folding *folding = folding_new(call, call_tensor(call, 0), axes, sizeof *folding);
    if (!folding)
        return false;
    folding->state_size = 2 * dtype_size(call->dtype);
    folding->take = take_by_repeating;
    return stream_fold(folding);
}
