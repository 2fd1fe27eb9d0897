#include "core/drivers/common/tiles.h"

enum { MIN_ROWS = 256 }; /* in a slice, so that what is kept for each slice is small */

Patching patching_along(const Shape *shape, int axis, size_t row_multiple) {
    Patching patching = {shape_product(shape, 0, axis), (size_t)shape->dims[axis],
                         shape_product(shape, axis + 1, shape->rank)};
    patching.patch_width = min_size(patching.inner, PATCH_WIDTH);
    size_t rows = max_size(MIN_ROWS, PIECE_ELEMENTS / patching.patch_width);
    patching.patch_rows = min_size(round_up(rows, row_multiple), patching.length);
    patching.slices = divide_up(patching.length, patching.patch_rows);
    bool holds_blocks = patching.slices == 1 && patching.patch_width == patching.inner;
    patching.patch_blocks = holds_blocks ? grain_for(patching.length * patching.inner) : 1;
    return patching;
}

typedef struct Visit {
    const Patching *patching;
    size_t across; /* patches side by side */
    PatchWork *work;
    void *context;
} Visit;

static bool visit_piece(void *context, size_t begin, size_t end) {
    const Visit *visit = context;
    const Patching *all = visit->patching;
    for (size_t i = begin; i < end; i++) {
        size_t column = i % visit->across * all->patch_width;
        size_t slice = i / visit->across % all->slices, row = slice * all->patch_rows;
        size_t block = i / visit->across / all->slices * all->patch_blocks;
        Patch patch = {.offset = (block * all->length + row) * all->inner + column,
                       .line = block * all->inner + column,
                       .row = row,
                       .slice = slice,
                       .blocks = min_size(all->patch_blocks, all->blocks - block),
                       .rows = min_size(all->patch_rows, all->length - row),
                       .width = min_size(all->patch_width, all->inner - column)};
        if (!visit->work(visit->context, &patch))
            return false;
    }
    return true;
}

bool for_each_patch(Task *task, const Patching *patching, PatchWork *work, void *context) {
    Visit visit = {patching, divide_up(patching->inner, patching->patch_width), work, context};
    size_t count =
        divide_up(patching->blocks, patching->patch_blocks) * patching->slices * visit.across;
    size_t size = patching->patch_blocks * patching->patch_rows * patching->patch_width;
    return parallel_for(task, count, grain_for(size), visit_piece, &visit);
}
