/* The one driver for batches of matrix products. */
#pragma once

#include "core/drivers/common/cursor.h"
#include "core/tensor/tensor.h"

typedef struct Factor {
    const Tensor *tensor; /* borrowed */
    Strides batch;        /* to each matrix; both factors have the same sizes */
    size_t leading;       /* elements from one stored row to the next */
    bool is_transposed;
} Factor;

/* For each of a batch, a[rows, depth] * b[depth, columns]. Only `depth` may be 0. */
typedef struct Product {
    Factor a, b;
    size_t rows, columns, depth;
} Product;

/* Gives elements, in the order [batch, rows, columns], to an output that has the factors' dtype and
 * any shape of that many. How the work is split depends on the shapes alone. */
bool multiply_matrices(Task *task, const Product *product, Tensor *output);
