/* The process's cache of decoded chunks, which lives in the memory budget. Any thread may use it.
 *
 * A new chunk is *kept* only while the budget has room. Otherwise it is *passing*: those share a
 * little memory and push out only each other, so a long scan leaves the rest alone. A passing chunk
 * that a later request uses is kept from then on.
 *
 * A local chunk is passing until it is read a second time, since fresh pages for it can cost more
 * than decoding it does. */
#pragma once

#include "server/sources/fetch/fetch.h"

typedef struct ChunkKey {
    uint64_t array; /* tells apart sources, arrays, and versions of their metadata */
    int64_t number;
} ChunkKey;

typedef struct Chunk {
    Buffer *elements;      /* one reference, which no task owns */
    ObjectVersion version; /* of the object that it came from */
    uint64_t reader;       /* who decoded it */
    bool is_local;
} Chunk;

/* `elements` is NULL if there is none, and else the caller's to release. It may be out of date. */
Chunk chunk_cache_find(ChunkKey key);

/* Says that a chunk that was found has proved current. */
void chunk_cache_touch(const Task *task, ChunkKey key);

/* Takes a further reference, and replaces any chunk of that key. */
bool chunk_cache_add(Task *task, ChunkKey key, const Chunk *chunk);

/* Drops the chunk that is least worth its memory. False if there is none. */
bool chunk_cache_evict(void);
