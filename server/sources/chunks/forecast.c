#include "server/sources/chunks/forecast.h"

enum {
    MAX_RANGES = 2048,
    MAX_REGIONS_SEARCHED = 128, /* since many in a row may lie in one chunk */
};

bool forecast_start(Forecast *forecast, Task *task, const Grid *grid) {
    *forecast = (Forecast){grid, task_allocate_raw(task, MAX_RANGES * sizeof(SliceRange)),
                           .capacity = MAX_RANGES / max_size(1, (size_t)grid->chunk.rank)};
    return forecast->ranges != NULL;
}

static SliceRange *ranges_at(const Forecast *forecast, size_t position) {
    size_t rank = (size_t)forecast->grid->chunk.rank;
    return forecast->ranges + (forecast->first + position) % forecast->capacity * rank;
}

void forecast_add(Forecast *forecast, const Region *region) {
    if (forecast->count < forecast->capacity)
        memcpy(ranges_at(forecast, forecast->count++), region->axes,
               (size_t)region->rank * sizeof *region->axes);
}

/* A region may be read in parts, so it is known by the last element of each. */
void forecast_advance(Forecast *forecast, const Region *read) {
    for (size_t position = 0; position < forecast->count; position++) {
        const SliceRange *expected = ranges_at(forecast, position);
        bool is_within = true, is_end = true;
        for (int i = 0; i < read->rank; i++) {
            int64_t last = range_last(read->axes[i]);
            is_within &= expected[i].start <= last && last <= range_last(expected[i]);
            is_end &= last == range_last(expected[i]);
        }
        if (is_within) {
            forecast->first += position + is_end;
            forecast->count -= position + is_end;
            return;
        }
    }
    if (forecast->count == forecast->capacity) /* of regions that may never be read */
        forecast->count = 0;
}

static bool is_among(int64_t number, const int64_t *numbers, size_t count) {
    while (count > 0 && numbers[count - 1] != number)
        count--;
    return count > 0;
}

size_t forecast_chunks(const Forecast *forecast, int64_t *numbers, size_t count, size_t limit) {
    const Grid *grid = forecast->grid;
    Region region = {grid->chunk.rank};
    for (size_t i = 0; count < limit && i < min_size(forecast->count, MAX_REGIONS_SEARCHED); i++) {
        memcpy(region.axes, ranges_at(forecast, i), (size_t)region.rank * sizeof *region.axes);
        for (int64_t number = grid_first(grid, &region); number != NO_CHUNK && count < limit;
             number = grid_next(grid, &region, number))
            if (!is_among(number, numbers, count))
                numbers[count++] = number;
    }
    return count;
}
