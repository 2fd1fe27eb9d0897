/* Elementwise kernels that feed one another, over tensors that broadcast to one shape. They run a
 * block at a time, so what lies between them never leaves the cache. */
#pragma once

#include "core/drivers/common/cursor.h"
#include "core/kernels/common/block.h"
#include "core/kernels/move/move.h"
#include "core/tensor/tensor.h"

enum {
    MAX_LEAVES = 8,
    MAX_LINKS = 16,
    CHAIN_BLOCK = 1024, /* elements, at most */
};

typedef struct Link {
    BlockKernel *kernel; /* NULL if it only converts its operand */
    DType dtype;         /* of its results */
    size_t arity;
    /* A leaf's position, or MAX_LEAVES plus an earlier link's. Those past its arity are 0. */
    uint8_t operands[MAX_OPERANDS];
} Link;

/* A tensor, and how it lies under the chain's results. */
typedef struct Leaf {
    const Tensor *tensor; /* borrowed */
    size_t size;          /* of an element */
    bool is_direct;       /* kernels read it where it lies, an element for each result */

    /* Of a leaf that is not direct. */
    Strides blocks;     /* from each block's first element to the next's */
    bool is_contiguous; /* under a block */

    /* From a leaf that is not contiguous, a block takes runs of `run` elements. */
    uint16_t offsets[CHAIN_BLOCK]; /* of each run, from the block's first element */
    uint16_t run;
    bool run_repeats; /* a run is one element, over and over */
} Leaf;

/* The last link gives the results. Only that one may give strings. */
typedef struct Chain {
    size_t leaf_count, link_count;
    size_t cost;        /* roughly its nanoseconds an element */
    size_t slab;        /* elements in the axis that is cut and those inside it */
    size_t block;       /* elements in each of a slab's blocks but the last */
    bool exceeds_cache; /* so memory sets its pace */
    Link links[MAX_LINKS];
    Leaf leaves[MAX_LEAVES];
} Chain;

/* A chain is large, and this clears only what must be. */
static inline void chain_start(Chain *chain) {
    chain->leaf_count = chain->link_count = chain->cost = 0;
}

/* Adding a leaf or a link returns the number by which a later link names it as an operand. */
uint8_t chain_add_leaf(Chain *chain, const Tensor *tensor);
uint8_t chain_add_link(Chain *chain, Link link, size_t cost);

/* The number of an operand as `dtype`, by the rules of convert_elements. It adds a link if need be.
 */
uint8_t chain_convert(Chain *chain, uint8_t operand, DType dtype);

static inline uint8_t chain_last_link(const Chain *chain) {
    return (uint8_t)(MAX_LEAVES + chain->link_count - 1);
}

static inline DType chain_dtype_of(const Chain *chain, uint8_t operand) {
    return operand < MAX_LEAVES ? chain->leaves[operand].tensor->dtype
                                : chain->links[operand - MAX_LEAVES].dtype;
}

/* Readies a whole chain to give results of a shape that is not empty. */
void chain_close(Chain *chain, const Shape *shape);

/* What one thread last made of a leaf that is not direct. */
typedef struct LeafScratch {
    _Alignas(64) Element spread[CHAIN_BLOCK + SPREAD_OVERRUN / sizeof(Element)];
    _Alignas(64) float widened[CHAIN_BLOCK];
    size_t offset, count;
    Cursor block;
} LeafScratch;

/* One thread's place in the results of a closed chain. */
typedef struct ChainReader {
    const Chain *chain;
    size_t at, in_slab, in_block;
    LeafScratch scratch[MAX_LEAVES];
    _Alignas(64) Element between[MAX_LINKS][CHAIN_BLOCK];
} ChainReader;

/* Puts a new reader on the first result. */
void chain_open(ChainReader *reader, const Chain *chain);

/* Moves it. What it has spread stays in use, so one reader should serve for many reads. */
void chain_seek(ChainReader *reader, size_t at);

/* Writes the next `count` results. False if a kernel was. */
bool chain_read(ChainReader *reader, size_t count, void *results);

/* Writes them all, on every thread. False too if the task has stopped. */
bool chain_fill(Task *task, const Chain *chain, Tensor *output);
