#include "core/drivers/common/tiles.h"

#include <assert.h>

enum { MIN_ROWS = 256 }; /* in a slice, so that what is kept for each slice is small */

Tiling tiling_along(const Shape *shape, int axis, size_t row_multiple) {
    assert(axis >= 0 && axis < shape->rank);
    assert(shape_count(shape) > 0 && row_multiple > 0);
    Tiling tiling = {shape_product(shape, 0, axis), (size_t)shape->dims[axis],
                     shape_product(shape, axis + 1, shape->rank)};
    tiling.tile_width = min_size(tiling.inner, MAX_TILE_WIDTH);
    size_t rows = max_size(MIN_ROWS, PIECE_ELEMENTS / tiling.tile_width);
    tiling.tile_rows = min_size(round_up(rows, row_multiple), tiling.length);
    tiling.slices = divide_up(tiling.length, tiling.tile_rows);
    bool holds_blocks = tiling.slices == 1 && tiling.tile_width == tiling.inner;
    tiling.tile_blocks = holds_blocks ? grain_for(tiling.length * tiling.inner) : 1;
    return tiling;
}

typedef struct Visit {
    const Tiling *tiling;
    size_t across; /* tiles side by side */
    TileWork *work;
    void *context;
} Visit;

static bool visit_piece(void *context, size_t begin, size_t end) {
    const Visit *visit = context;
    const Tiling *all = visit->tiling;
    for (size_t i = begin; i < end; i++) {
        size_t column = i % visit->across * all->tile_width;
        size_t slice = i / visit->across % all->slices, row = slice * all->tile_rows;
        size_t block = i / visit->across / all->slices * all->tile_blocks;
        Tile tile = {.offset = (block * all->length + row) * all->inner + column,
                     .line = block * all->inner + column,
                     .row = row,
                     .slice = slice,
                     .blocks = min_size(all->tile_blocks, all->blocks - block),
                     .rows = min_size(all->tile_rows, all->length - row),
                     .width = min_size(all->tile_width, all->inner - column)};
        if (!visit->work(visit->context, &tile))
            return false;
    }
    return true;
}

bool for_each_tile(Task *task, const Tiling *tiling, TileWork *work, void *context) {
    Visit visit = {tiling, divide_up(tiling->inner, tiling->tile_width), work, context};
    size_t count = divide_up(tiling->blocks, tiling->tile_blocks) * tiling->slices * visit.across;
    size_t size = tiling->tile_blocks * tiling->tile_rows * tiling->tile_width;
    return parallel_for(task, count, grain_for(size), visit_piece, &visit);
}
