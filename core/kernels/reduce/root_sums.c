#include "core/kernels/reduce/root_sums.h"

#include "core/kernels/common/compensated.h"

/* The elements that are not NaN. Any fewer than were taken means that there was one. */
typedef struct RootSum {
    Compensated sum;
    double count;
} RootSum;

static inline double root_sum_value(RootSum total, size_t taken) {
    double result = compensated_value(total.sum) / sqrt(total.count);
    return isnan(result) || total.count < (double)taken ? (double)NAN : result;
}

static bool finish_norms(void *results, const void *totals, size_t count, size_t taken) {
    (void)taken;
    for (size_t i = 0; i < count; i++) {
        double total = ((const double *)totals)[i];
        ((double *)results)[i] = isnan(total) ? (double)NAN : sqrt(total);
    }
    return true;
}

#define TEMPLATE "core/kernels/reduce/root_sums_template.h"
#include "core/base/nan.h"
#include "core/kernels/common/each_number.h"

#define ROW(kind, type)                                                                            \
    {                                                                                              \
        {&kind##_fold_##type, kind##_finish_##type, NULL}, {                                       \
            &root_sum_fold_##type, root_sum_finish_skipping_##type, NULL                           \
        }                                                                                          \
    }

/* A double has the range and the digits to sum a narrower float plainly. */
#define PLAIN_ROW(type, dtype, ...) [dtype] = ROW(plain, type),
#define NORM(type, dtype, ...) [dtype] = {&squares_fold_##type, finish_norms, NULL},
#define EACH_NARROW_FLOAT(X) EACH_HALF(X) X(float32, DTYPE_FLOAT32, float)

const RootSumKernels THIS_ISA(root_sum_kernels) = {
    .of = {[DTYPE_FLOAT64] = ROW(root_sum, float64), EACH_NARROW_FLOAT(PLAIN_ROW)},
    .norms = {EACH_NARROW_FLOAT(NORM)},
};
