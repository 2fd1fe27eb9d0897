/* A pass visits each block of a shape once, to gather a result that is small enough to keep.
 *
 * A run first goes as far as it can without the results of its passes. Then those that have the
 * same shape and cut go side by side, so what they share is read and computed once. */
#pragma once

#include "core/stream/regions/blocks.h"
#include "core/stream/stream.h"

enum { MAX_PASS_INPUTS = 4 };

typedef struct Pass {
    Call *call;

    /* What `take` reads. The first has the shape that is cut. Each other has that shape too, or the
     * shape of its leading axes. NULL ends the list. */
    const Tensor *inputs[MAX_PASS_INPUTS];
    Cut cut;

    /* Takes a region of the first input, and the matching block of each, which are borrowed. What
     * it allocates in the arena is freed when it returns. */
    bool (*take)(struct Pass *pass, const Region *region, const Tensor *blocks);

    /* After the last block. It gives the call's outputs their elements, or makes them lazy, or
     * queues a further pass, which may be this one again. */
    bool (*finish)(struct Pass *pass);

    struct Pass *next; /* the streamer's */
} Pass;

/* The usual cut of a tensor: by its tiles, into blocks of block_elements(). */
Cut stream_cut(const Tensor *tensor, AxisSet whole);

/* Has the call's outputs wait for the pass, which must last as long as the call. */
void stream_queue(Pass *pass);

/* Has `take` see, at once, just a region of the first input. The cut and the regions that `take` is
 * given count positions within that region. `finish` is not called. This is how a lazy output
 * gathers one of its own regions. */
bool stream_pass_over(Pass *pass, const Region *region);

/* For the run: makes the passes that are queued, and those that they queue. */
bool stream_make_passes(Streamer *streamer);
