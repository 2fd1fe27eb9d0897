/* A selection is some elements of a stream, in ascending order: runs of them, repeated at even
 * distances on several levels. They are numbered from 0, as in the tensor that they will fill. */
#pragma once

#include "core/tensor/region.h"

typedef struct Selection {
    int64_t start;
    size_t run; /* elements that lie side by side: at least one, unless there are no levels */
    int depth;
    struct SelectionLevel {
        size_t count, stride;
    } levels[MAX_RANK]; /* the innermost first */

    /* If not NULL, the one level has its runs at these multiples of `stride`. */
    const int64_t *rows;
} Selection;

static inline Selection selection_of(int64_t start, size_t count) {
    return (Selection){start, count};
}

/* These are of a tensor that is not empty, and whose first element is at position `first`. The
 * region is not empty either. The rows ascend, and are borrowed. */
Selection selection_of_region(int64_t first, const Shape *shape, const Region *region);
Selection selection_of_rows(int64_t first, const Shape *shape, const int64_t *rows, size_t count);

size_t selection_count(const Selection *selection);

/* Where in the stream an element lies. */
int64_t selection_position(const Selection *selection, size_t number);

/* How many of its elements lie before a position. */
size_t selection_count_before(const Selection *selection, int64_t position);

/* The size of the groups of its elements within which no more than `gap` others lie between two. */
size_t selection_cluster(const Selection *selection, size_t gap);

/* Copies the elements numbered from `begin` up to `end`, of `size` bytes each. The first of them is
 * at `from`, where the stream goes on. */
void selection_pick(const Selection *selection, size_t begin, size_t end, size_t size,
                    const void *from, void *into);
