/* OpenBLAS, run on the calling thread alone. */
#pragma once

#include "core/kernels/linalg/product.h"
#include "core/runtime/task.h"

#include <limits.h>

#define BLAS_MAX_SIZE ((size_t)INT_MAX) /* of a dimension, leading ones included */

/* The kernel for float32 or float64, which any thread may call. NULL if the library is missing. */
ProductKernel *blas_kernel(Task *task, DType dtype);

enum { BLAS_STRIP_COLUMNS = 64 };

/* Whether that kernel goes through products of this shape in strips, which have that many columns
 * at most. Then it is as quick on a narrow tile as on a wide one. */
bool blas_takes_strips(const Products *products);
