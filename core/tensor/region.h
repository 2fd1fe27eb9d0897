/* A region is a box of a tensor's elements: a range of positions along each axis. */
#pragma once

#include "core/tensor/shape.h"

/* The positions start, start + step and so on. An empty range starts at 0, and one of fewer than
 * two positions has a step of 1. Along an UNKNOWN dimension only `count` means anything, and it may
 * be UNKNOWN too. */
typedef struct SliceRange {
    int64_t start, step, count;
} SliceRange;

typedef struct Region {
    int rank;
    SliceRange axes[MAX_RANK]; /* every step is positive */
} Region;

static inline SliceRange range_of(int64_t start, int64_t step, int64_t count) {
    return (SliceRange){count > 0 ? start : 0, count > 1 ? step : 1, count};
}

/* Of a range that is not empty. */
static inline int64_t range_last(SliceRange range) {
    return range.start + (range.count - 1) * range.step;
}

/* The positions of `range` that `picks` numbers. */
static inline SliceRange range_pick(SliceRange range, SliceRange picks) {
    return range_of(range.start + picks.start * range.step, picks.step * range.step, picks.count);
}

/* The numbers of the positions of an ascending range that lie from `start` up to `stop`. */
SliceRange range_within(SliceRange range, int64_t start, int64_t stop);

Region region_whole(const Shape *shape);
Shape region_shape(const Region *region);
size_t region_count(const Region *region);
bool region_equals(const Region *a, const Region *b);

/* The elements of `region` that `picks` numbers. */
Region region_pick(const Region *region, const Region *picks);

/* Whether `outer` holds every element of `inner`, which is not empty. If so, `located` is where
 * they lie in a tensor of the elements of `outer`. */
bool region_locate(const Region *outer, const Region *inner, Region *located);
