/* Swapping the rows and columns of items that are 1, 2, 4 or 8 bytes wide. Steps are in bytes. */
#pragma once

#include "core/base/isa.h"

/* The kernel works on squares with this many bytes to a side. */
enum { SQUARE_BYTES = 16 };

/* Writes `rows` rows of `columns` adjacent items, each from a column of the source. Each way there
 * is at least one whole square. If it `streams`, it writes past the cache. */
typedef struct TransposeKernels {
    void (*transpose)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                      size_t rows, size_t columns, size_t width, bool streams);
} TransposeKernels;

DECLARE_KERNELS(TransposeKernels, transpose_kernels)
