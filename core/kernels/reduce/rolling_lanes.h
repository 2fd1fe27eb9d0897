/* Rolling statistics of short windows of one length, several at a time.
 *
 * The input is cut into periods as long as the window, so each window is the tail of one period and
 * the head of the next. A block is a period for each lane of a vector. */
#pragma once

#include "core/base/isa.h"
#include "core/kernels/reduce/partial.h"

enum { WINDOW_LANES = 8, MAX_LANE_WINDOW = 4096 };

typedef struct LanePartials {
    double count[WINDOW_LANES], value[WINDOW_LANES], residue[WINDOW_LANES], origin[WINDOW_LANES];
} LanePartials;

/* One position in each of a block's periods. */
typedef struct LaneRow {
    double elements[WINDOW_LANES + 1]; /* the last is of the period after the block */
    double results[WINDOW_LANES];
    LanePartials tails;
} LaneRow;

typedef struct RollingKernels {
    /* Gives a result for the window that starts at each element of the blocks, and so reads one
     * period past them. `scratch` has `length` rows. */
    void (*slide)(RollingRule rule, size_t length, size_t blocks, const double *input,
                  double *output, LaneRow *scratch);
} RollingKernels;

DECLARE_KERNELS(RollingKernels, rolling_kernels)
