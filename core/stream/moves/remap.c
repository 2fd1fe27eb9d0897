/* Lazy tensors that roll, repeat or surround another. Most are a gather along each axis that
 * changes, by indices that are themselves lazy. */
#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"

typedef struct Positions {
    Lazy lazy; /* first, so that a Lazy * is a Positions * */
    Remap remap;
    int64_t size; /* of the operand's axis */
} Positions;

static int64_t position_at(const Positions *positions, int64_t place) {
    int64_t size = positions->size, shifted = place - positions->remap.shift;
    if (positions->remap.copies > 1)
        shifted /= positions->remap.copies;
    if (shifted >= 0 && shifted < size)
        return shifted;
    if (positions->remap.ends == ENDS_WRAP)
        return shifted < 0 ? shifted + size : shifted % size;
    int64_t edge = positions->remap.ends == ENDS_SYMMETRIC;
    return shifted < 0 ? -shifted - edge : 2 * (size - 1) - shifted + edge;
}

static bool read_positions(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    if (!tensor_allocate(task, block))
        return false;
    SliceRange range = region->axes[0];
    int64_t *values = block->data;
    for (int64_t i = 0; i < range.count; i++)
        values[i] = position_at((const Positions *)lazy, range.start + i * range.step);
    return true;
}

/* So that a block of the output still meets few of the input's tiles. */
static void move_tiles(Tiling *tiling, const Tiling *input, int axis, const Remap *remap) {
    int64_t size = input->sizes[axis];
    if (size > 1 && remap->copies <= 1)
        tiling->shifts[axis] = (input->shifts[axis] + size - remap->shift % size) % size;
}

/* Gives the call's output, which has `length` along the axis and is otherwise shaped as `input`. */
static bool remap_axis(Call *call, const Tensor *input, int axis, const Remap *remap,
                       int64_t length) {
    Positions *positions = task_allocate(call->task, 1, sizeof *positions);
    Tensor *tensors = task_allocate(call->task, 2, sizeof *tensors);
    if (!positions || !tensors)
        return false;
    *positions = (Positions){{read_positions}, *remap, input->shape.dims[axis]};
    Tensor *params = tensors, *indices = tensors + 1;
    *params = *input;
    *indices = (Tensor){DTYPE_INT64, {1, {length}}, .lazy = &positions->lazy};
    if (!gather_lazily(call, params, indices, axis))
        return false;
    call->outputs->shape = params->shape;
    call->outputs->shape.dims[axis] = length;
    if (params->lazy) {
        call->outputs->lazy->depth = params->lazy->depth + 1;
        move_tiles(&call->outputs->lazy->tiling, &params->lazy->tiling, axis, remap);
    }
    return true;
}

static bool is_quicker_in_memory(const Call *call) {
    return !call_tensor(call, 0)->lazy &&
           stream_can_keep(tensor_count(call->outputs), dtype_size(call->outputs->dtype));
}

bool stream_remap(Call *call, const Remap remaps[MAX_RANK]) {
    if (is_quicker_in_memory(call))
        return stream_in_memory(call);
    const Tensor *input = call_tensor(call, 0);
    Shape shape = call->outputs->shape;
    for (int i = 0; i < shape.rank; i++) {
        if (remaps[i].shift == 0 && shape.dims[i] == input->shape.dims[i])
            continue;
        if (!remap_axis(call, input, i, &remaps[i], shape.dims[i]))
            return false;
        input = call->outputs;
    }
    if (input != call->outputs)
        *call->outputs = tensor_share(input);
    return true;
}

enum { INPUT, PADDINGS };

/* The op pads what the region has of the input, by as much as the region has around that. */
static bool read_padded(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Call *call = ((const LazyOutput *)lazy)->call;
    const Tensor *input = call_tensor(call, INPUT), *paddings = call_tensor(call, PADDINGS);
    Tensor inside = {0}, amounts = tensor_described(paddings);
    if (!tensor_allocate(task, &amounts))
        return false;
    Region needed = *region;
    for (int i = 0; i < region->rank; i++) {
        SliceRange range = region->axes[i];
        int64_t before = tensor_index(paddings, 2 * (size_t)i);
        SliceRange met = range_within(range, before, before + input->shape.dims[i]);
        int64_t *pair = tensor_at(&amounts, 2 * (size_t)i);
        pair[0] = met.start;
        pair[1] = range.count - met.start - met.count;
        range.start -= before;
        needed.axes[i] = range_pick(range, met);
    }
    const Tensor *given[MAX_ARGUMENTS] = {[INPUT] = &inside, [PADDINGS] = &amounts};
    bool done =
        stream_read(call->streamer, input, &needed, &inside) && call_on_blocks(call, given, block);
    tensor_release(&inside);
    tensor_release(&amounts);
    return done;
}

bool stream_constant_padding(Call *call) {
    if (is_quicker_in_memory(call))
        return stream_in_memory(call);
    if (!stream_by_reading(call, read_padded))
        return false;
    const Tensor *input = call_tensor(call, INPUT), *paddings = call_tensor(call, PADDINGS);
    Tiling *tiling = &call->outputs->lazy->tiling;
    if (input->lazy)
        *tiling = input->lazy->tiling;
    for (int i = 0; input->lazy && i < input->shape.rank; i++)
        move_tiles(tiling, &input->lazy->tiling, i,
                   &(Remap){.shift = tensor_index(paddings, 2 * (size_t)i)});
    return true;
}
