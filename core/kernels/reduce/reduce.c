#include "core/kernels/reduce/reduce.h"

#include "core/base/nan.h"
#include "core/kernels/common/compensated.h"

static bool finish_counts(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    memcpy(results, accumulators, count * sizeof(int64_t));
    return true;
}

#define TEMPLATE "core/kernels/reduce/reduce_template.h"
#include "core/kernels/common/each_number.h"

/* Booleans reduce as bytes do, but the least of none is 1. */
static bool finish_all(void *results, const void *accumulators, size_t count, size_t taken) {
    (void)taken;
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)results)[i] = ((const uint8_t *)accumulators)[i] != 0;
    return true;
}
static const Reducer all = {&min_fold_uint8, finish_all, NULL};

#define Stored_string Text
#define load_string(text) ((text).length != 0)
#define Value_string int
#define DTYPE_OF_string DTYPE_STRING
#define TYPE string
#include "core/kernels/reduce/reduce_nonzero.h"
#undef TYPE

#define REDUCERS(prefix, type)                                                                     \
    {                                                                                              \
        &prefix##sum_##type, &prefix##mean_##type, &prefix##prod_##type, &prefix##min_##type,      \
            &prefix##max_##type, &count_nonzero_##type                                             \
    }
#define INTEGER_ROW(type, dtype, ...) [dtype] = {REDUCERS(, type), REDUCERS(, type)},
#define FLOAT_ROW(type, dtype, ...) [dtype] = {REDUCERS(, type), REDUCERS(nan_, type)},
#define WRAPPING_SUM(type, dtype, ...) [dtype] = &wrapping_sum_##type,

const ReduceKernels THIS_ISA(reduce_kernels) = {
    {[DTYPE_BOOL] = {{[REDUCE_MIN] = &all, &max_uint8, &count_nonzero_uint8}},
     [DTYPE_STRING] = {{[REDUCE_COUNT_NONZERO] = &count_nonzero_string}},
     EACH_INTEGER(INTEGER_ROW) EACH_FLOAT(FLOAT_ROW)},
    {[DTYPE_BOOL] = &count_nonzero_uint8, EACH_INTEGER(WRAPPING_SUM)}};
