#include "core/kernels/order.h"

/* The elements whose bits under `mask` lie from `low` to `low + span`. */
typedef struct Match {
    uint64_t mask, low, span;
} Match;

#define TEMPLATE "core/kernels/order_template.h"
#include "core/kernels/each_number.h"

static void keys(const Order *order, uint64_t *to, const void *data, size_t stride, size_t count) {
    if (order->size == 1)
        keys_uint8(*order, to, data, stride, count);
    else if (order->size == 2)
        keys_uint16(*order, to, data, stride, count);
    else if (order->size == 4)
        keys_uint32(*order, to, data, stride, count);
    else
        keys_uint64(*order, to, data, stride, count);
}

static Match match_of(const Order *order, uint64_t key) {
    uint64_t magnitude = order->sign - 1;
    if (order->infinity && key == order->nan)
        return (Match){magnitude, order->infinity + 1, magnitude - order->infinity - 1};
    if (order->infinity && key == order_zero(order))
        return (Match){magnitude, 0, 0};
    return (Match){UINT64_MAX, order_bits(order, key), 0};
}

static size_t find(const Order *order, uint64_t key, const void *data, size_t count) {
    Match match = match_of(order, key);
    return order->size == 1   ? find_uint8(match, data, count)
           : order->size == 2 ? find_uint16(match, data, count)
           : order->size == 4 ? find_uint32(match, data, count)
                              : find_uint64(match, data, count);
}

static void keep_least_of_column(uint64_t *least, int64_t *least_row, const uint64_t *column,
                                 size_t rows, size_t width, size_t first_row) {
    uint64_t best = *least;
    size_t best_row = (size_t)*least_row;
    for (size_t row = 0; row < rows; row++) {
        best_row = column[row * width] < best ? first_row + row : best_row;
        best = column[row * width] < best ? column[row * width] : best;
    }
    *least = best;
    *least_row = (int64_t)best_row;
}

static void keep_least(uint64_t *restrict least, int64_t *restrict least_rows,
                       const uint64_t *restrict rows_of_keys, size_t rows, size_t width,
                       size_t first_row) {
    if (width < 8) { /* too narrow for vectors */
        for (size_t j = 0; j < width; j++)
            keep_least_of_column(&least[j], &least_rows[j], rows_of_keys + j, rows, width,
                                 first_row);
        return;
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t j = 0; j < width; j++) {
            uint64_t key = rows_of_keys[row * width + j], wins = key < least[j] ? UINT64_MAX : 0;
            least[j] ^= (least[j] ^ key) & wins;
            least_rows[j] ^= (least_rows[j] ^ (int64_t)(first_row + row)) & (int64_t)wins;
        }
    }
}

const OrderKernels THIS_ISA(order_kernels) = {keys, find, keep_least};
