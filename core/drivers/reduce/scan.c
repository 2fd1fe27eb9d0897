/* A few long lines would leave threads idle, so a sum cuts them into slices. It totals each slice,
 * works out the carry that enters each, and then scans them all at once.
 *
 * A slice's total can overflow where the running value does not. So products are never cut, and a
 * sum whose carries are not all finite starts again uncut. */
#include "core/drivers/reduce/scan.h"

#include "core/drivers/common/tiles.h"

enum { ENOUGH_PATCHES = 16 }; /* side by side, for lines to be left whole */

typedef struct Scanning {
    Task *task;
    Scan scan;
    const Scanner *scanner;
    const Tensor *input;
    Tensor *output;
    Patching patching;
    char *carries; /* when lines are cut: one for each slice and line, in the order of the scan */
} Scanning;

static char *carries_at(const Scanning *job, size_t step, size_t line) {
    return job->carries + (step * patching_lines(&job->patching) + line) * job->scanner->carry_size;
}

/* How many slices the scan passes before this patch. */
static size_t step_of(const Scanning *job, const Patch *patch) {
    return job->scan.reverse ? job->patching.slices - 1 - patch->slice : patch->slice;
}

static bool total_patch(void *context, const Patch *patch) {
    const Scanning *job = context;
    size_t next = step_of(job, patch) + 1;
    if (next == job->patching.slices)
        return true;
    char *totals = carries_at(job, next, patch->line);
    job->scanner->start(totals, patch->width);
    job->scanner->totals->columns(totals, tensor_at(job->input, patch->offset), patch->rows,
                                  job->patching.inner, patch->width);
    return true;
}

/* Turns the totals into carries. False if one is not finite. */
static bool chain_totals(const Scanning *job) {
    size_t lines = patching_lines(&job->patching), slices = job->patching.slices;
    job->scanner->start(job->carries, lines);
    for (size_t step = 1; step < slices; step++)
        job->scanner->totals->merge(carries_at(job, step, 0), carries_at(job, step - 1, 0), lines);
    return job->scanner->are_finite(carries_at(job, slices - 1, 0), lines);
}

static bool scan_patch(void *context, const Patch *patch) {
    const Scanning *job = context;
    _Alignas(64) char carries[PATCH_WIDTH * MAX_CARRY_SIZE];
    size_t inner = job->patching.inner, most_rows = grain_for(patch->width);
    ptrdiff_t stride = job->scan.reverse ? -(ptrdiff_t)inner : (ptrdiff_t)inner;
    for (size_t block = 0; block < patch->blocks; block++) {
        if (job->carries)
            memcpy(carries, carries_at(job, step_of(job, patch), patch->line),
                   patch->width * job->scanner->carry_size);
        else
            job->scanner->start(carries, patch->width);
        for (size_t done = 0; done < patch->rows; done += most_rows) {
            if (done > 0 && !task_continues(job->task))
                return false;
            size_t row = job->scan.reverse ? patch->rows - 1 - done : done;
            size_t offset = patch->offset + (block * patch->rows + row) * inner;
            job->scanner->scan(
                carries, tensor_at(job->output, offset), tensor_at(job->input, offset),
                min_size(most_rows, patch->rows - done), stride, patch->width, job->scan.exclusive);
        }
    }
    return true;
}

static bool is_worth_cutting(const Scanning *job) {
    const Patching *cut = &job->patching;
    return job->scanner->totals && cut->slices > 2 &&
           cut->blocks * divide_up(cut->inner, cut->patch_width) < ENOUGH_PATCHES;
}

bool scan_tensor(Task *task, Scan scan, const Tensor *input, Tensor *output) {
    Scanning job = {task, scan, scan_kernels()->of[input->dtype][scan.kind], input, output};
    job.patching = patching_along(&input->shape, scan.axis, 1);
    Buffer *carries = NULL;
    if (is_worth_cutting(&job)) {
        size_t count = job.patching.slices * patching_lines(&job.patching);
        carries = buffer_new(task, count * job.scanner->carry_size);
        job.carries = carries ? carries->bytes : NULL;
        if (!carries || !for_each_patch(task, &job.patching, total_patch, &job)) {
            buffer_release(carries);
            return false;
        }
    }
    if (!carries || !chain_totals(&job)) {
        job.carries = NULL;
        job.patching = patching_along(&input->shape, scan.axis, job.patching.length);
    }
    bool done = for_each_patch(task, &job.patching, scan_patch, &job);
    buffer_release(carries);
    return done;
}
