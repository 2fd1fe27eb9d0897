/* The distinct elements of a vector, in order of first appearance. */
#pragma once

#include "core/tensor/tensor.h"

/* Gives each element of `input` the number of its group, in the allocated int64 `ids`, and counts
 * the groups. Elements share a group if they are equal, so no NaN shares one
 * unless `equal_nan`. */
bool number_groups(Task *task, const Tensor *input, bool equal_nan, Tensor *ids, size_t *groups);

/* Fills the allocated `firsts` and `sizes` with each group's first element and its int64 size. */
bool describe_groups(Task *task, const Tensor *input, const Tensor *ids, Tensor *firsts,
                     Tensor *sizes);
