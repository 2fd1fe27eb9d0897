/* core/kernels/reduce/window.h has the method. Tiles start where periods do, so they are
 * independent. A period too long for one span first has the tail of each of its spans noted.
 */
#include "core/drivers/reduce/moving_mean.h"

#include "core/drivers/common/tiles.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/reduce/window.h"

#include <assert.h>

typedef struct Averaging {
    Task *task;
    const Tensor *input;
    Tensor *output;
    const Windower *windower;
    Sliding sliding;
    atomic_bool needs_retry;
} Averaging;

/* Rows of one line, from `offset` on. */
static WindowSpan stretch_at(const Averaging *job, size_t offset, size_t rows,
                             bool is_first_period) {
    size_t window_ago = offset - job->sliding.window * job->sliding.stride;
    return (WindowSpan){tensor_at(job->output, offset), tensor_at(job->input, offset),
                        is_first_period ? NULL : tensor_at(job->input, window_ago), rows};
}

/* One thread's work on a tile. */
typedef struct Walk {
    Averaging *job;
    WorkCounter counter;
    RunningSum *tails; /* room for each span of a period */
} Walk;

static bool slide(Walk *walk, WindowSpan *span) {
    Averaging *job = walk->job;
    if (!job->windower->slide(&job->sliding, span) && !job->needs_retry)
        job->needs_retry = true;
    return count_work(&walk->counter, span->rows * sizeof(double));
}

/* Notes what follows each span of the first `rows` rows of the period at `offset`. */
static bool note_tails(Walk *walk, size_t offset, size_t rows) {
    const Averaging *job = walk->job;
    RunningSum running = {0};
    for (size_t i = divide_up(rows, SPAN_ROWS), end = job->sliding.window; i-- > 0;) {
        for (size_t begin = min_size((i + 1) * SPAN_ROWS, rows), step; end > begin; end -= step) {
            step = min_size(SPAN_ROWS, end - begin);
            const void *first = tensor_at(job->input, offset + (end - step) * job->sliding.stride);
            running = job->windower->accumulate(&job->sliding, running, first, step);
            if (!count_work(&walk->counter, step * sizeof(double)))
                return false;
        }
        walk->tails[i] = running;
    }
    return true;
}

/* The first `rows` rows of the period that starts at `offset`. */
static bool slide_period(Walk *walk, size_t offset, size_t rows, bool is_first) {
    const Sliding *sliding = &walk->job->sliding;
    if (!is_first && !note_tails(walk, offset - sliding->window * sliding->stride, rows))
        return false;
    RunningSum head = {0};
    for (size_t row = 0; row < rows; row += SPAN_ROWS) {
        WindowSpan span = stretch_at(walk->job, offset + row * sliding->stride,
                                     min_size(SPAN_ROWS, rows - row), is_first);
        span.head = head;
        span.tail = is_first ? (RunningSum){0} : walk->tails[row / SPAN_ROWS];
        if (!slide(walk, &span))
            return false;
        head = span.head;
    }
    return true;
}

static bool slide_line(Walk *walk, const Tile *tile, size_t offset) {
    const Sliding *sliding = &walk->job->sliding;
    size_t window = sliding->window;
    bool going = true;
    for (size_t done = 0, rows; going && done < tile->rows; done += rows) {
        size_t left = tile->rows - done, at = offset + done * sliding->stride;
        bool is_first = tile->row + done == 0;
        if (is_first || window > SPAN_ROWS || left < window) {
            rows = min_size(window, left);
            going = slide_period(walk, at, rows, is_first);
        } else {
            rows = left - left % window;
            WindowSpan periods = stretch_at(walk->job, at, rows, false);
            going = slide(walk, &periods);
        }
    }
    return going;
}

static bool average_tile(void *context, const Tile *tile) {
    Averaging *job = context;
    Buffer *tails =
        buffer_new(job->task, divide_up(job->sliding.window, SPAN_ROWS) * sizeof(RunningSum));
    Walk walk = {job, {job->task}, tails ? tails->bytes : NULL};
    bool done = tails != NULL;
    for (size_t block = 0; block < tile->blocks; block++) {
        size_t offset = tile->offset + block * tile->rows * job->sliding.stride;
        for (size_t column = 0; done && column < tile->width; column++)
            done = slide_line(&walk, tile, offset + column);
    }
    buffer_release(tails);
    return done;
}

bool moving_mean(Task *task, const Tensor *input, int axis, size_t window, bool skip_nan,
                 Tensor *output) {
    assert(dtype_in(input->dtype, DTYPES_FLOAT) && output->dtype == input->dtype);
    window = min_size(window, (size_t)input->shape.dims[axis]);
    Tiling tiling = tiling_along(&input->shape, axis, window);
    Averaging job = {task, input, output, &window_kernels()->of[input->dtype],
                     .sliding = {tiling.inner, window, skip_nan}};
    if (!for_each_tile(task, &tiling, average_tile, &job))
        return false;
    job.sliding.is_retry = job.needs_retry;
    return !job.needs_retry || for_each_tile(task, &tiling, average_tile, &job);
}
