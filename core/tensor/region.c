#include "core/tensor/region.h"

/* How many positions of an ascending range are below `limit`. */
static int64_t count_below(SliceRange range, int64_t limit) {
    int64_t count = limit <= range.start ? 0 : (limit - range.start - 1) / range.step + 1;
    return count < range.count ? count : range.count;
}

SliceRange range_within(SliceRange range, int64_t start, int64_t stop) {
    int64_t first = count_below(range, start), end = count_below(range, stop);
    return range_of(first, 1, end > first ? end - first : 0);
}

Region region_whole(const Shape *shape) {
    Region region = {shape->rank};
    for (int i = 0; i < shape->rank; i++)
        region.axes[i] = (SliceRange){0, 1, shape->dims[i]};
    return region;
}

Shape region_shape(const Region *region) {
    Shape shape = {region->rank};
    for (int i = 0; i < region->rank; i++)
        shape.dims[i] = region->axes[i].count;
    return shape;
}

size_t region_count(const Region *region) {
    Shape shape = region_shape(region);
    return shape_count(&shape);
}

bool region_equals(const Region *a, const Region *b) {
    return a->rank == b->rank && memcmp(a->axes, b->axes, (size_t)a->rank * sizeof *a->axes) == 0;
}

Region region_pick(const Region *region, const Region *picks) {
    Region picked = {region->rank};
    for (int i = 0; i < region->rank; i++)
        picked.axes[i] = range_pick(region->axes[i], picks->axes[i]);
    return picked;
}

bool region_locate(const Region *outer, const Region *inner, Region *located) {
    located->rank = inner->rank;
    for (int i = 0; i < inner->rank; i++) {
        SliceRange all = outer->axes[i], part = inner->axes[i];
        int64_t offset = part.start - all.start;
        if (offset < 0 || range_last(part) > range_last(all) || offset % all.step != 0 ||
            (part.count > 1 && part.step % all.step != 0))
            return false;
        located->axes[i] = range_of(offset / all.step, part.step / all.step, part.count);
    }
    return true;
}
