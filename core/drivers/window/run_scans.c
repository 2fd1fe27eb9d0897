/* Each result depends on the one before, so a run is one thread's work. */
#include "core/drivers/window/run_scans.h"

#include "core/kernels/common/compensated.h"

#include <assert.h>

typedef struct RunScan {
    Task *task;
    ScanKind kind;
    const void *input;
    void *output;
    uint64_t sign_bit; /* flipping it orders signed integers as unsigned ones */
} RunScan;

static inline Compensated next_real(ScanKind kind, Compensated total, double x) {
    if (kind == SCAN_SUM)
        return compensated_add(total, x);
    if (kind == SCAN_PRODUCT)
        return (Compensated){total.sum * x};
    bool wins = isnan(x) || (kind == SCAN_MIN ? x < total.sum : x > total.sum);
    return (Compensated){wins ? x : total.sum};
}

static bool scan_reals(void *context, Window run, Window part) {
    (void)part;
    const RunScan job = *(const RunScan *)context;
    const double *input = job.input;
    double *output = job.output;
    Compensated total = {output[run.start] = input[run.start]};
    for (size_t row = run.start + 1; row < run.end; row++) {
        total = next_real(job.kind, total, input[row]);
        output[row] = job.kind == SCAN_SUM ? compensated_value(total) : total.sum;
        if (!continues_at(job.task, row))
            return false;
    }
    return true;
}

static inline uint64_t next_integer(const RunScan *job, uint64_t total, uint64_t x) {
    if (job->kind == SCAN_SUM || job->kind == SCAN_PRODUCT)
        return job->kind == SCAN_SUM ? total + x : total * x;
    bool is_less = (x ^ job->sign_bit) < (total ^ job->sign_bit);
    return is_less == (job->kind == SCAN_MIN) ? x : total;
}

static bool scan_integers(void *context, Window run, Window part) {
    (void)part;
    const RunScan job = *(const RunScan *)context;
    const uint64_t *input = job.input;
    uint64_t *output = job.output, total = output[run.start] = input[run.start];
    for (size_t row = run.start + 1; row < run.end; row++) {
        output[row] = total = next_integer(&job, total, input[row]);
        if (!continues_at(job.task, row))
            return false;
    }
    return true;
}

bool scan_runs(Task *task, ScanKind kind, Runs runs, const Tensor *input, Tensor *output) {
    assert(dtype_size(input->dtype) == sizeof(uint64_t) && output->dtype == input->dtype);
    RunScan job = {task, kind, input->data, output->data,
                   (uint64_t)(input->dtype == DTYPE_INT64) << 63};
    return for_each_run(task, runs, input->dtype == DTYPE_FLOAT64 ? scan_reals : scan_integers,
                        &job);
}

/* The numbers so far, with their weights scaled to sum to 1. */
typedef struct Past {
    int64_t count;
    double weight; /* beside that of the next number */
    double mean, variance;
    double freedom; /* 1 less the sum of the squared weights */
} Past;

static inline Past past_with(const Smoothing *job, Past past, double x) {
    if (past.count == 0)
        return (Past){1, 1, x, x - x};
    double weight = job->weighting == WEIGHTING_ADJUSTED    ? 1
                    : job->weighting == WEIGHTING_RECURSIVE ? job->alpha
                                                            : 1 - past.weight;
    double total = past.weight + weight, kept = past.weight / total, taken = weight / total;
    double gap = x - past.mean;
    return (Past){past.count + 1, job->weighting == WEIGHTING_ADJUSTED ? total : 1,
                  x == past.mean ? x : kept * past.mean + taken * x,
                  kept * (past.variance + taken * gap * gap),
                  kept * (kept * past.freedom + 2 * taken)};
}

static bool smooth_run(void *context, Window run, Window part) {
    (void)part;
    const Smoothing job = *(const Smoothing *)context;
    Past past = {0};
    for (size_t row = run.start; row < run.end; row++) {
        double x = job.input[row];
        if (!isnan(x) || !job.ignores_nan)
            past.weight *= 1 - job.alpha;
        if (!isnan(x))
            past = past_with(&job, past, x);
        job.output[row] = past.count == 0 || past.count < job.min_count ? NAN
                          : job.gives_variance ? past.variance / past.freedom
                                               : past.mean;
        if (!continues_at(job.task, row))
            return false;
    }
    return true;
}

bool smooth_runs(Smoothing *smoothing, Runs runs) {
    return for_each_run(smoothing->task, runs, smooth_run, smoothing);
}
