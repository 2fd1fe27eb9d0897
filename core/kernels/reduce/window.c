#include "core/kernels/reduce/window.h"

#include "core/kernels/common/compensated.h"

#define RETRY_SCALE 0x1p-64

/* A running sum for each row, laid out so that the divisions vectorise. The odd length keeps the
 * arrays out of one another's cache sets. */
typedef struct RunningSums {
    double sums[SPAN_ROWS + 24], errors[SPAN_ROWS + 24], counts[SPAN_ROWS + 24];
} RunningSums;

static inline void note_sum(RunningSums *all, size_t row, RunningSum running, bool has_error) {
    all->sums[row] = running.sum;
    all->counts[row] = running.count;
    if (has_error)
        all->errors[row] = running.error;
}

#define TEMPLATE "core/kernels/reduce/window_template.h"
#include "core/base/nan.h"
#include "core/kernels/common/each_number.h"

#define ROW(type, dtype, ...) [dtype] = {accumulate_##type, slide_##type},

const WindowKernels THIS_ISA(window_kernels) = {{EACH_FLOAT(ROW)}};
