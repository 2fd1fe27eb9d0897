#include "core/stream/fold.h"

#include "core/arguments/axes.h"
#include "core/stream/paste.h"

#include <assert.h>

/* A part that has taken some of its blocks. */
typedef struct OpenPart {
    Part part;
    Region place; /* in the gathering's results */
    Buffer *memory;
    struct OpenPart *next;
} OpenPart;

/* One or more rounds over a region of the input, which is whole along the folded axes. */
typedef struct Gathering {
    Pass pass; /* first */
    Folding *folding;
    Region source;
    Region origin;   /* the region of the input that `results` stand for, which holds `source` */
    Tensor *results; /* one for each output */
    OpenPart *open;  /* the one that has waited longest comes first */
} Gathering;

void *folding_new(Call *call, const Tensor *input, AxisSet axes, size_t size) {
    assert(size >= sizeof(Folding));
    Folding *folding = task_allocate(call->task, 1, size);
    if (!folding)
        return NULL;
    *folding = (Folding){call, {input}, axes};
    memset(folding->along, WHOLE_AXIS, sizeof folding->along);
    bool keeps_dims = call->outputs->shape.rank == input->shape.rank;
    for (int i = 0, axis = 0; i < input->shape.rank; i++)
        if (keeps_dims || !axis_in(i, axes))
            folding->along[axis++] = (int8_t)(axis_in(i, axes) ? WHOLE_AXIS : i);
    return folding;
}

/* The axes along which a tensor is computed whole, if a block has room for them. */
static AxisSet computed_whole(const Tensor *tensor) {
    AxisSet whole = tensor->lazy ? tensor->lazy->tiling.whole : 0;
    Shape line = shape_reduced(&tensor->shape, ~whole, false);
    return shape_count(&line) <= 4 * block_elements() ? whole : 0;
}

bool has_tiles(const Tensor *tensor) {
    AxisSet whole = computed_whole(tensor);
    bool is_inside_whole = false;
    for (int i = 0; tensor->lazy && i < tensor->shape.rank; i++) {
        if (tensor->shape.dims[i] == 1)
            continue;
        if (!axis_in(i, whole) && (is_inside_whole || tensor->lazy->tiling.sizes[i] > 1))
            return true;
        is_inside_whole = axis_in(i, whole);
    }
    return false;
}

Cut folding_cut(const Folding *folding, const Region *region) {
    const Tensor *input = folding->inputs[0];
    Shape shape = region_shape(region), block = shape;
    size_t elements = folding->elements ? folding->elements : block_elements();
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
    memcpy(cut.groups.sizes, shape.dims, (size_t)shape.rank * sizeof *shape.dims);
    memcpy(cut.block, block.dims, (size_t)shape.rank * sizeof *shape.dims);
    return cut;
}

void part_give_state(Part *part, size_t outputs) {
    for (size_t i = 0; part->is_ending && i < outputs; i++)
        tensor_view(&part->results[i], &part->state[i], 0);
}

/* The region of the outputs that a region of the input feeds. */
static Region results_of(const Folding *folding, const Region *source) {
    Region region = region_whole(&folding->call->outputs->shape);
    for (int i = 0; i < region.rank; i++)
        if (folding->along[i] != WHOLE_AXIS)
            region.axes[i] = source->axes[folding->along[i]];
    return region;
}

static size_t folded_count(const Folding *folding, const Shape *shape) {
    size_t count = 1;
    for (int i = 0; i < shape->rank; i++)
        count *= axis_in(i, folding->axes) ? (size_t)shape->dims[i] : 1;
    return count;
}

static void close_part(OpenPart **link) {
    OpenPart *open = *link;
    *link = open->next;
    progress_release(&open->part.progress);
    for (size_t i = 0; i < MAX_PART_STATE; i++)
        tensor_release(&open->part.state[i]);
    for (size_t i = 0; i < MAX_NAMED_OUTPUTS; i++)
        tensor_release(&open->part.results[i]);
    buffer_release(open->memory);
}

static void close_parts(void *gathering) {
    for (OpenPart **first = &((Gathering *)gathering)->open; *first;)
        close_part(first);
}

/* The link to the part that a region of the input feeds, which is opened if need be. */
static OpenPart **find_part(Gathering *gathering, const Region *source) {
    const Call *call = gathering->pass.call;
    Region located, place;
    region_locate(&gathering->origin, source, &located);
    place = results_of(gathering->folding, &located);
    OpenPart **link = &gathering->open;
    while (*link && !region_equals(&(*link)->place, &place))
        link = &(*link)->next;
    if (*link)
        return link;
    Buffer *memory = buffer_new(call->task, sizeof(OpenPart));
    if (!memory)
        return NULL;
    *link = memory->bytes;
    **link = (OpenPart){.place = place, .memory = memory};
    for (size_t i = 0; i < call->output_count; i++)
        (*link)->part.results[i] = (Tensor){call->outputs[i].dtype, region_shape(&place)};
    return link;
}

/* Gives a part a copy of the results that it had in the round before. */
static bool recall_results(Gathering *gathering, OpenPart *open) {
    const Call *call = gathering->pass.call;
    Tensor *results = open->part.results, earlier = {0};
    assert(call->output_count == 1 && results->dtype != DTYPE_STRING);
    bool done = stream_read(call->streamer, gathering->results, &open->place, &earlier) &&
                tensor_allocate(call->task, results);
    if (done)
        memcpy(results->data, earlier.data, tensor_bytes(results));
    tensor_release(&earlier);
    return done;
}

/* A part that is all of the results, as it usually is, becomes them. */
static bool keep_results(Task *task, Tensor *whole, const Region *place, const Tensor *part) {
    if (tensor_count(part) == tensor_count(whole) && part->dtype != DTYPE_STRING) {
        tensor_release(whole);
        tensor_view(whole, part, 0);
        return true;
    }
    return (whole->data || tensor_allocate(task, whole)) && paste_block(task, whole, place, part);
}

static bool take_block(Pass *pass, const Region *region, const Tensor *blocks) {
    Gathering *gathering = (Gathering *)pass;
    Folding *folding = gathering->folding;
    Region source = region_pick(&gathering->source, region);
    OpenPart **link = find_part(gathering, &source);
    if (!link)
        return false;
    Part *part = &(*link)->part;
    size_t taken = part->taken + folded_count(folding, &blocks->shape);
    part->is_ending = taken == folded_count(folding, &folding->inputs[0]->shape);
    if ((part->is_ending && folding->round > 0 && !recall_results(gathering, *link)) ||
        !folding->take(folding, part, &source, blocks))
        return false;
    part->taken = taken;
    if (!part->is_ending)
        return true;
    for (size_t i = 0; i < pass->call->output_count; i++)
        if (!keep_results(pass->call->task, &gathering->results[i], &(*link)->place,
                          &part->results[i]))
            return false;
    close_part(link);
    return true;
}

static void aim(Gathering *gathering, const Region *source) {
    Folding *folding = gathering->folding;
    gathering->source = *source;
    gathering->pass = (Pass){folding->call, .cut = folding_cut(folding, source), take_block};
    memcpy(gathering->pass.inputs, folding->inputs, sizeof folding->inputs);
    folding->round = 0;
    folding->needs_retry = false;
}

static bool starts_retry(Folding *folding) {
    bool retries = folding->needs_retry;
    folding->needs_retry = false;
    folding->round += retries;
    return retries;
}

static void finish_results(const Gathering *gathering) {
    for (size_t i = 0; i < gathering->pass.call->output_count; i++)
        if (gathering->results[i].dtype == DTYPE_STRING)
            paste_finish(&gathering->results[i]);
}

/* As a queued pass */

static bool finish_pass(Pass *pass) {
    Gathering *gathering = (Gathering *)pass;
    if (starts_retry(gathering->folding))
        stream_queue(pass);
    else
        finish_results(gathering);
    return true;
}

static bool queue_pass(Folding *folding) {
    Call *call = folding->call;
    Gathering *gathering = task_allocate(call->task, 1, sizeof *gathering);
    if (!gathering || !task_defer(call->task, close_parts, gathering))
        return false;
    gathering->folding = folding;
    gathering->origin = region_whole(&folding->inputs[0]->shape);
    gathering->results = call->outputs;
    aim(gathering, &gathering->origin);
    gathering->pass.finish = finish_pass;
    stream_queue(&gathering->pass);
    return true;
}

/* As lazy outputs */

typedef struct LazyFolding {
    LazyOutput output;
    Folding *folding;
} LazyFolding;

static size_t size_of_results(const Call *call) {
    size_t size = 0;
    for (size_t i = 0; i < call->output_count; i++)
        size += dtype_size(call->outputs[i].dtype);
    return size;
}

static bool can_keep(const Folding *folding, size_t results) {
    const Shape *shape = &folding->inputs[0]->shape;
    Region all = region_whole(shape);
    Cut cut = folding_cut(folding, &all);
    bool has_state = folding->has_state;
    for (int i = 0; i < shape->rank; i++)
        has_state |= axis_in(i, folding->axes) && cut.block[i] < shape->dims[i];
    return stream_can_keep(results,
                           size_of_results(folding->call) + has_state * folding->state_size);
}

/* Gathers a strip of the kept axes at a time, so that the state of each can be kept. */
static bool gather_each_strip(Gathering *gathering) {
    Folding *folding = gathering->folding;
    const Region *origin = &gathering->origin;
    Shape shape = region_shape(origin);
    size_t folded = folded_count(folding, &shape), kept = shape_count(&shape) / folded;
    size_t results_each = tensor_count(gathering->results) / kept;
    while (kept > 1 && !can_keep(folding, kept * results_each))
        kept = divide_up(kept, 2);
    Tiling tiling = tiling_of_region(tiling_of(folding->inputs[0]), origin);
    Cut cut = cut_for(&shape, &tiling, folding->axes | folding->whole, kept * folded);
    for (Blocks strips = {&shape, &cut}; blocks_next(&strips);) {
        Region source = region_pick(origin, &strips.block);
        aim(gathering, &source);
        do {
            if (!stream_pass_over(&gathering->pass, &source))
                return false;
        } while (starts_retry(folding));
    }
    finish_results(gathering);
    return true;
}

static bool gather_strips(Gathering *gathering) {
    bool done = gather_each_strip(gathering);
    close_parts(gathering);
    return done;
}

static bool read_folded(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task;
    const LazyFolding *self = (LazyFolding *)lazy;
    Folding *folding = self->folding;
    const Call *call = folding->call;
    Tensor results[MAX_NAMED_OUTPUTS];
    Gathering gathering = {
        .folding = folding, .origin = region_whole(&folding->inputs[0]->shape), .results = results};
    for (int i = 0; i < region->rank; i++)
        if (folding->along[i] != WHOLE_AXIS && !axis_in(folding->along[i], folding->whole))
            gathering.origin.axes[folding->along[i]] = region->axes[i];
    Region gathered = results_of(folding, &gathering.origin), wanted;
    region_locate(&gathered, region, &wanted);
    for (size_t i = 0; i < call->output_count; i++)
        results[i] = (Tensor){call->outputs[i].dtype, region_shape(&gathered)};
    bool done = gather_strips(&gathering) &&
                stream_read(call->streamer, &results[self->output.output], &wanted, block);
    for (size_t i = 0; i < call->output_count; i++)
        tensor_release(&results[i]);
    return done;
}

/* Readers should take together what is gathered together. */
static Tiling tiling_of_results(const Folding *folding) {
    const Tiling *source = tiling_of(folding->inputs[0]);
    AxisSet whole = folding->whole | (source ? source->whole : 0);
    Tiling tiling = {0};
    for (int i = 0; i < folding->call->outputs->shape.rank; i++) {
        int axis = folding->along[i];
        if (axis == WHOLE_AXIS || axis_in(axis, whole)) {
            tiling.whole |= (AxisSet)1 << i;
        } else if (source) {
            tiling.sizes[i] = source->sizes[axis];
            tiling.shifts[i] = source->shifts[axis];
        }
    }
    return tiling;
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
    Call *call = folding->call;
    if (can_keep(folding, tensor_count(call->outputs)) || !has_regions(folding))
        return queue_pass(folding);
    if (stream_can_keep(tensor_count(call->outputs), size_of_results(call)))
        return gather_strips(&(Gathering){.folding = folding,
                                          .origin = region_whole(&folding->inputs[0]->shape),
                                          .results = call->outputs});
    for (size_t i = 0; i < call->output_count; i++) {
        LazyFolding *self = stream_lazy_output(call, i, sizeof *self);
        if (!self)
            return false;
        self->folding = folding;
        self->output.lazy.read = read_folded;
        self->output.lazy.tiling = tiling_of_results(folding);
    }
    return true;
}
