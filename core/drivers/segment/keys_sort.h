/* Sorting int64 keys together with what they label. */
#pragma once

#include "core/tensor/tensor.h"

/* Sorts keys that are below `bound`, and with them `items`, which has an equal share of its
 * elements for each. Equal keys keep their order, and negative ones are dropped. The time is
 * linear.
 *
 * Both tensors are replaced with flat ones. The caller releases them, after a failure too. */
bool keys_sort(Task *task, Tensor *keys, Tensor *items, size_t bound);
