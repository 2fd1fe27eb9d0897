/* Putting the elements of a line in order, one line after another, in memory that is reused. */
#pragma once

#include "core/drivers/common/cursor.h"
#include "core/drivers/sort/radix.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"
#include "core/tensor/tensor.h"

/* Where a line's elements lie, from its first: runs of `run` elements that are `stride` apart. */
typedef struct LineShape {
    size_t length, run, stride;
    const Strides *runs; /* where each starts; NULL if there is only one */
} LineShape;

static inline LineShape straight_line(size_t length, size_t stride) {
    return (LineShape){length, length, stride, NULL};
}

typedef struct Ranking {
    Task *task;
    Order order;
    const Sorter *sorter;
    Buffer *buffer;
    char *items, *spare;
} Ranking;

/* Makes room for `capacity` items. The caller releases `buffer`. */
bool ranking_start(Ranking *ranking, Task *task, Order order, bool has_indices, size_t capacity);

/* Makes an item of each element of the line, and counts the NaNs if `nans` is not NULL. */
bool ranking_load(const Ranking *ranking, const void *first, const LineShape *line, size_t *nans);

static inline bool ranking_sort(const Ranking *ranking, size_t count, Wanted wanted) {
    return ranking->sorter->sort(ranking->task, ranking->items, ranking->spare, count, wanted);
}

static inline void *ranking_item(const Ranking *ranking, size_t position) {
    return ranking->items + position * ranking->sorter->item_size;
}

static inline uint64_t ranking_key(const Ranking *ranking, size_t position) {
    return ranking->sorter->key(ranking->items, position);
}

/* As parallel_for over the elements of a line, but a short one does not read the clock. */
static inline bool along_line(Task *task, size_t length, Piece *piece, void *context) {
    return length <= KEY_BLOCK ? piece(context, 0, length)
                               : parallel_for(task, length, PIECE_ELEMENTS, piece, context);
}

/* The grain for ranking lines. Those that lie side by side share cache lines, so a few stay
 * together. */
static inline size_t lines_in_a_piece(size_t length, size_t stride) {
    return max_size(grain_for(4 * length), stride >= 64 ? 16 : 1);
}
