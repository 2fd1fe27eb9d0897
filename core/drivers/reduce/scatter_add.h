/* Adding items, in any order, to the cells of a table. */
#pragma once

#include "core/tensor/tensor.h"

enum { TALLY_BLOCK = 1024 };

/* Adds `count` items from `first` on, which have no more than TALLY_BLOCK elements between them.
 * Returning false stops the tally, as it does a parallel_for. */
typedef bool TallyTake(const void *context, void *table, size_t first, size_t count);

typedef struct Tally {
    size_t items;
    size_t width; /* cells that an item touches: TALLY_BLOCK at most */
    size_t cells, cell_size;
    TallyTake *take;
    const void *context;

    /* Adds each of `others` to its match in `cells`. NULL if a cell is an int64 count. */
    void (*merge)(void *cells, const void *others, size_t count);
} Tally;

/* Clears `table` to zero bytes and adds every item to it, in an order that the sizes decide. */
bool tally(Task *task, const Tally *plan, void *table);
