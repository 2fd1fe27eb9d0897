#include "core/kernels/sort/order.h"

#define TEMPLATE "core/kernels/sort/order_template.h"
#include "core/kernels/common/each_number.h"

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

static size_t find_least(const Order *order, const void *data, size_t count) {
    return order->size == 1   ? find_least_uint8(*order, data, count)
           : order->size == 2 ? find_least_uint16(*order, data, count)
           : order->size == 4 ? find_least_uint32(*order, data, count)
                              : find_least_uint64(*order, data, count);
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

const OrderKernels THIS_ISA(order_kernels) = {keys, find_least, keep_least};
