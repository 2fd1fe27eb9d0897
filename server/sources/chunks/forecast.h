/* The regions that a reader has been told to expect, from which its next chunks follow. */
#pragma once

#include "core/runtime/task.h"
#include "server/sources/chunks/grid.h"

typedef struct Forecast {
    const Grid *grid;
    SliceRange *ranges; /* a ring of regions, each with a range for each axis */
    size_t first, count, capacity;
} Forecast;

bool forecast_start(Forecast *forecast, Task *task, const Grid *grid);

/* Does nothing if it is full. */
void forecast_add(Forecast *forecast, const Region *region);

/* Forgets the regions that have been read once this one has, and any that were passed over. */
void forecast_advance(Forecast *forecast, const Region *read);

/* Appends the chunks that come next to the `count` distinct `numbers`, and gives how many there are
 * then, which is at most `limit`. */
size_t forecast_chunks(const Forecast *forecast, int64_t *numbers, size_t count, size_t limit);
