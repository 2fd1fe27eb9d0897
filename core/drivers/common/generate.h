/* Fills a tensor with values that depend on their position alone. They are computed a block at a
 * time in a wide dtype, and converted once. */
#pragma once

#include "core/tensor/tensor.h"

enum { GENERATED_BLOCK = 1024 };

typedef union Generated {
    double reals[GENERATED_BLOCK];
    uint64_t integers[GENERATED_BLOCK]; /* these wrap into the tensor's dtype */
} Generated;

typedef struct Generator {
    /* Computes the `count` elements from offset `first`, which is a multiple of the block. */
    void (*compute)(const void *context, size_t first, size_t count, Generated *block);
    const void *context;
    DType dtype; /* of the block: float64 or uint64 */
    size_t cost; /* roughly the nanoseconds that an element takes */
} Generator;

/* Allocates and fills a tensor that has its dtype and shape. False if the task stops meanwhile, so
 * a slow `compute` may give up when it does. */
bool generate(Task *task, Tensor *tensor, Generator generator);
