/* The results are cut into blocks that fit the cache: a few whole rows, or part of one long row. A
 * leaf then lies in the same pattern under every block. */
#include "core/drivers/elementwise/chain.h"
#include "core/kernels/common/cache.h"
#include "core/runtime/pool.h"
#include "core/tensor/broadcast.h"

#include <assert.h>

enum {
    SHORT_BLOCK = 256,     /* so short that reading, computing and writing overlap */
    FIRST_CACHE = 1 << 15, /* bytes in the smallest first-level cache that is common */
};

uint8_t chain_add_leaf(Chain *chain, const Tensor *tensor) {
    assert(chain->leaf_count < MAX_LEAVES);
    chain->leaves[chain->leaf_count].tensor = tensor;
    chain->leaves[chain->leaf_count].size = dtype_size(tensor->dtype);
    return (uint8_t)chain->leaf_count++;
}

uint8_t chain_add_link(Chain *chain, Link link, size_t cost) {
    assert(chain->link_count < MAX_LINKS);
    assert(link.arity <= (link.kernel ? MAX_OPERANDS : 1));
    chain->links[chain->link_count++] = link;
    chain->cost += cost;
    return chain_last_link(chain);
}

uint8_t chain_convert(Chain *chain, uint8_t operand, DType dtype) {
    return chain_dtype_of(chain, operand) == dtype
               ? operand
               : chain_add_link(chain, (Link){NULL, dtype, 1, {operand}}, 1);
}

/* Gives each leaf its strides over the results, innermost first. Axes of size 1 are dropped, and
 * neighbours merge when every leaf treats them alike. */
static void collapse_axes(const Chain *chain, const Shape *shape, Strides axes[]) {
    for (size_t i = 0; i < chain->leaf_count; i++)
        axes[i].rank = 0;
    for (int back = 1, previous = -1; back <= shape->rank; back++) {
        size_t size = (size_t)dim_from_end(shape, back);
        if (size == 1)
            continue;
        int stretched = 0;
        for (size_t i = 0; i < chain->leaf_count; i++)
            stretched |= (dim_from_end(&chain->leaves[i].tensor->shape, back) == 1) << i;
        for (size_t i = 0; i < chain->leaf_count; i++) {
            const Shape *own = &chain->leaves[i].tensor->shape;
            if (stretched == previous)
                axes[i].sizes[axes[i].rank - 1] *= size;
            else if (stretched >> i & 1)
                strides_append(&axes[i], size, 0);
            else
                strides_append(&axes[i], size, shape_product(own, own->rank - back + 1, own->rank));
        }
        previous = stretched;
    }
    for (size_t i = 0; i < chain->leaf_count; i++)
        if (axes[i].rank == 0)
            strides_append(&axes[i], 1, 1);
}

/* A block takes `rows` positions of the axis `cut`, and the whole of each axis inside it. */
static void lay_out(Leaf *leaf, const Strides *axes, int cut, size_t rows) {
    Strides within;
    within.rank = leaf->blocks.rank = 0;
    for (int axis = axes->rank - 1; axis > cut; axis--)
        strides_append(&leaf->blocks, axes->sizes[axis], axes->strides[axis]);
    strides_append(&leaf->blocks, divide_up(axes->sizes[cut], rows),
                   axes->strides[cut] * (ptrdiff_t)rows);

    leaf->is_contiguous = true;
    for (int axis = cut; axis >= 0; axis--) {
        size_t size = axis == cut ? rows : axes->sizes[axis];
        strides_append(&within, size, axes->strides[axis]);
        leaf->is_contiguous &= size == 1 || axes->strides[axis] != 0;
    }
    if (leaf->is_contiguous)
        return;

    leaf->run_repeats = axes->strides[0] == 0;
    leaf->run = (uint16_t)within.sizes[--within.rank];
    Cursor cursor;
    cursor_start(&cursor, &within, 0);
    for (size_t i = 0, runs = strides_count(&within); i < runs; i++, cursor_advance(&cursor))
        leaf->offsets[i] = (uint16_t)cursor.offset;
}

/* The elements in a block, such that every leaf's and link's stay in the first-level cache. */
static size_t longest_block(const Chain *chain) {
    size_t bytes = 0, block = CHAIN_BLOCK;
    for (size_t i = 0; i < chain->leaf_count; i++)
        bytes += chain->leaves[i].size;
    for (size_t i = 0; i < chain->link_count; i++)
        bytes += dtype_size(chain->links[i].dtype);
    while (block > SHORT_BLOCK && block * bytes > FIRST_CACHE)
        block /= 2;
    return block;
}

void chain_close(Chain *chain, const Shape *shape) {
    assert(chain->leaf_count > 0 && chain->link_count > 0);
    Strides axes[MAX_LEAVES];
    collapse_axes(chain, shape, axes);

    const size_t *sizes = axes->sizes;
    size_t widest = dtype_size(chain->links[chain->link_count - 1].dtype);
    for (size_t i = 0; i < chain->leaf_count; i++)
        widest = max_size(widest, chain->leaves[i].size);
    chain->exceeds_cache = exceeds_cache(shape_count(shape) * widest);
    size_t room = chain->exceeds_cache && widest > 2 ? SHORT_BLOCK : longest_block(chain);
    room = min_size(room, grain_for(chain->cost));
    size_t row = 1;
    int cut = 0;
    while (cut + 1 < axes->rank && row * sizes[cut] <= room)
        row *= sizes[cut++];
    size_t rows = min_size(room / row, sizes[cut]);
    chain->slab = row * sizes[cut];
    chain->block = row * rows;
    for (size_t i = 0; i < chain->leaf_count; i++) {
        Leaf *leaf = &chain->leaves[i];
        leaf->is_direct = tensor_count(leaf->tensor) == shape_count(shape) &&
                          !dtype_in(leaf->tensor->dtype, DTYPES_HALF);
        lay_out(leaf, &axes[i], cut, rows);
    }
}
