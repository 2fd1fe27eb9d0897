/* A grid cuts an array into chunks of one shape, which are numbered in row-major order. */
#pragma once

#include "core/tensor/region.h"

typedef struct Grid {
    Shape chunk;
    int64_t counts[MAX_RANK]; /* of the chunks along each axis */
} Grid;

/* Neither shape is empty. */
Grid grid_of(const Shape *array, const Shape *chunk);

void grid_coordinates(const Grid *grid, int64_t number, int64_t coordinates[MAX_RANK]);

/* The number of the chunk that holds a region's first element. */
int64_t grid_first(const Grid *grid, const Region *region);

/* The next chunk that holds any of the region's elements, or NO_CHUNK. */
enum { NO_CHUNK = -1 };
int64_t grid_next(const Grid *grid, const Region *region, int64_t number);

/* The elements that a chunk and a region share. */
typedef struct Overlap {
    Region in_chunk, in_region;
} Overlap;

Overlap grid_overlap(const Grid *grid, const Region *region, int64_t number);
