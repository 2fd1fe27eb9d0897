/* A few long lines would leave threads idle, so a sum cuts them into slices. It totals each slice,
 * works out the carry that enters each, and then scans them all at once.
 *
 * A slice's total can overflow where the running value does not. So only sums are cut, and a
 * sum whose carries are not all finite starts again uncut. */
#include "core/drivers/reduce/scan.h"

#include "core/drivers/common/tiles.h"

#include <assert.h>

enum { ENOUGH_TILES = 16 }; /* side by side, for lines to be left whole */

typedef struct Scanning {
    Task *task;
    Scan scan;
    const Scanner *scanner;
    const Tensor *input;
    Tensor *output;
    Tiling tiling;
    char *carries; /* when lines are cut: one for each slice and line, in the order of the scan */
} Scanning;

static char *carries_at(const Scanning *job, size_t step, size_t line) {
    return job->carries + (step * tiling_lines(&job->tiling) + line) * job->scanner->carry_size;
}

/* How many slices the scan passes before this tile. */
static size_t step_of(const Scanning *job, const Tile *tile) {
    return job->scan.reverse ? job->tiling.slices - 1 - tile->slice : tile->slice;
}

static bool total_tile(void *context, const Tile *tile) {
    const Scanning *job = context;
    size_t next = step_of(job, tile) + 1;
    if (next == job->tiling.slices)
        return true;
    char *totals = carries_at(job, next, tile->line);
    job->scanner->start(totals, tile->width);
    job->scanner->totals->columns(totals, tensor_at(job->input, tile->offset), tile->rows,
                                  job->tiling.inner, tile->width);
    return true;
}

/* Turns the totals into carries. False if one is not finite. */
static bool chain_totals(const Scanning *job) {
    size_t lines = tiling_lines(&job->tiling), slices = job->tiling.slices;
    job->scanner->start(job->carries, lines);
    for (size_t step = 1; step < slices; step++)
        job->scanner->totals->merge(carries_at(job, step, 0), carries_at(job, step - 1, 0), lines);
    return job->scanner->are_finite(carries_at(job, slices - 1, 0), lines);
}

static bool scan_tile(void *context, const Tile *tile) {
    const Scanning *job = context;
    _Alignas(64) char carries[MAX_TILE_WIDTH * MAX_CARRY_SIZE];
    size_t inner = job->tiling.inner, most_rows = grain_for(tile->width);
    ptrdiff_t stride = job->scan.reverse ? -(ptrdiff_t)inner : (ptrdiff_t)inner;
    for (size_t block = 0; block < tile->blocks; block++) {
        if (job->carries)
            memcpy(carries, carries_at(job, step_of(job, tile), tile->line),
                   tile->width * job->scanner->carry_size);
        else
            job->scanner->start(carries, tile->width);
        for (size_t done = 0; done < tile->rows; done += most_rows) {
            if (done > 0 && !task_continues(job->task))
                return false;
            size_t row = job->scan.reverse ? tile->rows - 1 - done : done;
            size_t offset = tile->offset + (block * tile->rows + row) * inner;
            job->scanner->scan(
                carries, tensor_at(job->output, offset), tensor_at(job->input, offset),
                min_size(most_rows, tile->rows - done), stride, tile->width, job->scan.exclusive);
        }
    }
    return true;
}

static bool is_worth_cutting(const Scanning *job) {
    const Tiling *cut = &job->tiling;
    return job->scanner->totals && cut->slices > 2 &&
           cut->blocks * divide_up(cut->inner, cut->tile_width) < ENOUGH_TILES;
}

bool scan_tensor(Task *task, Scan scan, const Tensor *input, Tensor *output) {
    assert(output->data && output->dtype == input->dtype);
    Scanning job = {task, scan, scan_kernels()->of[input->dtype][scan.kind], input, output};
    job.tiling = tiling_along(&input->shape, scan.axis, 1);
    Buffer *carries = NULL;
    if (is_worth_cutting(&job)) {
        size_t count = job.tiling.slices * tiling_lines(&job.tiling);
        carries = buffer_new(task, count * job.scanner->carry_size);
        job.carries = carries ? carries->bytes : NULL;
        if (!carries || !for_each_tile(task, &job.tiling, total_tile, &job)) {
            buffer_release(carries);
            return false;
        }
    }
    if (!carries || !chain_totals(&job)) {
        job.carries = NULL;
        job.tiling = tiling_along(&input->shape, scan.axis, job.tiling.length);
    }
    bool done = for_each_tile(task, &job.tiling, scan_tile, &job);
    buffer_release(carries);
    return done;
}
