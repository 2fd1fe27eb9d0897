/* One reduction, over axes or by segments, done by the drivers and by a plain loop. */
#pragma once

#include "core/kernels/reduce/reduce.h"
#include "core/tensor/tensor.h"

typedef struct Reducing {
    Task *task;
    Reduction reduction;
    bool skip_nan;
    Tensor input;
    AxisSet axes;
    const int64_t *ids; /* if there are any, there are no axes */
} Reducing;

/* Allocates `output` and fills it. An empty segment is 0. False if a sum does not fit. */
bool reduce_by_driver(const Reducing *reducing, Tensor *output);
bool reduce_plainly(const Reducing *reducing, Tensor *output);

Label reducing_label(const Reducing *reducing);
