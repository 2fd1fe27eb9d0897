/* The elements of a lazy tensor that would come first along an axis, if it were sorted. */
#pragma once

#include "core/drivers/sort/sort.h"
#include "core/op/op.h"

/* The call's last output gets the positions of the first `count`, and any before it their values.
 * With one output, `count` is 1. The sort's own `values` and `indices` are not used. */
bool stream_first_ranks(Call *call, Sort sort, int64_t count);
