#include "core/stream/regions/blocks.h"

#include "core/runtime/budget.h"

/* The largest stays in a processor's last cache, and has pieces for many threads. */
enum { MIN_BLOCK = 1 << 14, MAX_BLOCK = 1 << 20, BUDGET_BYTES_FOR_EACH = 512 };

size_t forced_block_elements;

size_t block_elements(void) {
    if (forced_block_elements)
        return forced_block_elements;
    size_t elements = MAX_BLOCK;
    while (elements > MIN_BLOCK && elements * BUDGET_BYTES_FOR_EACH > budget_limit())
        elements /= 2;
    return elements;
}

size_t block_elements_of(const Tensor *tensor) {
    size_t elements = block_elements(), most = tensor->lazy ? tensor->lazy->max_block : 0;
    while (most > 0 && elements > most)
        elements /= 2;
    return elements;
}

void limit_blocks(Lazy *lazy, const Tensor *input) {
    size_t most = input->lazy ? input->lazy->max_block : 0;
    if (most == 0)
        return;
    lazy->max_block = lazy->max_block ? min_size(lazy->max_block, most) : most;
    lazy->max_elements = min_size(lazy->max_elements, 2 * block_elements_of(input));
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static size_t product_of(const int64_t *sizes, int rank, AxisSet axes) {
    size_t product = 1;
    for (int i = 0; i < rank; i++)
        if (axis_in(i, axes))
            product = saturating_multiply(product, max_size(1, (size_t)sizes[i]));
    return product;
}

/* Joins tiles along the last axis, then along the one before, for as long as they fit. */
static void join_tiles(const Shape *shape, Tiling *groups, size_t elements) {
    for (int i = shape->rank - 1; i >= 0; i--) {
        int64_t *size = &groups->sizes[i], *shift = &groups->shifts[i];
        size_t room = elements / product_of(groups->sizes, shape->rank, EVERY_AXIS);
        if (room < divide_up((size_t)shape->dims[i], (size_t)*size)) {
            *size *= (int64_t)max_size(1, room);
            return;
        }
        *size = (int64_t)max_size(1, (size_t)shape->dims[i]);
        *shift = 0;
    }
}

/* Grows a block within its group in the same way, so that the group's blocks are about equal. */
static void divide_group(Cut *cut, int rank, AxisSet whole, size_t elements) {
    for (int i = 0; i < rank; i++)
        cut->block[i] = axis_in(i, whole) ? cut->groups.sizes[i] : 1;
    for (int i = rank - 1; i >= 0; i--) {
        size_t room = max_size(1, elements / product_of(cut->block, rank, EVERY_AXIS));
        size_t size = (size_t)cut->groups.sizes[i];
        if (axis_in(i, whole))
            continue;
        cut->block[i] = (int64_t)divide_up(size, divide_up(size, room));
        if (room < size)
            return;
    }
}

Cut cut_for(const Shape *shape, const Tiling *tiling, AxisSet whole, size_t elements) {
    static const Tiling none;
    tiling = tiling ? tiling : &none;
    if (product_of(shape->dims, shape->rank, whole | tiling->whole) <= max_whole_elements())
        whole |= tiling->whole;
    Cut cut = {0};
    for (int i = 0; i < shape->rank; i++) {
        int64_t size =
            axis_in(i, whole) ? shape->dims[i] : lesser(tiling->sizes[i], shape->dims[i]);
        cut.groups.sizes[i] = size > 1 ? size : 1;
        cut.groups.shifts[i] = size > 1 && size < shape->dims[i] ? tiling->shifts[i] % size : 0;
    }
    join_tiles(shape, &cut.groups, elements);
    divide_group(&cut, shape->rank, whole, elements);
    return cut;
}

bool cut_equals(const Cut *a, const Cut *b, int rank) {
    size_t size = (size_t)rank * sizeof(int64_t);
    return memcmp(a->groups.sizes, b->groups.sizes, size) == 0 &&
           memcmp(a->groups.shifts, b->groups.shifts, size) == 0 &&
           memcmp(a->block, b->block, size) == 0;
}

static int64_t stop_of(SliceRange range) {
    return range.start + range.count;
}

static void start_group_at(Blocks *blocks, int axis, int64_t start) {
    const Tiling *groups = &blocks->cut->groups;
    int64_t left = groups->sizes[axis] - (start + groups->shifts[axis]) % groups->sizes[axis];
    blocks->group.axes[axis] = range_of(start, 1, lesser(left, blocks->shape->dims[axis] - start));
}

static void start_block_at(Blocks *blocks, int axis, int64_t start) {
    int64_t left = stop_of(blocks->group.axes[axis]) - start;
    blocks->block.axes[axis] = range_of(start, 1, lesser(left, blocks->cut->block[axis]));
}

/* Like an odometer, these two turn over to the first as they say that there is no next. */
static bool next_in_group(Blocks *blocks) {
    for (int i = blocks->shape->rank - 1; i >= 0; i--) {
        int64_t next = stop_of(blocks->block.axes[i]);
        bool has_next = next < stop_of(blocks->group.axes[i]);
        start_block_at(blocks, i, has_next ? next : blocks->group.axes[i].start);
        if (has_next)
            return true;
    }
    return false;
}

static bool next_group(Blocks *blocks) {
    for (int i = blocks->shape->rank - 1; i >= 0; i--) {
        int64_t next = stop_of(blocks->group.axes[i]);
        bool has_next = next < blocks->shape->dims[i];
        start_group_at(blocks, i, has_next ? next : 0);
        start_block_at(blocks, i, blocks->group.axes[i].start);
        if (has_next)
            return true;
    }
    return false;
}

bool blocks_next(Blocks *blocks) {
    if (blocks->has_begun)
        return next_in_group(blocks) || next_group(blocks);
    blocks->has_begun = true;
    blocks->block.rank = blocks->group.rank = blocks->shape->rank;
    for (int i = 0; i < blocks->shape->rank; i++) {
        start_group_at(blocks, i, 0);
        start_block_at(blocks, i, 0);
    }
    return shape_count(blocks->shape) > 0;
}

Tiling tiling_of_region(const Tiling *tiling, const Region *region) {
    Tiling part = {.whole = tiling ? tiling->whole : 0};
    for (int i = 0; tiling && i < region->rank; i++) {
        SliceRange range = region->axes[i];
        part.sizes[i] = tiling->sizes[i] / range.step;
        if (part.sizes[i] > 1)
            part.shifts[i] =
                (range.start + tiling->shifts[i]) % tiling->sizes[i] / range.step % part.sizes[i];
    }
    return part;
}

AxisSet computed_whole(const Tensor *tensor) {
    AxisSet whole = tensor->lazy ? tensor->lazy->tiling.whole : 0;
    size_t elements = product_of(tensor->shape.dims, tensor->shape.rank, whole);
    return elements <= max_whole_elements() ? whole : 0;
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

size_t offset_in_whole(const Shape *whole, const Region *region, size_t offset) {
    size_t found = 0, stride = 1;
    for (int i = whole->rank; i-- > 0; stride *= (size_t)whole->dims[i]) {
        SliceRange range = region->axes[i];
        found += ((size_t)range.start + offset % (size_t)range.count * (size_t)range.step) * stride;
        offset /= (size_t)range.count;
    }
    return found;
}
