/* A scatter-add: each item is added to the cells of a table that its data picks. */
#pragma once

#include "core/tensor/tensor.h"

enum { SCATTER_BLOCK = 1024 };

/* Adds `count` items from `first` on, which have no more than SCATTER_BLOCK elements between them.
 * Returning false stops the scatter-add, as it does a parallel_for. */
typedef bool ScatterTake(const void *context, void *table, size_t first, size_t count);

typedef struct ScatterAdd {
    size_t items;
    size_t width; /* cells that an item touches: SCATTER_BLOCK at most */
    size_t cells, cell_size;
    ScatterTake *take;
    const void *context;

    /* Adds each of `others` to its match in `cells`. NULL if a cell is an int64 count. */
    void (*merge)(void *cells, const void *others, size_t count);
} ScatterAdd;

/* Clears `table` to zero bytes and adds every item to it, in an order that the sizes decide. */
bool scatter_add(Task *task, const ScatterAdd *plan, void *table);

/* Adds every item to a table, which is first allocated and cleared if it is NULL. The caller
 * releases it, after a failure too. */
bool scatter_add_more(Task *task, const ScatterAdd *plan, Buffer **table);
