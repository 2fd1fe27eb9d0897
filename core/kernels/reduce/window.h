/* Means of sliding windows, by van Herk's method.
 *
 * A line is cut into periods as long as the window. Each window is then the tail of one period and
 * the head of the next, and both are running sums. Nothing is ever subtracted, so no error drifts,
 * and a NaN or an infinity reaches only the windows that hold it. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

enum { SPAN_ROWS = 1024 }; /* at most, of one period */

typedef struct RunningSum {
    double sum, error, count;
} RunningSum;

typedef struct Sliding {
    size_t stride, window;
    bool skip_nan;
    bool is_retry; /* scales the elements so that no sum overflows, and keeps the finite results */
} Sliding;

/* Rows of one line: whole periods, or part of one. */
typedef struct WindowSpan {
    void *means;
    const void *entering; /* the elements at the same rows */
    const void *leaving;  /* those a window earlier, or NULL in the first period */
    size_t rows;
    RunningSum head; /* of this period's earlier rows; it is brought up to date */
    RunningSum tail; /* of the last period's later rows */
} WindowSpan;

typedef struct Windower {
    /* Adds `rows` elements to a running sum. */
    RunningSum (*accumulate)(const Sliding *sliding, RunningSum running, const void *elements,
                             size_t rows);

    /* False if a mean is not finite, and so needs a second pass with `is_retry`. */
    bool (*slide)(const Sliding *sliding, WindowSpan *span);
} Windower;

typedef struct WindowKernels {
    Windower of[DTYPE_COUNT];
} WindowKernels;

DECLARE_KERNELS(WindowKernels, window_kernels)
