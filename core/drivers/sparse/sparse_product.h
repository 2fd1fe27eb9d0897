/* The product of a sparse matrix and a dense one. */
#pragma once

#include "core/tensor/tensor.h"

/* Gives the dense `output`, which has its shape, a times b. Just one of the two is sparse. Its gaps
 * add nothing, even where the other holds an infinity or a NaN. */
bool sparse_product(Task *task, const Tensor *a, const Tensor *b, Tensor *output);
