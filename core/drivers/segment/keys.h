/* Tensors of int64 keys that label other things: segment ids, bins, the offsets of a sparse tensor.
 * keys_ascend and keys_find_outside also take int32. */
#pragma once

#include "core/tensor/tensor.h"

/* Whether no key is negative or below the one before. Also false once the task has stopped. */
bool keys_ascend(Task *task, const Tensor *keys);

/* The largest key, or -1 if none is larger. */
bool keys_largest(Task *task, const Tensor *keys, int64_t *largest);

/* The largest key read as unsigned, and so above INT64_MAX if any is negative. 0 of none. */
bool keys_largest_unsigned(Task *task, const Tensor *keys, uint64_t *largest);

/* The offset of the first key that is not from `lowest` to `highest`, or their count. */
size_t keys_find_outside(const Tensor *keys, int64_t lowest, int64_t highest);
