/* Recursive (IIR) filters: a cascade of sections, each in transposed direct form II. */
#pragma once

#include "core/tensor/tensor.h"

/* Every tensor is float32 or float64 alike, and each step is rounded to that. */
typedef struct Cascade {
    Task *task;
    const Tensor *input; /* filtered along its last axis */
    Tensor *output;
    Tensor *state; /* `order` delays for each section of each row, which it updates */
    size_t sections, order;
    const double *b, *a; /* order + 1 for each section, already divided by a[0] */
} Cascade;

bool cascade_filter(const Cascade *cascade);
