/* A folding gathers an op's results along some axes of an operand, block by block.
 *
 * Blocks that differ only along those axes feed the same part of the results, whose state lasts
 * from the first of them to the last. If all the state can be kept, a folding is a queued pass. If
 * only the results can, they are gathered a strip at a time. Otherwise the outputs are lazy, and
 * each region is gathered when it is read. */
#pragma once

#include "core/drivers/reduce/reduce.h"
#include "core/stream/map.h"
#include "core/stream/pass.h"

enum { MAX_PART_STATE = 3 };

typedef struct Part {
    size_t taken; /* positions of the folded axes, before this block */

    /* These start as all zeros, and the folding releases them. */
    Progress progress;
    Tensor state[MAX_PART_STATE];

    /* One for each output, with the part's dtype and shape. In a retry they hold the results of the
     * round before. Otherwise `take` gives them elements, with the last block. */
    Tensor results[MAX_NAMED_OUTPUTS];
    bool is_ending; /* this block is its last */
} Part;

typedef struct Folding {
    Call *call;
    const Tensor *inputs[MAX_PASS_INPUTS]; /* as those of a Pass */
    AxisSet axes;                          /* of the first input, that are folded */
    int along[MAX_RANK]; /* the axis of it that each of the outputs' runs along, or WHOLE_AXIS */
    size_t state_size;   /* bytes for each result, at most */

    /* Has a part take the blocks at a region of the first input. Along a single axis they come in
     * order, and along several they do so unless the input has tiles. */
    bool (*take)(struct Folding *folding, Part *part, const Region *region, const Tensor *blocks);

    /* These may be left 0. */
    AxisSet whole;           /* axes that are never cut */
    int64_t least[MAX_RANK]; /* sizes of a block, if the input has no tiles */
    bool has_state;          /* even in a part of one block */
    size_t elements;         /* in a block, in place of block_elements() */

    size_t round;     /* how many times these results have been gathered already */
    bool needs_retry; /* `take` sets it to have them gathered again */
} Folding;

/* Gives `size` zeroed bytes that start with a Folding of `input`, whose outputs have the axes that
 * are not folded, and those too if they have its rank. NULL on failure. */
void *folding_new(Call *call, const Tensor *input, AxisSet axes, size_t size);

/* Has the folding make its call's outputs, whose shapes are known. */
bool stream_fold(Folding *folding);

/* How it cuts a region of its first input. Without tiles, a block's size along an axis that is cut
 * is a power of two. So foldings of one shape are usually cut alike, and go side by side. */
Cut folding_cut(const Folding *folding, const Region *region);

/* How a usual folding cuts all of a tensor. A plain pass that has this cut goes beside those. */
Cut usual_folding_cut(const Tensor *input);

/* Gives a part's results the elements of its state, if it is ending. */
void part_give_state(Part *part, size_t outputs);
