/* Reading a tiled tensor in row-major order, as a mask or a flattening does.
 *
 * If its tiles are deep, such as chunks that each hold a few long series, every block meets a whole
 * row of them, which is too much to stay cached. So many blocks are read at once, as a strip. */
#include "core/runtime/budget.h"
#include "core/stream/internal.h"
#include "core/stream/regions/paste.h"

/* The first axis along which tiles are deep, if a row of them is large. Otherwise -1. */
static int strip_axis(const Tensor *tensor) {
    const Shape *shape = &tensor->shape;
    const int64_t *sizes = tensor->lazy->tiling.sizes;
    int axis = 0;
    while (axis < shape->rank && (sizes[axis] <= 1 || shape->dims[axis] == 1))
        axis++;
    bool has_several = false;
    for (int i = axis + 1; i < shape->rank; i++)
        has_several |= sizes[i] < shape->dims[i] && shape->dims[i] > 1;
    if (!has_several || tensor->dtype == DTYPE_STRING)
        return -1;
    size_t depth = min_size((size_t)sizes[axis], (size_t)shape->dims[axis]);
    size_t row = depth * shape_product(shape, axis + 1, shape->rank);
    /* A mask is made from tiles that are larger than its own. */
    return stream_can_keep(row, max_size(dtype_size(tensor->dtype), sizeof(float))) ? -1 : axis;
}

static size_t first_offset(const Tensor *tensor, const Region *region) {
    return offset_in_whole(&tensor->shape, region, 0);
}

/* Whether its elements are adjacent in row-major order, and lie along no axis before `axis`. */
static bool is_stretch(const Tensor *tensor, const Region *region, int axis) {
    size_t count = region_count(region);
    for (int i = 0; i < axis; i++)
        if (region->axes[i].count > 1)
            return false;
    return offset_in_whole(&tensor->shape, region, count - 1) - first_offset(tensor, region) <
           count;
}

/* NULL if other tensors have them all. To take turns would cost a strip for each block. */
static Strip *strip_for(Streamer *streamer, const Lazy *lazy) {
    for (Strip *strip = streamer->strips; strip < streamer->strips + STRIPS; strip++) {
        if (!strip->lazy)
            strip->lazy = lazy;
        if (strip->lazy == lazy)
            return strip;
    }
    return NULL;
}

/* It starts with the region, and ends with that row of tiles at the latest. It is at most twice
 * what has been asked for since the last, so a reader that stops or skips wastes little. */
static Region next_strip(const Task *task, const Strip *strip, const Tensor *tensor,
                         const Region *region, int axis) {
    const Tiling *tiling = &tensor->lazy->tiling;
    size_t half = budget_limit() / 2, room = half - min_size(half, task->held);
    size_t elements = min_size(room, kept_size()) / dtype_size(tensor->dtype);
    size_t count = min_size(elements, 2 * strip->asked) /
                   shape_product(&tensor->shape, axis + 1, tensor->shape.rank);
    int64_t start = region->axes[axis].start, size = tiling->sizes[axis];
    count = min_size(count, (size_t)(size - (start + tiling->shifts[axis]) % size));
    count = min_size(count, (size_t)(tensor->shape.dims[axis] - start));
    Region next = region_whole(&tensor->shape);
    memcpy(next.axes, region->axes, (size_t)axis * sizeof *next.axes);
    next.axes[axis] = range_of(start, 1, (int64_t)count);
    return next;
}

/* Strips only go forwards, so a second reader that lags does not displace one. */
static bool advance(Task *task, Strip *strip, const Tensor *tensor, const Region *region,
                    int axis) {
    if (strip->has_bad_element ||
        (strip->region.rank > 0 &&
         first_offset(tensor, region) < first_offset(tensor, &strip->region)))
        return true;
    tensor_release(&strip->block);
    Region next = next_strip(task, strip, tensor, region, axis);
    if (next.axes[axis].count < 2 * region->axes[axis].count)
        return true;
    Tensor block;
    if (region_read(task, tensor, &next, &block)) {
        *strip = (Strip){tensor->lazy, next, block};
        return true;
    }
    tensor_release(&block);
    if (!is_mistake(task->error.code))
        return false;
    task_clear_error(task); /* as that element may never be asked for */
    strip->has_bad_element = true;
    return true;
}

static bool holds(const Strip *strip, const Region *region, Region *located) {
    return strip->block.data && region_locate(&strip->region, region, located);
}

/* A view would keep the strip alive beside the next. */
static bool copy_out(Task *task, const Strip *strip, const Region *located, Tensor *block) {
    *block = (Tensor){strip->block.dtype, region_shape(located)};
    Region all = region_whole(&block->shape);
    Tensor view;
    bool done = region_read(task, &strip->block, located, &view) && tensor_allocate(task, block) &&
                paste_block(task, block, &all, &view);
    tensor_release(&view);
    return done;
}

bool read_through_strip(Streamer *streamer, const Tensor *tensor, const Region *region,
                        Tensor *block) {
    int axis = strip_axis(tensor);
    Strip *strip =
        axis >= 0 && is_stretch(tensor, region, axis) ? strip_for(streamer, tensor->lazy) : NULL;
    if (!strip)
        return stream_read(streamer, tensor, region, block);
    *block = (Tensor){0};
    Region located;
    if (!holds(strip, region, &located) && !advance(streamer->task, strip, tensor, region, axis))
        return false;
    strip->asked += region_count(region);
    return holds(strip, region, &located) ? copy_out(streamer->task, strip, &located, block)
                                          : stream_read(streamer, tensor, region, block);
}
