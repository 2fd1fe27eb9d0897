#include "core/stream/rows/masks.h"

#include "core/arguments/axes.h"
#include "core/drivers/move/positions.h"
#include "core/stream/calls.h"
#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/reshape.h"
#include "core/stream/rows/trues.h"

enum { INPUT, MASK, AXIS };

/* The axes that the mask covers become one, from which the positions are gathered. */
static bool gather_trues(Call *call, const Tensor *positions) {
    const Tensor *input = call_tensor(call, INPUT), *mask = call_tensor(call, MASK);
    Tensor *items = stream_hold(call->streamer);
    int axis;
    if (!items || !call_axis(call, AXIS, &input->shape, &axis))
        return false;
    call->outputs->shape.dims[axis] = positions->shape.dims[0];
    if (tensor_count(call->outputs) == 0)
        return true;
    *items = tensor_described(call->outputs);
    items->shape.dims[axis] = (int64_t)tensor_count(mask);
    return reshape_any(call->streamer, input, items) && gather_lazily(call, items, positions, axis);
}

bool stream_boolean_mask(Call *call) {
    const Tensor *mask = call_tensor(call, MASK);
    return tensor_count(mask) == 0 ? stream_in_memory(call)
                                   : stream_trues(call, mask, gather_trues);
}

typedef struct Coordinates {
    LazyOutput base;
    const Tensor *positions;
} Coordinates;

static bool read_coordinates(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Coordinates *self = (Coordinates *)lazy;
    const Call *call = self->base.call;
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    Tensor positions, all = {DTYPE_INT64, {2, {region->axes[0].count, shape->rank}}};
    Region wanted = {2, {range_of(0, 1, region->axes[0].count), region->axes[1]}};
    bool done =
        stream_read(call->streamer, self->positions, &(Region){1, {region->axes[0]}}, &positions) &&
        positions_to_coordinates(task, &positions, shape, &all) &&
        region_read(task, &all, &wanted, block);
    tensor_release(&all);
    tensor_release(&positions);
    return done;
}

static bool locate_trues(Call *call, const Tensor *positions) {
    call->outputs->shape.dims[0] = positions->shape.dims[0];
    if (tensor_count(call->outputs) == 0)
        return true;
    Coordinates *self = stream_lazy_output(call, 0, sizeof *self);
    if (!self)
        return false;
    self->positions = positions;
    self->base.lazy.read = read_coordinates;
    self->base.lazy.tiling.whole = 1 << 1;
    return true;
}

bool stream_true_coordinates(Call *call) {
    Tensor mask = *call_tensor(call, INPUT);
    if (!mask.lazy)
        return stream_in_memory(call);
    return convert_lazily(call->streamer, &mask, DTYPE_BOOL) &&
           stream_trues(call, &mask, locate_trues);
}
