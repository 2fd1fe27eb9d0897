/* An array's metadata, of either format. All that it claims is checked, and every size is bounded.
 *
 * Metadata that is malformed, or that asks for what cannot be read, fails with bad_source. */
#pragma once

#include "server/sources/chunks/grid.h"
#include "server/sources/dataset.h"
#include "server/sources/zarr/codecs/encoding.h"

#define MAX_METADATA_BYTES (64 * MIB)

typedef struct Metadata {
    Task *task;
    const char *key; /* of the document, for errors */
    int format;      /* 2 or 3 */
    json_t *document;
    json_t *attributes; /* NULL if there are none */
} Metadata;

/* Where an array's chunks are, and how they are encoded. In a sharded array a *chunk* is an inner
 * chunk, and each object is a *shard* of several, with an index of where they lie in it. */
typedef struct Layout {
    Grid grid;
    Encoding encoding;
    Element fill;
    char separator;  /* in a key */
    bool has_prefix; /* a key starts with "c" */

    bool is_sharded;
    Grid shards;    /* of the grid of chunks */
    Encoding index; /* its axes are those of a shard, and one more for the offset and the length */
    bool is_index_first;
} Layout;

/* An object that lasts as long as the arena, or NULL on failure. Numbers that JSON or jansson lack,
 * such as a bare NaN and 2^64 - 1, become strings. */
json_t *metadata_parse(Task *task, const char *key, Text text);

/* Sets all of an array but its name and its elements. It may change the attributes. */
bool metadata_describe(const Metadata *metadata, DatasetArray *array);

/* For an array that has been described, and is not empty. */
bool metadata_layout(const Metadata *metadata, const Shape *shape, Layout *layout);
