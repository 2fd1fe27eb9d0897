/* Cutting a shape into blocks that fit in memory, in an order that reads each tile once. */
#pragma once

#include "core/tensor/lazy.h"

/* The elements of a usual block. It follows from the memory budget alone. */
size_t block_elements(void);

/* The most that an op's lazy output is asked for at once. */
static inline size_t max_read_elements(void) {
    return 2 * block_elements();
}

/* The most that a block may hold so as to keep some of its axes whole. */
static inline size_t max_whole_elements(void) {
    return 4 * block_elements();
}

/* The elements of a block of this tensor: a power of two that is less if it is made from long text.
 */
size_t block_elements_of(const Tensor *tensor);

/* Has `lazy` take blocks that suit one of the tensors that it is made from. */
void limit_blocks(Lazy *lazy, const Tensor *input);

/* Tests set this while no task runs, so that small tensors have many blocks. 0 for the usual. */
extern size_t forced_block_elements;

/* How a tensor is cut. Each group is one or more whole tiles, and is cut further only if it is one
 * tile that is too large. Groups come in row-major order, as do the blocks of each. */
typedef struct Cut {
    Tiling groups;
    int64_t block[MAX_RANK];
} Cut;

/* For blocks of about `elements` at most, unless the axes that stay `whole` alone hold more. With
 * no tiles and no such axes, each block is one stretch of the row-major order. `tiling` may be
 * NULL.
 */
Cut cut_for(const Shape *shape, const Tiling *tiling, AxisSet whole, size_t elements);

bool cut_equals(const Cut *a, const Cut *b, int rank);

/* The blocks of a shape, in turn: `for (Blocks b = {&shape, &cut}; blocks_next(&b);)`. */
typedef struct Blocks {
    const Shape *shape;
    const Cut *cut;
    Region block; /* with steps of 1 */
    Region group;
    bool has_begun;
} Blocks;

bool blocks_next(Blocks *blocks);

/* The tiling of a tensor that holds just a region of one that has `tiling`, which may be NULL. */
Tiling tiling_of_region(const Tiling *tiling, const Region *region);

/* The axes along which a tensor is computed whole, if a block has room for them. */
AxisSet computed_whole(const Tensor *tensor);

/* Whether a tensor would rather be read in another order than the row-major. */
bool has_tiles(const Tensor *tensor);

/* Where an element of the block at a region lies in the whole. Both offsets are row-major. */
size_t offset_in_whole(const Shape *whole, const Region *region, size_t offset);
