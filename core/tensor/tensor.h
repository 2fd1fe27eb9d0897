/* A tensor is a dtype, a shape, and row-major elements somewhere in a shared buffer.
 *
 * Once filled, elements never change, so any number of tensors and threads may read them. With
 * neither `data` nor `lazy`, a tensor only describes one that is yet to be computed. */
#pragma once

#include "core/runtime/buffer.h"
#include "core/tensor/dtype.h"
#include "core/tensor/shape.h"

/* This many 32-bit integers always sum exactly in 64 bits. */
#define MAX_ELEMENTS ((size_t)1 << 32)

typedef struct Lazy Lazy;

typedef struct Tensor {
    DType dtype;
    Shape shape;
    void *data;
    Buffer *buffer; /* one reference */

    /* See sparse.h. */
    bool is_sparse;
    size_t entries;
    int64_t *offsets;
    Buffer *offsets_buffer; /* one reference */

    Lazy *lazy; /* in place of `data`: see lazy.h */
} Tensor;

/* The elements that it holds. */
static inline size_t tensor_count(const Tensor *tensor) {
    return tensor->is_sparse ? tensor->entries : shape_count(&tensor->shape);
}

/* All but the elements. */
static inline Tensor tensor_described(const Tensor *tensor) {
    return (Tensor){tensor->dtype, tensor->shape, .is_sparse = tensor->is_sparse,
                    .entries = tensor->entries};
}

static inline size_t tensor_bytes(const Tensor *tensor) {
    return saturating_multiply(tensor_count(tensor), dtype_size(tensor->dtype));
}

static inline void *tensor_at(const Tensor *tensor, size_t offset) {
    return (char *)tensor->data + offset * dtype_size(tensor->dtype);
}

/* An element of a tensor of int64 or int32. */
static inline int64_t tensor_index(const Tensor *indices, size_t offset) {
    return indices->dtype == DTYPE_INT32 ? ((const int32_t *)indices->data)[offset]
                                         : ((const int64_t *)indices->data)[offset];
}

/* Fails with too_large if what is known of the tensor already passes a limit. */
bool tensor_check_size(Task *task, const Tensor *tensor);

/* Gives uninitialised elements to a tensor that has its dtype and shape. */
bool tensor_allocate(Task *task, Tensor *tensor);

/* A further reference to the same elements. */
Tensor tensor_share(const Tensor *tensor);

/* Points `view`, which has its shape, at the elements of `base` from `offset` on. */
void tensor_view(Tensor *view, const Tensor *base, size_t offset);

/* Drops the elements and keeps the description. Harmless on a tensor without any. */
void tensor_release(Tensor *tensor);

/* Sets every element of a tensor that is still being made. */
bool tensor_fill(Task *task, Tensor *tensor, const void *element);

/* The element 0, false or the empty string. */
const Element *zero_element(DType dtype);

/* As tensor_allocate, but every element is that. The caller releases it, after a failure too. */
bool tensor_allocate_zeros(Task *task, Tensor *tensor);

/* For a new tensor whose elements were copied from `original`, or are a view of it: keeps alive the
 * bytes that any strings among them point at. */
void tensor_share_strings(Tensor *copy, const Tensor *original);

/* Copies the bytes that a new string tensor's elements point at into memory of its own. */
bool tensor_own_strings(Task *task, Tensor *tensor);
