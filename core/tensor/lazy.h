/* A lazy tensor has no elements in memory, but can give those of any region. So it may be any size.
 * It is a stored variable, an array of a source, or an op on other lazy tensors (core/stream).
 *
 * A Lazy lives in a task's arena, and serves that task alone. Its functions are called on the
 * task's compute thread, one at a time, and wait for a disk or a network only inside
 * pool_run_aside. What they allocate in the arena is freed when they return. */
#pragma once

#include "core/tensor/region.h"
#include "core/tensor/tensor.h"

/* How elements lie in the pieces that have to be read whole, such as a source's chunks. Along an
 * axis a new tile starts wherever position + shift is a multiple of the size. A size of 0 or 1 sets
 * no preference, so all zeros suits elements that lie in row-major order. */
typedef struct Tiling {
    int64_t sizes[MAX_RANK], shifts[MAX_RANK];
    AxisSet whole; /* along which it is computed whole, so that a cut would repeat work */
} Tiling;

struct Lazy {
    /* Gives elements to `block`, which has the dtype and the shape of the region. That is not
     * empty. It takes memory for those elements and a few tiles. The caller releases the block,
     * after a failure too. */
    bool (*read)(Lazy *lazy, Task *task, const Region *region, Tensor *block);

    /* The functions from here on may be NULL. */

    /* Says that the region will be read, after those that were expected before it. It never waits,
     * and may do nothing. */
    void (*expect)(Lazy *lazy, Task *task, const Region *region);

    /* As `read`, for the rows at positions of axis 0 that are distinct and ascend. */
    bool (*read_rows)(Lazy *lazy, Task *task, const int64_t *positions, Tensor *rows);

    /* As `read` of every element, in a way that lets later requests find them in memory. */
    bool (*load)(Lazy *lazy, Task *task, Tensor *whole);

    Tiling tiling;
    size_t max_block; /* unless it is 0: a longer block of it would take too much text */

    /* For core/stream. They start as 0. */
    size_t depth;           /* of the ops between it and what is stored */
    size_t readers;         /* the ops that have taken it as an operand */
    size_t max_elements;    /* that `read` is asked for at once, unless it is 0 */
    const Tensor *origin;   /* the stored tensor that it only selects from, or NULL */
    uint64_t last_expected; /* a digest of the region */
};
