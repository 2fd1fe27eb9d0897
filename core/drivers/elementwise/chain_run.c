/* A leaf that is not contiguous under a block is spread out into scratch memory, and stays there
 * for as long as the blocks need the same elements. So a scalar or a narrow row is spread once, and
 * a kernel always gets long contiguous runs. */
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/chain.h"
#include "core/kernels/common/cache.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { AHEAD = 4096 }; /* bytes of a large leaf that are on their way from memory */

/* The leaf's elements under this block from `skip` up to `count`, as a kernel takes them. */
static const void *fetch(const Leaf *leaf, size_t skip, size_t count, LeafScratch *scratch) {
    DType dtype = leaf->tensor->dtype;
    size_t offset = (size_t)scratch->block.offset;
    const void *source = tensor_at(leaf->tensor, offset);
    const void *stored = leaf->is_contiguous ? source : scratch->spread;
    bool is_half = dtype_in(dtype, DTYPES_HALF);
    if (offset != scratch->offset || count > scratch->count) {
        if (!leaf->is_contiguous)
            (leaf->run_repeats ? move_kernels()->repeat : move_kernels()->spread)(
                scratch->spread, source, leaf->offsets, divide_up(count, leaf->run), leaf->run,
                leaf->size);
        if (is_half)
            convert_elements(scratch->widened, DTYPE_FLOAT32, stored, dtype, count);
        scratch->offset = offset;
        scratch->count = count;
    }
    return is_half ? (const void *)(scratch->widened + skip)
                   : (const char *)stored + skip * leaf->size;
}

/* Points `values` at the leaves' next elements, up to `most` and within one block. Moves past them,
 * and returns how many they are. */
static ALWAYS_INLINE size_t take_leaves(ChainReader *reader, size_t most, const void *values[]) {
    const Chain *chain = reader->chain;
    size_t skip = reader->in_block;
    size_t left = min_size(chain->block - skip, chain->slab - reader->in_slab);
    size_t count = min_size(left, most);
    for (size_t i = 0; i < chain->leaf_count; i++) {
        const Leaf *leaf = &chain->leaves[i];
        LeafScratch *scratch = &reader->scratch[i];
        const void *stored;
        if (leaf->is_direct) {
            values[i] = stored = (const char *)leaf->tensor->data + reader->at * leaf->size;
        } else {
            stored = tensor_at(leaf->tensor, (size_t)scratch->block.offset);
            values[i] = fetch(leaf, skip, skip + count, scratch);
            if (count == left)
                cursor_advance(&scratch->block);
        }
        if (chain->exceeds_cache && leaf->is_contiguous)
            prefetch(stored, AHEAD, count * leaf->size);
    }
    reader->at += count;
    reader->in_block = count == left ? 0 : skip + count;
    reader->in_slab = reader->in_slab + count == chain->slab ? 0 : reader->in_slab + count;
    return count;
}

/* A half is rounded after every link, as it would be if it were stored. */
static void round_halves(DType dtype, void *floats, size_t count, void *results) {
    uint16_t halves[CHAIN_BLOCK];
    convert_elements(results ? results : halves, dtype, floats, DTYPE_FLOAT32, count);
    if (!results)
        convert_elements(floats, DTYPE_FLOAT32, halves, dtype, count);
}

/* Halves come as float32, which holds them exactly. One that is made is rounded straight from its
 * source, and not by way of float32. */
static void convert_block(const Chain *chain, const Link *link, const void *operand, size_t count,
                          void *results, bool is_last) {
    uint16_t halves[CHAIN_BLOCK];
    DType from = chain_dtype_of(chain, link->operands[0]);
    bool widens = !is_last && dtype_in(link->dtype, DTYPES_HALF);
    convert_elements(widens ? halves : results, link->dtype, operand,
                     dtype_in(from, DTYPES_HALF) ? DTYPE_FLOAT32 : from, count);
    if (widens)
        convert_elements(results, DTYPE_FLOAT32, halves, link->dtype, count);
}

/* `values` has the leaves' elements, and gets the links'. */
static ALWAYS_INLINE bool run_links(ChainReader *reader, const void *values[], size_t count,
                                    void *results) {
    const Chain *chain = reader->chain;
    for (size_t i = 0; i < chain->link_count; i++) {
        const Link *link = &chain->links[i];
        bool is_last = i + 1 == chain->link_count, is_half = dtype_in(link->dtype, DTYPES_HALF);
        const void *operands[] = {values[link->operands[0]], values[link->operands[1]],
                                  values[link->operands[2]]};
        if (!link->kernel)
            convert_block(chain, link, *operands, count, is_last ? results : reader->between[i],
                          is_last);
        else if (!link->kernel(is_last && !is_half ? results : reader->between[i], operands, count))
            return false;
        else if (is_half)
            round_halves(link->dtype, reader->between[i], count, is_last ? results : NULL);
        values[MAX_LEAVES + i] = reader->between[i];
    }
    return true;
}

void chain_open(ChainReader *reader, const Chain *chain) {
    reader->chain = chain;
    reader->at = reader->in_slab = reader->in_block = 0;
    for (size_t i = 0; i < chain->leaf_count; i++) {
        LeafScratch *scratch = &reader->scratch[i];
        cursor_start(&scratch->block, &chain->leaves[i].blocks, 0);
        scratch->offset = scratch->count = 0;
    }
}

void chain_seek(ChainReader *reader, size_t at) {
    const Chain *chain = reader->chain;
    if (at == reader->at)
        return;
    reader->at = at;
    reader->in_slab = at % chain->slab;
    reader->in_block = reader->in_slab % chain->block;
    size_t block =
        at / chain->slab * divide_up(chain->slab, chain->block) + reader->in_slab / chain->block;
    for (size_t i = 0; i < chain->leaf_count; i++)
        cursor_start(&reader->scratch[i].block, &chain->leaves[i].blocks, block);
}

static ALWAYS_INLINE bool read_blocks(ChainReader *reader, size_t count, char *results,
                                      bool streams) {
    _Alignas(CACHE_LINE) Element staged[CHAIN_BLOCK];
    const void *values[MAX_LEAVES + MAX_LINKS];
    const MoveKernels *move = move_kernels();
    size_t size = dtype_size(reader->chain->links[reader->chain->link_count - 1].dtype);
    for (size_t taken; count > 0; count -= taken, results += taken * size) {
        taken = take_leaves(reader, count, values);
        if (!run_links(reader, values, taken, streams ? (char *)staged : results))
            return false;
        if (streams)
            move->stream(results, (const char *)staged, taken * size);
    }
    return true;
}

bool chain_read(ChainReader *reader, size_t count, void *results) {
    return read_blocks(reader, count, results, false);
}

typedef struct Filling {
    const Chain *chain;
    Tensor *output;
} Filling;

/* One kernel on one direct leaf needs no reader, whose bookkeeping would queue behind the streamed
 * stores. */
static bool stream_function(const Chain *chain, size_t begin, size_t end, char *results) {
    _Alignas(CACHE_LINE) Element staged[CHAIN_BLOCK];
    const MoveKernels *move = move_kernels();
    const char *source = tensor_at(chain->leaves->tensor, begin);
    size_t from = chain->leaves->size, to = dtype_size(chain->links->dtype);
    for (size_t count; begin < end; begin += count, source += count * from, results += count * to) {
        count = min_size(chain->block, end - begin);
        prefetch(source, AHEAD, count * from);
        if (!chain->links->kernel(staged, (const void *[]){source}, count))
            return false;
        move->stream(results, (const char *)staged, count * to);
    }
    return true;
}

static bool is_function(const Chain *chain) {
    return chain->link_count == 1 && chain->links->kernel && chain->links->arity == 1 &&
           chain->leaves->is_direct && !dtype_in(chain->links->dtype, DTYPES_HALF);
}

static bool fill_piece(void *context, size_t begin, size_t end) {
    const Filling *filling = context;
    const Chain *chain = filling->chain;
    /* A line that two blocks share cannot be streamed, and is then slower than ever. */
    size_t size = dtype_size(filling->output->dtype);
    bool streams =
        exceeds_cache(tensor_bytes(filling->output)) && chain->block * size % CACHE_LINE == 0 &&
        (chain->slab * size % CACHE_LINE == 0 || chain->slab == tensor_count(filling->output));
    void *results = tensor_at(filling->output, begin);
    bool done;
    if (streams && is_function(chain)) {
        done = stream_function(chain, begin, end, results);
    } else {
        ChainReader reader;
        chain_open(&reader, chain);
        chain_seek(&reader, begin);
        done = streams ? read_blocks(&reader, end - begin, results, true)
                       : chain_read(&reader, end - begin, results);
    }
    stream_finish();
    return done;
}

bool chain_fill(Task *task, const Chain *chain, Tensor *output) {
    assert(output->data && output->dtype == chain->links[chain->link_count - 1].dtype);
    /* Beyond the cache, longer pieces give the CPU time to start reading ahead. */
    size_t blocks = chain->exceeds_cache ? 4 * grain_for(chain->block * divide_up(chain->cost, 16))
                                         : grain_for(chain->block * chain->cost);
    return parallel_for(task, tensor_count(output), blocks * chain->block, fill_piece,
                        &(Filling){chain, output});
}
