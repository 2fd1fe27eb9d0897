/* The order in which a reduction combines elements. It follows from the shape alone, and is the
 * same whether a tensor is reduced at once or a block at a time.
 *
 * Number the elements that one result takes. They are cut into slices, each of which is folded on
 * its own and then merged in order. A slice is cut into portions, each of which is one call of a
 * kernel. Both are boxes of the reduced axes, so blocks can hold them whole. */
#pragma once

#include "core/drivers/common/cursor.h"

#define PORTION_SIZE (256 * KIB)

enum { MAX_REDUCED_TILE = 4096 }; /* results whose accumulators stay in cache together */

/* Of a value that is not 0. */
static inline size_t floor_power_of_two(size_t value) {
    return (size_t)1 << (63 - __builtin_clzll(value));
}

/* Positions are cut at every `length`, which starts afresh at each multiple of `span`. */
typedef struct Stretches {
    size_t length, span;
} Stretches;

static inline bool stretch_starts_at(Stretches stretches, size_t position) {
    return position % stretches.span % stretches.length == 0;
}

/* Where the stretch that holds a position ends. */
static inline size_t stretch_end(Stretches stretches, size_t position) {
    size_t in_span = position % stretches.span;
    return position +
           min_size(stretches.span - in_span, stretches.length - in_span % stretches.length);
}

static inline size_t stretch_start(Stretches stretches, size_t number) {
    size_t in_span = divide_up(stretches.span, stretches.length);
    return number / in_span * stretches.span + number % in_span * stretches.length;
}

/* How many start below `limit`. */
static inline size_t stretches_below(Stretches stretches, size_t limit) {
    return limit / stretches.span * divide_up(stretches.span, stretches.length) +
           divide_up(limit % stretches.span, stretches.length);
}

/* Neighbouring axes that are both kept or both reduced merge into one. The innermost kept axis and
 * the innermost reduced one then form a plane that a kernel can take, and the rest are walked. */
typedef struct Planes {
    Strides outer_kept, outer_reduced;
    size_t width, depth; /* kept and reduced */
    size_t stride;       /* of whichever of the two is not innermost */
    bool reduces_innermost;
} Planes;

/* Of a block of a tensor of shape `whole`. An axis merges just as it does in the whole. */
void planes_of(Planes *planes, const Shape *block, const Shape *whole, AxisSet axes);

typedef struct ReduceOrder {
    const Shape *shape; /* borrowed; not empty */
    AxisSet axes;
    size_t taken; /* by each result */
    size_t tile;  /* results that are worked on together, which has no bearing on their bits */
    Stretches slices, portions;
    bool cuts_rows; /* the innermost axes are kept, and too wide for a kernel to take whole */

    /* A block keeps the order if it is a stretch of the reduced axes whose size along each is
     * whole, or is a power of two and at least this. Along a kept axis this is 1 or whole. But if
     * rows are cut, a fold that works in batches must also be given whole portions. */
    int64_t least[MAX_RANK];
} ReduceOrder;

void reduce_order_of(ReduceOrder *order, const Shape *shape, AxisSet axes, size_t element_size);
