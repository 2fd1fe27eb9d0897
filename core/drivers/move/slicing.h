/* NumPy's basic slices, such as "1, 2:5, ::-1, ..., None". */
#pragma once

#include "core/tensor/region.h"
#include "core/tensor/tensor.h"

typedef struct Slicing {
    SliceRange axes[MAX_RANK]; /* one for each axis of the input */
    Shape shape;               /* of the result */
} Slicing;

/* All of a shape that is known. */
Slicing slicing_whole(const Shape *shape);

/* Reads `spec` against a shape of known rank, and blames `location` for any fault. */
bool slicing_parse(Task *task, Text spec, const Location *location, const Shape *input,
                   Slicing *slicing);

/* Fails if no tensor could take `spec`. */
bool slicing_check(Task *task, Text spec, const Location *location);

/* Sets the dtype, shape and elements of `output`, which shares the input's where it can. The input
 * may be any tensor that holds every range. Copied strings still point at the input's bytes, and
 * keep them alive. */
bool slicing_apply(Task *task, const Slicing *slicing, const Tensor *input, Tensor *output);
