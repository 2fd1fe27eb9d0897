/* Reducing the rows that share an id, when the ids come in any order. */
#pragma once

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

/* The quick way that reduce_groups tries first, for data and an output that are not empty. If it is
 * false while the task continues, the rows must be sorted after all. */
bool scatter_groups(Task *task, const Grouping *grouping, Tensor *output);
