/* Loops that move items: runs of `width` bytes, whatever they hold. Steps are in bytes. */
#pragma once

#include "core/isa.h"

/* About how fast one thread moves memory, for sizing its pieces. */
enum { MOVED_BYTES_PER_NS = 8 };

/* `transpose` works on squares with this many bytes to a side. */
enum { SQUARE_BYTES = 16 };

typedef struct MoveKernels {
    void (*copy)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count,
                 size_t width);

    /* Writes `rows` rows of `columns` adjacent items, each from a column of the source. The width
     * is 1, 2, 4 or 8, and each way there is at least one whole square. */
    void (*transpose)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      size_t rows, size_t columns, size_t width);
} MoveKernels;

DECLARE_KERNELS(MoveKernels, move_kernels)
