/* What a window makes of its samples. Each takes a stencil that is yet to be planned. */
#pragma once

#include "core/drivers/filter/stencil.h"

/* The order of a weighted sum's terms, on which a truncated result depends. */
typedef enum TermOrder {
    TERMS_ALL,         /* row-major */
    TERMS_SIGNIFICANT, /* row-major, without weights of at most DBL_EPSILON: ndimage.correlate's */
    TERMS_PAIRED,      /* mirrored samples together if the weights allow: ndimage.correlate1d's */
} TermOrder;

/* There is a weight, of the working dtype, for each element of the window. */
bool filter_weighted(Stencil *stencil, const void *weights, TermOrder order);

/* The mean of a window that slides along one axis. It keeps a running sum, so NaN stays. */
bool filter_mean(Stencil *stencil);

/* The sample at a position of the sorted window. Fails at `location` for a sample that doubles
 * cannot order. */
bool filter_rank(Stencil *stencil, size_t rank, const Location *location);

/* Whether no element is NaN, or of a magnitude above the limit. False too if the task stops. */
bool is_within(Task *task, const Tensor *tensor, double limit);
