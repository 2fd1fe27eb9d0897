/* Where a chunk is: the key of its object and, in a shard, its place. */
#pragma once

#include "server/sources/zarr/node.h"

typedef struct Key {
    char text[MAX_NODE_PATH + sizeof "/c" + MAX_RANK * sizeof "/9223372036854775807"];
} Key;

/* The number of the object that holds a chunk. Unless there are shards, it is the chunk's own. */
int64_t object_of_chunk(const Layout *layout, int64_t chunk);

Key key_of_object(const Layout *layout, const char *prefix, int64_t object);

/* A chunk's entry in its shard's index. Both numbers are UINT64_MAX if it is missing. */
typedef struct IndexEntry {
    uint64_t offset, length;
} IndexEntry;

IndexEntry index_entry(const Layout *layout, const Buffer *index, int64_t chunk);
