/* Means of sliding windows, by van Herk's method.
 *
 * A line is cut into periods as long as the window. Each window is then the tail of one period and
 * the head of the next, and both are running sums. Nothing is ever subtracted, so no error drifts,
 * and a NaN or an infinity reaches only the windows that hold it. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

enum { STRETCH_ROWS = 1024 }; /* at most, of one period */

typedef struct Tally {
    double sum, error, count;
} Tally;

typedef struct Sliding {
    size_t stride, window;
    bool skip_nan;
    bool is_rescue; /* scales the elements so that no sum overflows, and keeps the finite results */
} Sliding;

/* Rows of one line: whole periods, or part of one. */
typedef struct Stretch {
    void *means;
    const void *entering; /* the elements at the same rows */
    const void *leaving;  /* those a window earlier, or NULL in the first period */
    size_t rows;
    Tally head; /* of this period's earlier rows; it is brought up to date */
    Tally tail; /* of the last period's later rows */
} Stretch;

typedef struct Windower {
    /* Adds `rows` elements to a tally. */
    Tally (*tally)(const Sliding *sliding, Tally tally, const void *elements, size_t rows);

    /* False if a mean is in need of the rescue. */
    bool (*slide)(const Sliding *sliding, Stretch *stretch);
} Windower;

typedef struct WindowKernels {
    Windower of[DTYPE_COUNT];
} WindowKernels;

DECLARE_KERNELS(WindowKernels, window_kernels)
