/* Having each group's accumulators take its rows, when those arrive in blocks. */
#pragma once

#include "core/kernels/common/fold.h"
#include "core/tensor/tensor.h"

typedef struct GroupTotals {
    const Fold *fold;
    size_t groups;
    char *accumulators; /* a row for each group, as wide as those of the data */
    int64_t *counts;    /* of the rows that each has taken */
} GroupTotals;

/* `data` is not empty, and has a row for each int64 id. An id is a group, or negative. */
bool accumulate_groups(Task *task, const GroupTotals *totals, const Tensor *ids,
                       const Tensor *data);
