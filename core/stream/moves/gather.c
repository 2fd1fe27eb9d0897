/* A lazy gather. For each block, the positions that it wants are read once each and in order, with
 * those that lie close together read as one range. The block is then gathered from what was read.
 */
#include "core/drivers/move/gather.h"

#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/regions/paste.h"

#include <stdlib.h>

enum { PARAMS, INDICES };

enum { MAX_GAP = 1 << 15 }; /* elements that are read and dropped, to save a further read */

enum { DENSE_SPACING = 8 };

typedef struct Gathered {
    LazyOutput base;
    const Tensor *params, *indices;
    int axis;
} Gathered;

/* The reading of one block. */
typedef struct Picking {
    const Call *call;
    const Tensor *params;
    int axis;
    Region region;    /* of the params. Its range along the axis is that of the present read. */
    size_t line;      /* the elements that it has at each position */
    Tensor positions; /* distinct, and ascending */
} Picking;

static int compare_positions(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static bool is_ascending(const int64_t *values, size_t count) {
    bool ascends = true;
    for (size_t i = 1; i < count; i++)
        ascends &= values[i - 1] < values[i];
    return ascends;
}

static bool find_positions(Task *task, const Tensor *indices, Tensor *positions) {
    size_t count = tensor_count(indices), distinct = 1;
    *positions = (Tensor){DTYPE_INT64, {1, {(int64_t)count}}};
    if (is_ascending(indices->data, count)) {
        tensor_view(positions, indices, 0);
        return true;
    }
    if (!tensor_allocate(task, positions))
        return false;
    int64_t *sorted = memcpy(positions->data, indices->data, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_positions);
    for (size_t i = 1; i < count; i++)
        if (sorted[i] != sorted[distinct - 1])
            sorted[distinct++] = sorted[i];
    positions->shape.dims[0] = (int64_t)distinct;
    return true;
}

static bool check_positions(const Picking *picking) {
    const Shape *shape = &picking->params->shape;
    const int64_t *positions = picking->positions.data;
    int64_t size = shape->dims[picking->axis];
    int64_t stray = *positions < 0 ? *positions : positions[tensor_count(&picking->positions) - 1];
    return (stray >= 0 && stray < size) ||
           call_fail(picking->call, INDICES, ERROR_BAD_VALUE,
                     "indices holds %" PRId64 ", which is out of range for axis %d of shape %s: "
                     "expected 0 to %" PRId64,
                     stray, picking->axis, shape_label(shape).text, size - 1);
}

/* Sets the range that is read for the positions from `first` on, and gives how many it holds. */
static size_t next_range(Picking *picking, size_t first) {
    const int64_t *positions = tensor_at(&picking->positions, first);
    size_t left = tensor_count(&picking->positions) - first, count = 1;
    int64_t widest = (int64_t)(block_elements_of(picking->params) / picking->line);
    int64_t gap = 1 + (int64_t)(MAX_GAP / picking->line);
    while (count < left && positions[count] - positions[count - 1] <= gap &&
           positions[count] - *positions < widest)
        count++;
    picking->region.axes[picking->axis] =
        range_of(*positions, 1, positions[count - 1] - *positions + 1);
    return count;
}

/* As gather_positions, where the output keeps the input's strings alive. */
static bool take(Task *task, const Tensor *input, int axis, const Tensor *indices, Tensor *output) {
    if (!gather_positions(task, input, axis, axis + 1, indices, output))
        return false;
    tensor_share_strings(output, input);
    return true;
}

/* Reads the present range, and keeps `count` positions of it from `first` on. */
static bool read_range(const Picking *picking, size_t first, size_t count, Tensor *kept) {
    const Call *call = picking->call;
    SliceRange range = picking->region.axes[picking->axis];
    if ((size_t)range.count == count)
        return stream_read(call->streamer, picking->params, &picking->region, kept);
    *kept = (Tensor){call->outputs->dtype, region_shape(&picking->region)};
    kept->shape.dims[picking->axis] = (int64_t)count;
    Tensor offsets = {DTYPE_INT64, {1, {(int64_t)count}}}, all = {0};
    bool done = tensor_allocate(call->task, &offsets);
    const int64_t *positions = tensor_at(&picking->positions, first);
    for (size_t i = 0; done && i < count; i++)
        ((int64_t *)offsets.data)[i] = positions[i] - range.start;
    done = done && stream_read(call->streamer, picking->params, &picking->region, &all) &&
           take(call->task, &all, picking->axis, &offsets, kept);
    tensor_release(&all);
    tensor_release(&offsets);
    return done;
}

static bool read_ranges(Picking *picking, Tensor *picked) {
    const Call *call = picking->call;
    const Tensor *params = picking->params;
    size_t total = tensor_count(&picking->positions);
    for (size_t first = 0; params->lazy && params->lazy->expect && first < total;) {
        first += next_range(picking, first);
        stream_expect(call->streamer, params, &picking->region);
    }
    Region place = region_whole(&picked->shape);
    bool done = tensor_allocate(call->task, picked);
    for (size_t first = 0, count; done && first < total; first += count) {
        count = next_range(picking, first);
        place.axes[picking->axis] = range_of((int64_t)first, 1, (int64_t)count);
        Tensor kept;
        done = read_range(picking, first, count, &kept) &&
               paste_block(call->task, picked, &place, &kept);
        tensor_release(&kept);
    }
    if (done)
        paste_finish(picked);
    return done;
}

/* Single numbers that lie close together are quicker to read with those between them. */
static bool are_dense(const Picking *picking) {
    const int64_t *positions = picking->positions.data;
    size_t total = tensor_count(&picking->positions);
    return picking->line == 1 && picking->params->dtype != DTYPE_STRING &&
           (size_t)(positions[total - 1] - *positions) / total < DENSE_SPACING;
}

/* Gives `picked` the region's elements at each of the positions. */
static bool read_positions(Picking *picking, Tensor *picked) {
    const Tensor *params = picking->params;
    size_t total = tensor_count(&picking->positions);
    if (next_range(picking, 0) == total)
        return read_range(picking, 0, total, picked);
    *picked = (Tensor){params->dtype, region_shape(&picking->region)};
    picked->shape.dims[picking->axis] = (int64_t)total;
    Lazy *lazy = params->lazy;
    bool takes_rows = picking->axis == 0 && lazy && lazy->read_rows && !are_dense(picking) &&
                      picking->line == shape_product(&params->shape, 1, params->shape.rank);
    return takes_rows ? lazy->read_rows(lazy, picking->call->task, picking->positions.data, picked)
                      : read_ranges(picking, picked);
}

static bool arrange(const Picking *picking, const Tensor *picked, const Tensor *indices,
                    Tensor *block) {
    const int64_t *positions = picking->positions.data;
    if (positions == indices->data) {
        tensor_view(block, picked, 0);
        return true;
    }
    Task *task = picking->call->task;
    Tensor places = tensor_described(indices);
    bool done = tensor_allocate(task, &places);
    for (size_t i = 0, count = tensor_count(indices); done && i < count; i++) {
        const int64_t *found =
            bsearch(tensor_at(indices, i), positions, tensor_count(&picking->positions),
                    sizeof *positions, compare_positions);
        ((int64_t *)places.data)[i] = found - positions;
    }
    done = done && take(task, picked, picking->axis, &places, block);
    tensor_release(&places);
    return done;
}

/* The output's axes are those of the params, with those of the indices in the place of one. */
static void split_region(const Gathered *gathered, const Region *region, Region *of_params,
                         Region *of_indices) {
    int axis = gathered->axis, spliced = gathered->indices->shape.rank;
    of_indices->rank = spliced;
    of_params->rank = region->rank - spliced + 1;
    for (int i = 0; i < spliced; i++)
        of_indices->axes[i] = region->axes[axis + i];
    for (int i = 0; i < of_params->rank; i++)
        of_params->axes[i] =
            i == axis ? range_of(0, 1, 1) : region->axes[i < axis ? i : i + spliced - 1];
}

static bool read_gathered(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Gathered *gathered = (const Gathered *)lazy;
    const Call *call = gathered->base.call;
    Picking picking = {call, gathered->params, gathered->axis};
    Region of_indices;
    split_region(gathered, region, &picking.region, &of_indices);
    picking.line = region_count(&picking.region);
    Tensor indices, picked = {0};
    bool done = stream_read(call->streamer, gathered->indices, &of_indices, &indices) &&
                find_positions(task, &indices, &picking.positions) && check_positions(&picking) &&
                read_positions(&picking, &picked) && arrange(&picking, &picked, &indices, block);
    tensor_release(&picked);
    tensor_release(&picking.positions);
    tensor_release(&indices);
    return done;
}

/* Positions often ascend, so a list of them is tiled as the axis that it picks from. */
static void tile_gathered(Tiling *tiling, const Tiling *params, int rank, int axis, int spliced) {
    for (int i = 0; i < rank; i++) {
        int to = i <= axis ? i : i + spliced - 1;
        if (i == axis && spliced != 1)
            continue;
        tiling->sizes[to] = params->sizes[i];
        tiling->shifts[to] = i == axis ? 0 : params->shifts[i];
        tiling->whole |= (AxisSet)(i != axis && axis_in(i, params->whole)) << to;
    }
}

/* The params are in memory, so each block of the indices simply looks them up. */
static bool stream_look_up(Call *call, int axis) {
    AxisMap maps[MAX_ARGUMENTS] = {[INDICES] = {true}};
    for (int i = 0; i < call_tensor(call, INDICES)->shape.rank; i++)
        maps[INDICES].axes[i] = (int8_t)(axis + i);
    return stream_map(call, maps);
}

bool gather_lazily(Call *call, const Tensor *params, const Tensor *indices, int axis) {
    Gathered *gathered = stream_lazy_output(call, 0, sizeof *gathered);
    if (!gathered)
        return false;
    *gathered = (Gathered){gathered->base, params, indices, axis};
    gathered->base.lazy.read = read_gathered;
    if (params->lazy)
        tile_gathered(&gathered->base.lazy.tiling, &params->lazy->tiling, params->shape.rank, axis,
                      indices->shape.rank);
    return true;
}

bool stream_gather(Call *call, int axis) {
    const Tensor *params = call_tensor(call, PARAMS);
    return params->lazy ? gather_lazily(call, params, call_tensor(call, INDICES), axis)
                        : stream_look_up(call, axis);
}
