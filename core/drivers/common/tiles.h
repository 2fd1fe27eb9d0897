/* Shares out work that runs along one axis.
 *
 * The tensor is seen as [blocks, length, inner], and a line is the `length` elements that share a
 * block and a column. A patch is a box of that, and the patches depend on the shape alone. */
#pragma once

#include "core/runtime/pool.h"
#include "core/tensor/shape.h"

enum { PATCH_WIDTH = 1024 }; /* at most */

typedef struct Patching {
    size_t blocks, length, inner;
    size_t patch_blocks, patch_rows, patch_width;
    size_t slices; /* how many patches each line crosses */
} Patching;

typedef struct Patch {
    size_t offset; /* of its first element */
    size_t line;   /* block * inner + column, of its first line */
    size_t row, slice;
    size_t blocks, rows, width; /* with several blocks, it holds them whole */
} Patch;

/* The shape has elements. Lines are cut only at multiples of `row_multiple` rows. */
Patching patching_along(const Shape *shape, int axis, size_t row_multiple);

static inline size_t patching_lines(const Patching *patching) {
    return patching->blocks * patching->inner;
}

/* As parallel_for. */
typedef bool PatchWork(void *context, const Patch *patch);
bool for_each_patch(Task *task, const Patching *patching, PatchWork *work, void *context);
