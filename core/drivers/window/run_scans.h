/* Running results that start afresh in each run. The runs are shared among threads. */
#pragma once

#include "core/drivers/window/runs.h"
#include "core/kernels/reduce/scan.h"

/* For float64, int64 or uint64. A NaN stays, as in the scans of a whole axis. */
bool scan_runs(Task *task, ScanKind kind, Runs runs, const Tensor *input, Tensor *output);

/* The weight of a new number, where the past's is multiplied by 1 - alpha at each row. */
typedef enum Weighting {
    WEIGHTING_ADJUSTED,  /* 1, and the past's is the sum of its numbers' */
    WEIGHTING_RECURSIVE, /* alpha, and the past's is 1 after each number */
    WEIGHTING_ELAPSED,   /* as recursive, but all that the past has lost since the last number */
} Weighting;

/* An exponentially weighted mean, or unbiased variance, of the numbers so far. */
typedef struct Smoothing {
    Task *task;
    const double *input;
    double *output;
    bool gives_variance;
    double alpha;
    Weighting weighting;
    int64_t min_count;
    bool ignores_nan; /* else the past loses weight at a NaN too */
} Smoothing;

bool smooth_runs(Smoothing *smoothing, Runs runs);
