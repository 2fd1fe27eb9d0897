/* Quantiles, in time that is linear in the data. */
#pragma once

#include "core/drivers/sort/quantile_methods.h"
#include "core/tensor/tensor.h"

typedef struct Quantiles {
    const double *q; /* each from 0 to 1 */
    size_t count;
    bool skip_nan;
    Tensor *output; /* allocated and not empty: all the results for one q, then for the next */
    QuantileRule rule;

    /* If these are given, `output` gets the element below each quantile and `upper` the one above,
     * which need not be floats. `fraction`, a float64, gets how far between them it lies. */
    Tensor *upper, *fraction;
} Quantiles;

/* The quantiles of a tensor, over `axes`. A quantile of nothing is NaN. */
bool quantiles_over_axes(Task *task, const Quantiles *quantiles, const Tensor *input, AxisSet axes);

/* One quantile of each column of the rows that share an id. `ids` are sorted and not negative. The
 * output has a row for each id, and those of unused ids are left as they are. */
bool quantiles_of_segments(Task *task, const Quantiles *quantiles, const Tensor *rows,
                           const Tensor *ids);
