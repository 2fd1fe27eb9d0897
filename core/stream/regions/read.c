#include "core/stream/regions/read.h"

#include "core/base/digest.h"
#include "core/drivers/move/slicing.h"
#include "core/stream/regions/paste.h"

enum { GROUPS_AHEAD = 8 };

static bool starts_group(const Blocks *blocks) {
    for (int i = 0; i < blocks->block.rank; i++)
        if (blocks->block.axes[i].start != blocks->group.axes[i].start)
            return false;
    return true;
}

bool look_ahead(Lookahead *ahead, const Blocks *blocks) {
    if (!ahead->groups.shape) {
        ahead->cut.groups = blocks->cut->groups;
        memcpy(ahead->cut.block, ahead->cut.groups.sizes, sizeof ahead->cut.block);
        ahead->groups = (Blocks){blocks->shape, &ahead->cut};
    }
    if (ahead->has_ended || !starts_group(blocks))
        return false;
    if (ahead->lead > GROUPS_AHEAD) {
        ahead->lead--;
        return false;
    }
    ahead->lead++;
    ahead->has_ended = !blocks_next(&ahead->groups);
    return !ahead->has_ended;
}

/* Ops that share an operand each pass on the same region. */
void region_expect(Task *task, const Tensor *tensor, const Region *region) {
    Lazy *lazy = tensor->lazy;
    if (!lazy || !lazy->expect || region_count(region) == 0 || !task_continues(task))
        return;
    Text ranges = {(const char *)region->axes, (size_t)region->rank * sizeof *region->axes};
    uint64_t digest = digest_add(1, ranges);
    if (digest == lazy->last_expected)
        return;
    lazy->last_expected = digest;
    lazy->expect(lazy, task, region);
}

/* After a failure the arena stays, as the error's location may lie in it. */
static bool read_at_once(Task *task, const Tensor *tensor, const Region *region, Tensor *block) {
    Arena before = task->arena;
    *block = (Tensor){tensor->dtype, region_shape(region)};
    if (!task_continues(task) || !tensor->lazy->read(tensor->lazy, task, region, block))
        return false;
    task_roll_back_arena(task, &before);
    return true;
}

static bool read_in_parts(Task *task, const Tensor *tensor, const Region *region, size_t elements,
                          Tensor *whole) {
    Tiling tiling = tiling_of_region(&tensor->lazy->tiling, region);
    Cut cut = cut_for(&whole->shape, &tiling, 0, elements);
    Lookahead ahead = {0};
    bool done = tensor_allocate(task, whole);
    for (Blocks blocks = {&whole->shape, &cut}; done && blocks_next(&blocks);) {
        Region part;
        while (look_ahead(&ahead, &blocks)) {
            part = region_pick(region, &ahead.groups.group);
            region_expect(task, tensor, &part);
        }
        part = region_pick(region, &blocks.block);
        Tensor block;
        done = read_at_once(task, tensor, &part, &block) &&
               paste_block(task, whole, &blocks.block, &block);
        tensor_release(&block);
    }
    if (done)
        paste_finish(whole);
    return done;
}

/* An axis that is computed whole costs as much however little of it is read. */
static size_t most_at_once(const Tensor *tensor, const Region *region) {
    size_t most = tensor->lazy->max_elements;
    if (most == 0)
        return SIZE_MAX;
    for (int i = 0; i < region->rank; i++)
        if (axis_in(i, tensor->lazy->tiling.whole))
            most /= (size_t)(tensor->shape.dims[i] / region->axes[i].count);
    return max_size(most, 2);
}

bool region_read(Task *task, const Tensor *tensor, const Region *region, Tensor *block) {
    *block = (Tensor){tensor->dtype, region_shape(region)};
    if (tensor_count(block) == 0)
        return tensor_allocate(task, block);
    if (!tensor->lazy) {
        Slicing slicing = {.shape = block->shape};
        memcpy(slicing.axes, region->axes, (size_t)region->rank * sizeof *region->axes);
        return slicing_apply(task, &slicing, tensor, block);
    }
    size_t most = most_at_once(tensor, region);
    return tensor_check_size(task, block) &&
           (tensor_count(block) <= most ? read_at_once(task, tensor, region, block)
                                        : read_in_parts(task, tensor, region, most / 2, block));
}

/* A selection of most of a stored tensor costs little less than all of it, which can be cached. */
static bool load_origin(Task *task, const Tensor *selection, Tensor *loaded) {
    const Tensor *origin = selection->lazy->origin;
    if (!origin || tensor_count(selection) <= tensor_count(origin) / 2)
        return true;
    *loaded = tensor_described(origin);
    return origin->lazy->load(origin->lazy, task, loaded);
}

static bool load_through_cache(Task *task, const Tensor *tensor, Tensor *whole) {
    if (tensor->lazy->load)
        return tensor->lazy->load(tensor->lazy, task, whole);
    Region all = region_whole(&tensor->shape);
    Tensor origin = {0};
    bool done = load_origin(task, tensor, &origin) && region_read(task, tensor, &all, whole);
    tensor_release(&origin);
    return done;
}

bool lazy_load(Task *task, Tensor *tensor, bool may_cache) {
    if (!tensor->lazy)
        return true;
    Region all = region_whole(&tensor->shape);
    Tensor whole = tensor_described(tensor);
    bool done = may_cache ? load_through_cache(task, tensor, &whole)
                          : region_read(task, tensor, &all, &whole);
    tensor_release(done ? tensor : &whole);
    if (done)
        *tensor = whole;
    return done;
}
