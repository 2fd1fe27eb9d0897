#include "server/sources/zarr/keys.h"

#include <stdio.h>

int64_t object_of_chunk(const Layout *layout, int64_t chunk) {
    if (!layout->is_sharded)
        return chunk;
    const Grid *shards = &layout->shards;
    int64_t coordinates[MAX_RANK] = {0}, object = 0;
    grid_coordinates(&layout->grid, chunk, coordinates);
    for (int i = 0; i < shards->chunk.rank; i++)
        object = object * shards->counts[i] + coordinates[i] / shards->chunk.dims[i];
    return object;
}

Key key_of_object(const Layout *layout, const char *prefix, int64_t object) {
    const Grid *grid = layout->is_sharded ? &layout->shards : &layout->grid;
    int64_t coordinates[MAX_RANK] = {0};
    grid_coordinates(grid, object, coordinates);
    Key key;
    char *start = stpcpy(key.text, prefix), *end = key.text + sizeof key.text;
    char *out = stpcpy(start, layout->has_prefix ? "c" : grid->chunk.rank == 0 ? "0" : "");
    for (int i = 0; i < grid->chunk.rank; i++)
        out += snprintf(out, (size_t)(end - out), "%.*s%" PRId64, out > start, &layout->separator,
                        coordinates[i]);
    return key;
}

IndexEntry index_entry(const Layout *layout, const Buffer *index, int64_t chunk) {
    const Shape *counts = &layout->shards.chunk;
    const ptrdiff_t *strides = layout->index.axes.strides;
    int64_t coordinates[MAX_RANK] = {0};
    grid_coordinates(&layout->grid, chunk, coordinates);
    const uint64_t *entry = index->bytes;
    for (int i = 0; i < counts->rank; i++)
        entry += coordinates[i] % counts->dims[i] * strides[i];
    return (IndexEntry){entry[0], entry[strides[counts->rank]]};
}
