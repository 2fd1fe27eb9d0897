/* One thread's share of a reduction: some neighbouring results take some of their elements. */
#pragma once

#include "core/drivers/elementwise/chain.h"
#include "core/drivers/reduce/order.h"
#include "core/kernels/common/fold.h"

typedef struct TileInput {
    Task *task;
    const Fold *fold;
    const ReduceOrder *order;
    const Planes *planes;
    const Tensor *tensor;
    ChainReader *reader; /* makes its elements, or is NULL */
} TileInput;

/* The accumulators of `count` results from `first` on take their elements `from` up to `to`. Both
 * are bounds of portions. */
void take_tile(const TileInput *input, void *accumulators, size_t first, size_t count, size_t from,
               size_t to);
