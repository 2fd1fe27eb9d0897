#include "core/kernels/elementwise/logic.h"

#include "core/tensor/time.h"

#define TEMPLATE "core/kernels/elementwise/logic_template.h"
#include "core/kernels/common/each_number.h"

BINARY_KERNEL(both, uint8_t, uint8_t, (x & y))
BINARY_KERNEL(either, uint8_t, uint8_t, x | y)
UNARY_KERNEL(opposite, uint8_t, uint8_t, x ^ 1)

/* NaT is the least int64, so only x needs testing. */
BINARY_KERNEL(equal_time, uint8_t, int64_t, (x == y) & (x != NAT))
BINARY_KERNEL(not_equal_time, uint8_t, int64_t, (x != y) | (x == NAT))
BINARY_KERNEL(less_time, uint8_t, int64_t, (x < y) & (x != NAT))
BINARY_KERNEL(less_equal_time, uint8_t, int64_t, (x <= y) & (x != NAT))
UNARY_KERNEL(is_nat, uint8_t, int64_t, x == NAT)

static bool never(void *restrict results, const void *const operands[], size_t count) {
    (void)operands;
    memset(results, false, count);
    return true;
}

static bool always(void *restrict results, const void *const operands[], size_t count) {
    (void)operands;
    memset(results, true, count);
    return true;
}

#define COMPARISONS(type, twin)                                                                    \
    [LOGIC_EQUAL] = equal_##twin, [LOGIC_NOT_EQUAL] = not_equal_##twin,                            \
    [LOGIC_LESS] = less_##type, [LOGIC_LESS_EQUAL] = less_equal_##type
#define INTEGER(type, twin)                                                                        \
    COMPARISONS(type, twin), [LOGIC_IS_NAN] = never, [LOGIC_IS_INF] = never,                       \
                             [LOGIC_IS_FINITE] = always
#define FLOAT(type)                                                                                \
    COMPARISONS(type, type), [LOGIC_IS_NAN] = is_nan_##type, [LOGIC_IS_INF] = is_inf_##type,       \
                             [LOGIC_IS_FINITE] = is_finite_##type,                                 \
                             [LOGIC_SIGNBIT] = signbit_##type
#define TIME(type, dtype, ...) [dtype] = {COMPARISONS(time, time), [LOGIC_IS_NAN] = is_nat},

const LogicKernels THIS_ISA(logic_kernels) = {
    {[DTYPE_BOOL] = {COMPARISONS(uint8, uint8), [LOGIC_AND] = both, [LOGIC_OR] = either,
                     [LOGIC_NOT] = opposite},
     ROWS_OF_NUMBERS EACH_TIME(TIME)}};
