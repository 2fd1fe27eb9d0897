/* A leaf that is not contiguous under a block is spread out into scratch memory, and stays there
 * for as long as the blocks need the same elements. So a scalar or a narrow row is spread once, and
 * a kernel always gets long contiguous runs. */
#include "core/convert.h"
#include "core/drivers/chain.h"
#include "core/kernels/cache.h"
#include "core/kernels/move.h"
#include "core/pool.h"

enum {
    STAMP = 32,  /* bytes of a repeated element that are written at once */
    AHEAD = 4096 /* bytes of a vast leaf that are on their way from memory */
};

/* What one thread last made of a leaf. */
typedef struct Scratch {
    _Alignas(64) Text spread[CHAIN_BLOCK + STAMP / sizeof(Text)]; /* a stamp may overrun */
    _Alignas(64) float widened[CHAIN_BLOCK];
    size_t offset, count;
} Scratch;

/* Writes whole stamps, so a short run is one store. The next run overwrites what is too much. */
static ALWAYS_INLINE void repeat(char *restrict to, const char *element, size_t run, size_t size) {
    char stamp[STAMP];
    for (size_t at = 0; at < STAMP; at += size)
        memcpy(stamp + at, element, size);
    for (size_t at = 0; at < run * size; at += STAMP)
        memcpy(to + at, stamp, STAMP);
}

static ALWAYS_INLINE void spread_sized(char *restrict to, const char *restrict from,
                                       const Leaf *leaf, size_t count, size_t size) {
    size_t run = leaf->run;
    const uint16_t *offset = leaf->offsets;
    for (const char *end = to + count * size; to < end; to += run * size) {
        const char *source = from + *offset++ * size;
        if (run == 1)
            memcpy(to, source, size);
        else if (leaf->run_repeats)
            repeat(to, source, run, size);
        else
            memcpy(to, source, run * size);
    }
}

/* With its size a constant, moving an element is one instruction. */
static void spread(void *to, const void *from, const Leaf *leaf, size_t count) {
    size_t size = dtype_size(leaf->tensor->dtype);
    if (size == 1)
        spread_sized(to, from, leaf, count, 1);
    else if (size == 2)
        spread_sized(to, from, leaf, count, 2);
    else if (size == 4)
        spread_sized(to, from, leaf, count, 4);
    else if (size == 8)
        spread_sized(to, from, leaf, count, 8);
    else
        spread_sized(to, from, leaf, count, sizeof(Text));
}

/* The leaf's elements under a block from `skip` up to `count`, as a kernel takes them. */
static const void *fetch(const Leaf *leaf, size_t offset, size_t skip, size_t count,
                         Scratch *scratch) {
    DType dtype = leaf->tensor->dtype;
    const void *source = tensor_at(leaf->tensor, offset);
    const void *stored = leaf->is_contiguous ? source : scratch->spread;
    bool is_half = dtype_in(dtype, DTYPES_HALF);
    if (offset != scratch->offset || count > scratch->count) {
        if (!leaf->is_contiguous)
            spread(scratch->spread, source, leaf, count);
        if (is_half)
            convert_elements(scratch->widened, DTYPE_FLOAT32, stored, dtype, count);
        scratch->offset = offset;
        scratch->count = count;
    }
    return is_half ? (const void *)(scratch->widened + skip)
                   : (const char *)stored + skip * dtype_size(dtype);
}

/* `values` has the leaves' elements, and gets the links', which lie in `between`. A half is rounded
 * after every link, as it would be if it were stored. */
static bool run_links(const Chain *chain, const void *values[], double between[][CHAIN_BLOCK],
                      size_t count, void *results) {
    for (size_t i = 0; i < chain->link_count; i++) {
        const Link *link = &chain->links[i];
        bool is_last = i + 1 == chain->link_count, is_half = dtype_in(link->dtype, DTYPES_HALF);
        const void *operands[MAX_OPERANDS];
        for (size_t j = 0; j < link->arity; j++)
            operands[j] = values[link->operands[j]];
        if (!link->kernel(is_last && !is_half ? results : between[i], operands, count))
            return false;
        if (is_half) {
            uint16_t halves[CHAIN_BLOCK];
            convert_elements(is_last ? results : halves, link->dtype, between[i], DTYPE_FLOAT32,
                             count);
            if (!is_last)
                convert_elements(between[i], DTYPE_FLOAT32, halves, link->dtype, count);
        }
        values[MAX_LEAVES + i] = between[i];
    }
    return true;
}

static bool compute(const Chain *chain, size_t begin, size_t end, char *results, bool streams) {
    _Alignas(CACHE_LINE) Text staged[CHAIN_BLOCK];
    _Alignas(CACHE_LINE) double between[MAX_LINKS][CHAIN_BLOCK];
    size_t size = dtype_size(chain->links[chain->link_count - 1].dtype);
    size_t in_slab = begin % chain->slab, skip = in_slab % chain->block;
    size_t block =
        begin / chain->slab * divide_up(chain->slab, chain->block) + in_slab / chain->block;
    Cursor cursors[MAX_LEAVES];
    Scratch scratch[MAX_LEAVES];
    for (size_t i = 0; i < chain->leaf_count; i++) {
        cursor_start(&cursors[i], &chain->leaves[i].blocks, block);
        scratch[i].offset = scratch[i].count = 0;
    }
    for (size_t at = begin; at < end; skip = 0) {
        size_t count = min_size(min_size(chain->block - skip, chain->slab - in_slab), end - at);
        const void *values[MAX_LEAVES + MAX_LINKS];
        for (size_t i = 0; i < chain->leaf_count; i++) {
            const Leaf *leaf = &chain->leaves[i];
            values[i] = fetch(leaf, cursors[i].offset, skip, skip + count, &scratch[i]);
            if (chain->is_vast && leaf->is_contiguous)
                prefetch(tensor_at(leaf->tensor, cursors[i].offset), AHEAD,
                         count * dtype_size(leaf->tensor->dtype));
            cursor_advance(&cursors[i]);
        }
        if (!run_links(chain, values, between, count, streams ? (char *)staged : results))
            return false;
        if (streams)
            move_kernels()->stream(results, (const char *)staged, count * size);
        results += count * size;
        at += count;
        in_slab = in_slab + count < chain->slab ? in_slab + count : 0;
    }
    return true;
}

bool chain_compute(const Chain *chain, size_t begin, size_t end, void *results) {
    return compute(chain, begin, end, results, false);
}

typedef struct Filling {
    const Chain *chain;
    Tensor *output;
} Filling;

static bool fill_piece(void *context, size_t begin, size_t end) {
    const Filling *filling = context;
    const Chain *chain = filling->chain;
    /* A line that two blocks share cannot be streamed, and is then slower than ever. */
    size_t size = dtype_size(filling->output->dtype);
    bool streams =
        is_vast(tensor_bytes(filling->output)) && chain->block * size % CACHE_LINE == 0 &&
        (chain->slab * size % CACHE_LINE == 0 || chain->slab == tensor_count(filling->output));
    bool done = compute(chain, begin, end, tensor_at(filling->output, begin), streams);
    stream_finish();
    return done;
}

bool chain_fill(Task *task, const Chain *chain, Tensor *output) {
    /* A vast chain gets longer pieces, in which the CPU has time to start reading ahead. */
    size_t cost = chain->is_vast ? divide_up(chain->cost, 16) : chain->cost;
    return parallel_for(task, tensor_count(output), grain_for(chain->block * cost) * chain->block,
                        fill_piece, &(Filling){chain, output});
}
