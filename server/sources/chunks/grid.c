#include "server/sources/chunks/grid.h"

Grid grid_of(const Shape *array, const Shape *chunk) {
    Grid grid = {*chunk};
    for (int i = 0; i < array->rank; i++)
        grid.counts[i] = (int64_t)divide_up((size_t)array->dims[i], (size_t)chunk->dims[i]);
    return grid;
}

void grid_coordinates(const Grid *grid, int64_t number, int64_t coordinates[MAX_RANK]) {
    for (int i = grid->chunk.rank; i-- > 0; number /= grid->counts[i])
        coordinates[i] = number % grid->counts[i];
}

int64_t grid_first(const Grid *grid, const Region *region) {
    int64_t number = 0;
    for (int i = 0; i < region->rank; i++)
        number = number * grid->counts[i] + region->axes[i].start / grid->chunk.dims[i];
    return number;
}

/* Which of a range's positions lie in the chunk at `coordinate`. */
static SliceRange picks_of(SliceRange range, int64_t size, int64_t coordinate) {
    return range_within(range, coordinate * size, (coordinate + 1) * size);
}

int64_t grid_next(const Grid *grid, const Region *region, int64_t number) {
    int64_t stride = 1;
    for (int i = region->rank; i-- > 0; stride *= grid->counts[i]) {
        SliceRange range = region->axes[i];
        int64_t size = grid->chunk.dims[i], coordinate = number / stride % grid->counts[i];
        SliceRange picks = picks_of(range, size, coordinate);
        int64_t next = picks.start + picks.count;
        if (next < range.count)
            return number + ((range.start + next * range.step) / size - coordinate) * stride;
        number -= (coordinate - range.start / size) * stride;
    }
    return NO_CHUNK;
}

Overlap grid_overlap(const Grid *grid, const Region *region, int64_t number) {
    Overlap overlap = {{region->rank}, {region->rank}};
    for (int i = region->rank; i-- > 0; number /= grid->counts[i]) {
        int64_t size = grid->chunk.dims[i], coordinate = number % grid->counts[i];
        overlap.in_region.axes[i] = picks_of(region->axes[i], size, coordinate);
        overlap.in_chunk.axes[i] = range_pick(region->axes[i], overlap.in_region.axes[i]);
        overlap.in_chunk.axes[i].start -= coordinate * size;
    }
    return overlap;
}
