/* Reducing the rows that share an id, when the ids come in any order. */
#pragma once

#include "core/drivers/segment/segments.h"
#include "core/kernels/reduce/reduce.h"
#include "core/tensor/tensor.h"

typedef struct Grouping {
    const Tensor *ids;  /* int64, each below the number of rows in the output, or negative */
    const Tensor *data; /* a row for each id */
    Reduction reduction;
    bool skip_nan;
    Element empty;            /* for a group with no rows. The bytes past its size are 0. */
    const Location *location; /* to blame for a sum that does not fit */
} Grouping;

/* Roughly the nanoseconds that an id takes, at worst. */
enum { GROUPING_COST = 32 };

/* Row g of the allocated `output` becomes the reduction of the rows whose id is g. */
bool reduce_groups(Task *task, const Grouping *grouping, Tensor *output);

static inline const Reducer *grouping_reducer(const Grouping *grouping) {
    return reduce_kernels()->of[grouping->data->dtype][grouping->skip_nan][grouping->reduction];
}

/* The rest are the two ways that reduce_groups has, for data and an output that are not empty. */

/* Whether to try the quick way. It needs only the tensors' shapes. */
bool scatter_suits(const Grouping *grouping, const Tensor *output);

/* Adds the rows to `cells`, as scatter_add_more does, and fills the output if that is allocated. If
 * it is false while the task continues, the rows must be sorted after all. */
bool scatter_groups(Task *task, const Grouping *grouping, Buffer **cells, Tensor *output);

typedef struct SortedGroups {
    SortedRows rows; /* which point at these or at the data */
    Tensor ids, items;
} SortedGroups;

/* Leaves out the rows whose id is negative. The caller releases `sorted`, after a failure too. */
bool sort_by_id(Task *task, const Tensor *ids, const Tensor *data, size_t groups,
                SortedGroups *sorted);
void sorted_groups_release(SortedGroups *sorted);
