/* Shares out work that runs along one axis.
 *
 * The tensor is seen as [blocks, length, inner], and a line is the `length` elements that share a
 * block and a column. A tile is a box of that, and the tiles depend on the shape alone. */
#pragma once

#include "core/runtime/pool.h"
#include "core/tensor/shape.h"

enum { MAX_TILE_WIDTH = 1024 }; /* at most */

typedef struct Tiling {
    size_t blocks, length, inner;
    size_t tile_blocks, tile_rows, tile_width;
    size_t slices; /* how many tiles each line crosses */
} Tiling;

typedef struct Tile {
    size_t offset; /* of its first element */
    size_t line;   /* block * inner + column, of its first line */
    size_t row, slice;
    size_t blocks, rows, width; /* with several blocks, it holds them whole */
} Tile;

/* The shape has elements. Lines are cut only at multiples of `row_multiple` rows. */
Tiling tiling_along(const Shape *shape, int axis, size_t row_multiple);

static inline size_t tiling_lines(const Tiling *tiling) {
    return tiling->blocks * tiling->inner;
}

/* As parallel_for. */
typedef bool TileWork(void *context, const Tile *tile);
bool for_each_tile(Task *task, const Tiling *tiling, TileWork *work, void *context);
