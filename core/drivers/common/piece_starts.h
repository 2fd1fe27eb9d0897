/* For parallel loops whose pieces each make a share of the result that only the data can tell. */
#pragma once

#include "core/runtime/task.h"

/* How much the items from `begin` up to `end` will make. */
typedef size_t Measure(const void *context, size_t begin, size_t end);

typedef struct PieceStarts {
    size_t grain;
    size_t total;   /* SIZE_MAX if it overflows */
    size_t *starts; /* in the arena; `total` follows the last */
} PieceStarts;

/* Measures the pieces of a parallel_for with this `count` and `grain`, in parallel. */
bool measure_pieces(Task *task, size_t count, size_t grain, Measure *measure, const void *context,
                    PieceStarts *pieces);

/* Where the share of the piece that starts at item `begin` starts, and where it ends. */
static inline size_t piece_start(const PieceStarts *pieces, size_t begin) {
    return pieces->starts[begin / pieces->grain];
}

static inline size_t piece_end(const PieceStarts *pieces, size_t begin) {
    return pieces->starts[begin / pieces->grain + 1];
}
