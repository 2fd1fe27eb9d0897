/* Reading a region of any tensor, lazy or not. Within a run use stream_read, which remembers. */
#pragma once

#include "core/stream/regions/blocks.h"

/* Sets `block` to a region, which may be empty or of any size. The caller releases the block, after
 * a failure too. */
bool region_read(Task *task, const Tensor *tensor, const Region *region, Tensor *block);

/* As Lazy.expect. */
void region_expect(Task *task, const Tensor *tensor, const Region *region);

/* Gives a lazy tensor all its elements, after which it is not lazy. If `may_cache`, later requests
 * may find them in memory. */
bool lazy_load(Task *task, Tensor *tensor, bool may_cache);

/* Keeps a few groups of a cut ahead of the one that is being read, so that their tiles are on their
 * way. It starts as all zeros. */
typedef struct Lookahead {
    Cut cut;
    Blocks groups;
    size_t lead;
    bool has_ended;
} Lookahead;

/* Whether there is a further group to expect before `blocks->block` is read. If so it is
 * `ahead->groups.group`. Call it until it is false. */
bool look_ahead(Lookahead *ahead, const Blocks *blocks);
