/* A source is a tensor that is described at once, and whose elements are read only when they are
 * needed: a literal, a file or a variable. */
#pragma once

#include "core/tensor/tensor.h"

typedef struct Source {
    Shape shape;
    DType dtype;
    bool is_typed;      /* if not, it is a literal, and `dtype` yields to what its reader wants */
    DTypeSet adapts_to; /* what such a literal can be read as */
    size_t cost;        /* as Op.cost */

    /* Gives elements to `tensor`, which has the shape and the dtype that is wanted. That dtype
     * `is_guess` if nothing but literals decided it. NULL for a source that is only described, in a
     * graph that is planned and not run. It may make the tensor lazy instead. */
    bool (*read)(const struct Source *source, Task *task, Tensor *tensor, bool is_guess);
    bool is_sparse;
} Source;

static inline Tensor source_described(const Source *source) {
    return (Tensor){source->dtype, source->shape, .is_sparse = source->is_sparse};
}
