/* The kernels that all times and durations share, for arithmetic.c. NaT in gives NaT out. */
#pragma once

#include "core/kernels/common/block.h"
#include "core/tensor/time.h"

static inline int64_t later_time(int64_t x, int64_t y) {
    return ((x == NAT) | (y == NAT)) ? NAT : x > y ? x : y;
}

BINARY_KERNEL(maximum_time, int64_t, int64_t, later_time(x, y))
TERNARY_KERNEL(clip_time, int64_t, int64_t, later_time(x < z ? x : z, y))

/* False if a sum is out of range, which it is if its sign differs from that of both terms. */
static ALWAYS_INLINE bool sum_times(int64_t *restrict sums, const int64_t *xs, const int64_t *ys,
                                    size_t count, bool subtracts) {
    int64_t overflows = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t x = xs[i], y = (int64_t)(subtracts ? -(uint64_t)ys[i] : (uint64_t)ys[i]);
        int64_t sum = (int64_t)((uint64_t)x + (uint64_t)y);
        bool is_nat = (x == NAT) | (y == NAT);
        sums[i] = is_nat ? NAT : sum;
        overflows |= is_nat ? 0 : sum == NAT ? NAT : (sum ^ x) & (sum ^ y);
    }
    return overflows >= 0;
}

static bool add_time(void *restrict results, const void *const operands[], size_t count) {
    return sum_times(results, operands[0], operands[1], count, false);
}

static bool subtract_time(void *restrict results, const void *const operands[], size_t count) {
    return sum_times(results, operands[0], operands[1], count, true);
}
