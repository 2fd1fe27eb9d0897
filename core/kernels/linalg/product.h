/* Matrix products that OpenBLAS does not take: those of integers, which wrap, and small ones. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

/* One factor of each product in a series. Distances are in elements. */
typedef struct Matrices {
    const void *data;
    size_t leading;     /* from one stored row to the next */
    bool is_transposed; /* then the stored rows are the factor's columns */
    size_t step;        /* from one matrix to the next */
} Matrices;

static inline size_t row_stride(const Matrices *matrices) {
    return matrices->is_transposed ? 1 : matrices->leading;
}

static inline size_t column_stride(const Matrices *matrices) {
    return matrices->is_transposed ? matrices->leading : 1;
}

/* `count` times over, c[rows, columns] += a[rows, depth] * b[depth, columns]. */
typedef struct Products {
    Matrices a, b;
    void *c;
    size_t c_leading, c_step;
    size_t count, rows, columns, depth;
} Products;

typedef void ProductKernel(const Products *products);

typedef struct ProductKernels {
    ProductKernel *of[DTYPE_COUNT]; /* the halves have none */
} ProductKernels;

DECLARE_KERNELS(ProductKernels, product_kernels)
