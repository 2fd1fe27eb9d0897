/* Stable sorting along one axis, in whole or in part. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct Sort {
    const Tensor *input; /* not empty */
    int axis;
    bool descending, nan_first;

    /* Either may be NULL. They are allocated, and have the input's shape but for the axis, where
     * they hold as many of the first ranks as they have room for: at least one. */
    Tensor *values, *indices;
} Sort;

bool sort_tensor(Task *task, const Sort *sort);
