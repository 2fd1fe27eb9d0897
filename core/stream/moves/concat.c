/* A lazy concatenation, each block of which is put together from the parts that it meets. */
#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/regions/paste.h"

typedef struct Joined {
    LazyOutput base;
    int axis;
} Joined;

/* The parts that a region meets, in turn. Start it as {joined, region}. */
typedef struct PartWalk {
    const Joined *joined;
    const Region *region;
    size_t next;
    int64_t start; /* of the next part */

    Region needed; /* of the present part */
    Region place;  /* of that, within the region */
} PartWalk;

static const Tensor *next_part(PartWalk *walk) {
    const Operand *parts = walk->joined->base.call->operands;
    int axis = walk->joined->axis;
    SliceRange range = walk->region->axes[axis];
    while (walk->next < parts->count) {
        const Tensor *part = &parts->tensors[walk->next++];
        int64_t start = walk->start;
        walk->start += part->shape.dims[axis];
        SliceRange met = range_within(range, start, walk->start);
        if (met.count == 0)
            continue;
        Shape shape = region_shape(walk->region);
        walk->place = region_whole(&shape);
        walk->place.axes[axis] = met;
        walk->needed = region_pick(walk->region, &walk->place);
        walk->needed.axes[axis].start -= start;
        return part;
    }
    return NULL;
}

static bool read_joined(Lazy *lazy, Task *task, const Region *region, Tensor *whole) {
    const Joined *joined = (const Joined *)lazy;
    Streamer *streamer = joined->base.call->streamer;
    const Tensor *part;
    for (PartWalk walk = {joined, region}; (part = next_part(&walk));) {
        if (region_count(&walk.place) == tensor_count(whole))
            return stream_read(streamer, part, &walk.needed, whole);
        Tensor block;
        bool done = stream_read(streamer, part, &walk.needed, &block) &&
                    (whole->data || tensor_allocate(task, whole)) &&
                    paste_block(task, whole, &walk.place, &block);
        tensor_release(&block);
        if (!done)
            return false;
    }
    paste_finish(whole);
    return true;
}

static void expect_joined(Lazy *lazy, Task *task, const Region *region) {
    const Tensor *part;
    for (PartWalk walk = {(const Joined *)lazy, region}; (part = next_part(&walk));)
        region_expect(task, part, &walk.needed);
}

/* It is tiled as the longest of its lazy parts. */
bool stream_concat(Call *call, int axis) {
    Joined *joined = stream_lazy_output(call, 0, sizeof *joined);
    if (!joined)
        return false;
    Lazy *lazy = &joined->base.lazy;
    joined->axis = axis;
    lazy->read = read_joined;
    int64_t start = 0, longest = 0;
    for (size_t i = 0; i < call->operands->count; i++) {
        const Tensor *part = &call->operands->tensors[i];
        if (part->lazy && part->lazy->expect)
            lazy->expect = expect_joined;
        if (part->lazy && part->shape.dims[axis] > longest) {
            longest = part->shape.dims[axis];
            lazy->tiling = part->lazy->tiling;
            lazy->tiling.whole &= ~((AxisSet)1 << axis);
            int64_t size = lazy->tiling.sizes[axis], *shift = &lazy->tiling.shifts[axis];
            *shift = size > 1 ? (*shift + size - start % size) % size : 0;
        }
        start += part->shape.dims[axis];
    }
    return true;
}
