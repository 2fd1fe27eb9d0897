#include "core/stream/folds/fold.h"

#include "core/stream/folds/gathering.h"

#include <assert.h>

void *folding_new(Call *call, const Tensor *input, AxisSet axes, size_t size) {
    assert(size >= sizeof(Folding));
    Folding *folding = task_allocate(call->task, 1, size);
    if (!folding)
        return NULL;
    *folding = (Folding){call, {input}, axes};
    for (int i = 0; i < MAX_RANK; i++)
        folding->along[i] = WHOLE_AXIS;
    bool keeps_dims = call->outputs->shape.rank == input->shape.rank;
    for (int i = 0, axis = 0; i < input->shape.rank; i++)
        if (keeps_dims || !axis_in(i, axes))
            folding->along[axis++] = axis_in(i, axes) ? WHOLE_AXIS : i;
    return folding;
}

Cut folding_cut(const Folding *folding, const Region *region) {
    const Tensor *input = folding->inputs[0];
    Shape shape = region_shape(region), block = shape;
    size_t elements = folding->elements ? folding->elements : block_elements_of(input);
    if (has_tiles(input)) {
        Tiling tiling = tiling_of_region(tiling_of(input), region);
        return cut_for(&shape, &tiling, folding->whole, elements);
    }
    AxisSet whole = folding->whole | computed_whole(input);
    for (int i = 0; i < shape.rank; i++)
        if (!axis_in(i, whole) && folding->least[i] < shape.dims[i])
            block.dims[i] = folding->least[i] ? folding->least[i] : 1;
    for (int i = shape.rank; i-- > 0;) {
        size_t room = elements / (shape_count(&block) / (size_t)block.dims[i]);
        if (room >= (size_t)shape.dims[i])
            block.dims[i] = shape.dims[i];
        else if (room > (size_t)block.dims[i])
            block.dims[i] = (int64_t)max_size(floor_power_of_two(room), (size_t)block.dims[i]);
        if (block.dims[i] < shape.dims[i])
            break;
    }
    Cut cut = {0};
    memcpy(cut.groups.sizes, block.dims, (size_t)shape.rank * sizeof *shape.dims);
    memcpy(cut.block, block.dims, (size_t)shape.rank * sizeof *shape.dims);
    return cut;
}

Cut usual_folding_cut(const Tensor *input) {
    Region all = region_whole(&input->shape);
    return folding_cut(&(Folding){.inputs = {input}}, &all);
}

static bool finish_pass(Pass *pass) {
    Gathering *gathering = (Gathering *)pass;
    if (gathering_goes_again(gathering))
        stream_queue(pass);
    else
        gathering_finish(gathering);
    return true;
}

static bool queue_pass(Folding *folding) {
    Call *call = folding->call;
    Gathering *gathering = task_allocate(call->task, 1, sizeof *gathering);
    if (!gathering || !task_defer(call->task, gathering_close, gathering))
        return false;
    gathering->folding = folding;
    gathering->origin = region_whole(&folding->inputs[0]->shape);
    gathering->results = call->outputs;
    gathering_aim(gathering, &gathering->origin);
    gathering->pass.finish = finish_pass;
    stream_queue(&gathering->pass);
    return true;
}

bool folding_has_state(const Folding *folding) {
    const Shape *shape = &folding->inputs[0]->shape;
    Region all = region_whole(shape);
    Cut cut = folding_cut(folding, &all);
    bool has_state = folding->has_state;
    for (int i = 0; i < shape->rank; i++)
        has_state |= axis_in(i, folding->axes) && cut.block[i] < shape->dims[i];
    return has_state;
}

bool folding_can_keep(const Folding *folding, size_t results, bool with_state) {
    size_t size = with_state ? folding->state_size : 0;
    for (size_t i = 0; i < folding->call->output_count; i++)
        size += dtype_size(folding->call->outputs[i].dtype);
    return stream_can_keep(results, size);
}

/* Whether some results can be gathered without the rest. */
static bool has_regions(const Folding *folding) {
    const Shape *shape = &folding->inputs[0]->shape;
    for (int i = 0; i < shape->rank; i++)
        if (shape->dims[i] > 1 && !axis_in(i, folding->axes | folding->whole))
            return true;
    return false;
}

bool stream_fold(Folding *folding) {
    size_t results = tensor_count(folding->call->outputs);
    if (folding_can_keep(folding, results, folding_has_state(folding)) || !has_regions(folding))
        return queue_pass(folding);
    return folding_can_keep(folding, results, false) ? fold_in_strips(folding)
                                                     : fold_lazily(folding);
}
