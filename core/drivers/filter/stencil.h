/* Slides a window over a tensor, a tile at a time. A tile's samples are copied, with the margin
 * that its windows reach, into a small block. There every window has the same offsets, and no
 * edges. */
#pragma once

#include "core/tensor/tensor.h"

/* What lies to the left of a b c d. */
typedef enum Boundary {
    BOUNDARY_CONSTANT, /* k k k */
    BOUNDARY_REFLECT,  /* c b a */
    BOUNDARY_MIRROR,   /* d c b */
    BOUNDARY_NEAREST,  /* a a a */
    BOUNDARY_WRAP,     /* b c d */
} Boundary;

/* The window of output i starts at input i - before, on each axis. Nothing is empty. */
typedef struct Stencil {
    Task *task;
    const Tensor *input;
    Tensor *output; /* allocated; an integer result is truncated, and wraps */
    Shape window;   /* of the input's rank, which is at least 1 */
    int64_t before[MAX_RANK];
    Boundary boundary;
    DType working;    /* of samples and results: float64 or int64 */
    Element constant; /* of that dtype */
    bool whole_lines; /* a run spans the last axis along which the window slides */

    /* It may be NULL. Otherwise it sees each block before its runs, and tiles go one at a time. */
    bool (*prepare)(const struct Stencil *stencil, const void *block, void *context);

    /* Set by stencil_plan. */
    int rank;            /* the axes after these have no window, and count as one axis of lanes */
    size_t inner, lanes; /* its size, and how much of it a tile has */
    size_t tile[MAX_RANK], strides[MAX_RANK], block_size;
} Stencil;

/* Results that are neighbours in the block. */
typedef struct StencilRun {
    void *results;
    const void *samples; /* from the start of the first window */
    size_t count;
} StencilRun;

typedef bool StencilFilter(const Stencil *stencil, const StencilRun *run, const void *context);

void stencil_plan(Stencil *stencil);

/* Where each element of a window lies, in row-major order. They are in the arena. */
size_t *stencil_offsets(const Stencil *stencil);

bool stencil_apply(const Stencil *stencil, StencilFilter *filter, void *context);
