/* Order keys: unsigned integers that compare as the elements they stand for should.
 *
 * The element that comes first has the least key. A key is as wide as its element, both zeros share
 * one, and so do all NaNs. Code that works on keys needs to know nothing else of a dtype. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/floats.h"

#include <assert.h>

enum { KEY_BLOCK = 1024 }; /* keys that suit a buffer on the stack */

typedef struct Order {
    size_t size;       /* of an element */
    uint64_t sign;     /* an element's top bit */
    uint64_t infinity; /* its bits; 0 for an integer or a bool */
    uint64_t flip;     /* the bits to invert, last of all */
    uint64_t nan;      /* the key of a NaN, or of NaT */
    uint64_t bias;     /* taken from an integer first: 1 turns NaT from the least to the greatest */
    bool has_nan;      /* or NaT */
} Order;

/* The order of bools, numbers or times. */
static inline Order order_of(DType dtype, bool descending, bool nan_first) {
    assert(dtype_size(dtype) <= sizeof(uint64_t));
    uint64_t infinity = dtype_in(dtype, DTYPES_FLOAT) ? float_infinity_bits(dtype) : 0;
    uint64_t sign = (uint64_t)1 << (8 * dtype_size(dtype) - 1), all = sign | (sign - 1);
    uint64_t flip =
        (descending ? all : 0) ^ (dtype_in(dtype, DTYPES_SIGNED | DTYPES_TIME) ? sign : 0);
    bool is_time = dtype_in(dtype, DTYPES_TIME);
    return (Order){dtype_size(dtype),
                   sign,
                   infinity,
                   flip,
                   .nan = nan_first ? 0 : all,
                   .bias = is_time && nan_first == descending,
                   .has_nan = is_time || infinity};
}

static inline uint64_t order_zero(const Order *order) {
    return (order->infinity ? order->sign : 0) ^ order->flip;
}

/* The bits of an element that has this key, which is not a NaN's. A zero is positive. */
static inline uint64_t order_bits(const Order *order, uint64_t key) {
    key ^= order->flip;
    if (!order->infinity)
        return key + order->bias;
    return key >= order->sign ? key - order->sign : order->sign | (order->sign - key);
}

typedef struct OrderKernels {
    /* Key i is that of data[i * stride]. */
    void (*keys)(const Order *order, uint64_t *keys, const void *data, size_t stride, size_t count);

    /* The position of the first that has the least key, among `count` contiguous elements. */
    size_t (*find_least)(const Order *order, const void *data, size_t count);

    /* Where a column of `keys` has one below least[j], keeps the first such and its row. */
    void (*keep_least)(uint64_t *least, int64_t *least_rows, const uint64_t *keys, size_t rows,
                       size_t width, size_t first_row);
} OrderKernels;

DECLARE_KERNELS(OrderKernels, order_kernels)
