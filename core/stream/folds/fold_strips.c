/* A strip is a box of a folding's input that is whole along the folded axes, and as large as leaves
 * room for its state. A store reads a few wide strips much faster than many narrow ones. */
#include "core/stream/folds/gathering.h"

/* Of a region of the input. */
static Cut cut_into_strips(const Folding *folding, const Region *region) {
    Shape shape = region_shape(region);
    Region results = folding_results_of(folding, region);
    size_t folded = folded_count(folding, &shape), kept = shape_count(&shape) / folded;
    size_t results_each = region_count(&results) / kept;
    bool has_state = folding_has_state(folding);
    while (kept > 1 && !folding_can_keep(folding, kept * results_each, has_state))
        kept = floor_power_of_two(kept - 1);
    Folding strips = {.inputs = {folding->inputs[0]},
                      .whole = folding->axes | folding->whole,
                      .elements = kept * folded};
    return folding_cut(&strips, region);
}

static bool gather_strip(Gathering *gathering, const Region *strip) {
    gathering_aim(gathering, strip);
    do {
        if (!stream_pass_over(&gathering->pass, strip))
            return false;
    } while (gathering_goes_again(gathering));
    return true;
}

/* Gives elements to the results that a region of the input feeds. */
static bool gather_region(Folding *folding, const Region *origin, Tensor *results) {
    Gathering gathering = {.folding = folding, .origin = *origin, .results = results};
    Shape shape = region_shape(origin);
    Cut cut = cut_into_strips(folding, origin);
    bool done = true;
    for (Blocks strips = {&shape, &cut}; done && blocks_next(&strips);) {
        Region strip = region_pick(origin, &strips.block);
        done = gather_strip(&gathering, &strip);
    }
    gathering_close(&gathering);
    if (done)
        gathering_finish(&gathering);
    return done;
}

bool fold_in_strips(Folding *folding) {
    Region all = region_whole(&folding->inputs[0]->shape);
    return gather_region(folding, &all, folding->call->outputs);
}

/* What a folding's lazy outputs share. */
typedef struct Strips {
    Folding *folding;
    Tiling grid; /* of the input. A large read gathers whole strips, unless this is all zeros. */
    Region gathered;                    /* of the outputs, by the latest read */
    Tensor *results[MAX_NAMED_OUTPUTS]; /* there; held by the streamer */
} Strips;

typedef struct LazyFolded {
    LazyOutput output;
    Strips *strips;
} LazyFolded;

static SliceRange widened(SliceRange range, int64_t size, int64_t shift, int64_t length) {
    int64_t start = range.start - (range.start + shift) % size;
    int64_t stop = range_last(range) + size - (range_last(range) + shift) % size;
    start = start < 0 ? 0 : start;
    return range_of(start, 1, (stop < length ? stop : length) - start);
}

/* The region of the input to gather for a region of the outputs. */
static Region origin_for(const Strips *strips, const Region *region) {
    const Folding *folding = strips->folding;
    const Shape *shape = &folding->inputs[0]->shape;
    Region origin = region_whole(shape);
    bool is_large = region_count(region) >= block_elements() / 4;
    for (int i = 0; i < region->rank; i++) {
        int axis = folding->along[i];
        if (axis == WHOLE_AXIS || axis_in(axis, folding->whole))
            continue;
        SliceRange range = region->axes[i];
        int64_t size = strips->grid.sizes[axis];
        origin.axes[axis] = is_large && size > 0 && range.step == 1
                                ? widened(range, size, strips->grid.shifts[axis], shape->dims[axis])
                                : range;
    }
    return origin;
}

static bool gather_for(Strips *strips, const Region *region) {
    const Call *call = strips->folding->call;
    Region origin = origin_for(strips, region);
    Tensor results[MAX_NAMED_OUTPUTS];
    strips->gathered = folding_results_of(strips->folding, &origin);
    for (size_t i = 0; i < call->output_count; i++) {
        tensor_release(strips->results[i]);
        results[i] = (Tensor){call->outputs[i].dtype, region_shape(&strips->gathered)};
    }
    bool done = gather_region(strips->folding, &origin, results);
    for (size_t i = 0; i < call->output_count; i++)
        *strips->results[i] = results[i];
    return done;
}

static bool read_folded(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task;
    const LazyFolded *self = (LazyFolded *)lazy;
    Strips *strips = self->strips;
    const Tensor *results = strips->results[self->output.output];
    Region wanted;
    bool is_gathered = results->data && region_locate(&strips->gathered, region, &wanted);
    if (!is_gathered && !gather_for(strips, region))
        return false;
    return region_locate(&strips->gathered, region, &wanted) &&
           stream_read(self->output.call->streamer, results, &wanted, block);
}

/* Parts that have no state each take one block, so nothing is gained by gathering more of them. */
static Tiling grid_of(const Folding *folding) {
    Region all = region_whole(&folding->inputs[0]->shape);
    Tiling grid = {0};
    if (!folding_has_state(folding))
        return grid;
    Cut cut = cut_into_strips(folding, &all);
    for (int i = 0; i < all.rank; i++) {
        grid.sizes[i] = cut.block[i];
        grid.shifts[i] = cut.block[i] == cut.groups.sizes[i] ? cut.groups.shifts[i] : 0;
    }
    return grid;
}

/* Readers should take together what is gathered together. Row-major blocks do so in any case. */
static Tiling tiling_of_results(const Strips *strips) {
    const Folding *folding = strips->folding;
    const Tiling *own = tiling_of(folding->inputs[0]);
    const Tiling *tiles =
        has_tiles(folding->inputs[0]) && folding_has_state(folding) ? &strips->grid : own;
    AxisSet whole = folding->whole | (own ? own->whole : 0);
    Tiling tiling = {0};
    for (int i = 0; i < folding->call->outputs->shape.rank; i++) {
        int axis = folding->along[i];
        if (axis == WHOLE_AXIS || axis_in(axis, whole)) {
            tiling.whole |= (AxisSet)1 << i;
        } else if (tiles) {
            tiling.sizes[i] = tiles->sizes[axis];
            tiling.shifts[i] = tiles->shifts[axis];
        }
    }
    return tiling;
}

bool fold_lazily(Folding *folding) {
    Call *call = folding->call;
    Strips *strips = task_allocate(call->task, 1, sizeof *strips);
    if (!strips)
        return false;
    *strips = (Strips){folding, grid_of(folding)};
    for (size_t i = 0; i < call->output_count; i++) {
        LazyFolded *self = stream_lazy_output(call, i, sizeof *self);
        if (!self || !(strips->results[i] = stream_hold(call->streamer)))
            return false;
        self->strips = strips;
        self->output.lazy.read = read_folded;
        self->output.lazy.tiling = tiling_of_results(strips);
    }
    return true;
}
