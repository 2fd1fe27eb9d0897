/* Loops that move items: runs of `width` bytes, whatever they hold. Steps are in bytes. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/common/block.h"

/* About how fast one thread moves memory, for sizing its pieces. */
enum { MOVED_BYTES_PER_NS = 8 };

enum { SPREAD_OVERRUN = 32 }; /* bytes */

/* Writes `count` runs of `run` elements of `size` bytes, each run from its offset in elements. It
 * may write SPREAD_OVERRUN bytes more. */
typedef void Spread(void *to, const void *from, const uint16_t *offsets, size_t count, size_t run,
                    size_t size);

typedef struct MoveKernels {
    void (*copy)(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count,
                 size_t width);

    /* stream_copy, in the widest stores. */
    void (*stream)(char *to, const char *from, size_t length);

    /* Writes the `count` items at `positions` in each of `tables` tables, `table_step` apart. */
    void (*gather)(char *to, const char *from, size_t tables, size_t table_step,
                   const int64_t *positions, size_t count, size_t width);

    Spread *spread; /* a run is adjacent elements */
    Spread *repeat; /* a run is one element, over and over */

    /* Writes the first `count` items whose byte of the mask is true. There must be that many. */
    void (*compress)(char *to, size_t count, const char *from, const uint8_t *mask, size_t width);

    /* Chooses between two operands by a bool, for elements of 1 << i bytes. */
    BlockKernel *choose[5];

    /* The number of true elements in a mask of fewer than 2^32. */
    size_t (*count_true)(const uint8_t *mask, size_t length);

    /* Whether each index is at least 0 and below its own limit. */
    bool (*are_below)(const int64_t *indices, const int64_t *limits, size_t count);
} MoveKernels;

DECLARE_KERNELS(MoveKernels, move_kernels)
