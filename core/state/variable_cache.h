/* Variables held in memory. They count against the budget, and give way when it is short.
 *
 * An entry is never trusted alone: a reader compares its generation with the store's. Any thread
 * may call these. */
#pragma once

#include "core/state/head.h"
#include "core/state/room.h"

typedef struct Cache Cache;

typedef struct Cached {
    Head head;      /* whose tensor has its elements */
    uint64_t epoch; /* after a restore, a generation may go on with other rows than it did before */
    int64_t version;
    Room spare;
} Cached;

/* NULL if the system refuses the memory. */
Cache *cache_create(void);
void cache_destroy(Cache *cache);

/* The caller releases the tensor. */
bool cache_get(Cache *cache, const char *name, Cached *cached);

/* Shares the tensor, whose buffers the calling task made or the cache already holds, unless a later
 * version is there. */
void cache_put(Cache *cache, const char *name, const Cached *cached);

/* Drops the least recently used that nobody is reading. False if there is none. */
bool cache_evict(Cache *cache);

/* Drops the entry if it and the caller's tensor are all that refer to those elements, which the
 * caller may then change. */
bool cache_take(Cache *cache, const char *name, const Tensor *tensor);

void cache_drop(Cache *cache, const char *name);

/* The same, but it leaves an entry of any other generation. */
void cache_drop_generation(Cache *cache, const char *name, uint64_t generation);

/* Held while loading a variable: one reader fills its spare room, and the others then find it done.
 */
void cache_begin_load(Cache *cache, const char *name);
void cache_end_load(Cache *cache, const char *name);
