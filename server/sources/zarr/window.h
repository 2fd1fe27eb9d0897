/* A window is the chunks of an array that a request is about to use, each on its way from the store
 * or the cache. It asks after each object once, and fails if it then sees that object change. */
#pragma once

#include "server/sources/chunks/cache.h"
#include "server/sources/chunks/stamps.h"
#include "server/sources/zarr/node.h"

enum { MAX_WINDOW = 64 };

/* A chunk, or a shard's index. */
typedef struct Slot {
    int64_t number; /* the chunk's, or for an index the complement of the shard's */
    bool is_loaded;
    Fetch *fetch;
    Chunk
        chunk; /* until it is loaded, what the cache had. After, no elements mean a missing one. */
} Slot;

typedef struct Window {
    Node node;
    const Layout *layout;
    uint64_t identity; /* of the array, in the cache */
    uint64_t reader;   /* which no other window has */
    Stamps stamps;

    Slot slots[2 * MAX_WINDOW]; /* an index comes before its chunks */
    size_t slot_count;
    size_t slot_of_chunk[MAX_WINDOW];
} Window;

void window_open(Window *window, const Node *node, const Layout *layout, uint64_t identity);
void window_close(Window *window);

/* How many other windows in the process hold anything. */
size_t window_count_others(const Window *window);

/* Makes it hold just these distinct chunks, and starts to fetch those that are new. It never waits.
 */
bool window_move(Window *window, Task *task, const int64_t *numbers, size_t count);

/* Whether the first `count` chunks are loaded. */
bool window_has_loaded(const Window *window, size_t count);

/* Waits for the first `count` chunks, and decodes them in parallel. */
bool window_load(Window *window, Task *task, size_t count);

/* The elements of a loaded chunk, which are borrowed. NULL if it is missing. */
static inline Buffer *window_elements(const Window *window, size_t position) {
    return window->slots[window->slot_of_chunk[position]].chunk.elements;
}
