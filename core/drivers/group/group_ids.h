/* Numbering the groups of rows whose keys are equal. Both zeros are equal, and so are all NaNs. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct GroupKeys {
    const Tensor *keys; /* flat, of any dtype */

    /* NULL, or int64 ids that the rows of a group must share too. Each is below the number of rows,
     * and a negative one leaves its row out. */
    const Tensor *within;

    bool is_sorted;     /* by `within` and then by key, a missing one last; or else as first seen */
    bool keeps_missing; /* keys, as one group; or else their rows are left out */
} GroupKeys;

/* Makes two flat int64 tensors: each row's group, or -1 if it is left out, and each group's first
 * row. The caller releases them, after a failure too. */
bool find_groups(Task *task, const GroupKeys *keys, Tensor *ids, Tensor *firsts);
