/* Stable sorting and selection of order keys, by their most significant digits first.
 *
 * A digit is chosen from the range that the keys really span, and has at least five bits. So the
 * time is linear in the count, however the keys lie. Selection is sorting that passes over the
 * buckets in which no rank is wanted. */
#pragma once

#include "core/runtime/task.h"

typedef struct Ranks {
    size_t begin, end;
} Ranks;

/* Runs of ranks, in which neither the beginnings nor the ends ever fall. */
typedef struct Wanted {
    const Ranks *runs;
    size_t count;
} Wanted;

/* An item is a key, and for some sorters the index that it came from. */
typedef struct Sorter {
    size_t item_size;

    /* Item i gets keys[i] and the index `first + i`. */
    void (*pack)(void *items, const uint64_t *keys, size_t first, size_t count);

    /* As `pack`, for only the keys below `limit`. Returns how many those are. */
    size_t (*pack_below)(void *items, const uint64_t *keys, size_t first, size_t count,
                         uint64_t limit);

    uint64_t (*key)(const void *items, size_t position);
    void (*keys)(uint64_t *keys, const void *items, size_t count);
    void (*indices)(uint64_t *indices, const void *items, size_t count); /* if it has them */

    /* Puts the right item at each wanted rank, and leaves rubbish at the others and in `spare`,
     * which is as large. */
    bool (*sort)(Task *task, void *items, void *spare, size_t count, Wanted wanted);
} Sorter;

/* The item of the sorter for 8-byte keys with indices. A tensor has at most 2^32 elements. */
typedef struct __attribute__((packed, aligned(4))) IndexedKey {
    uint64_t key;
    uint32_t index;
} IndexedKey;

const Sorter *sorter_for(size_t key_size, bool has_indices);
