/* core/kernels/reduce/window.h has the method. Patches start where periods do, so they are
 * independent. A period too long for one stretch first has the tail of each of its stretches noted.
 */
#include "core/drivers/reduce/moving_mean.h"

#include "core/drivers/common/tiles.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/reduce/window.h"

typedef struct Averaging {
    Task *task;
    const Tensor *input;
    Tensor *output;
    const Windower *windower;
    Sliding sliding;
    atomic_bool needs_rescue;
} Averaging;

/* Rows of one line, from `offset` on. */
static Stretch stretch_at(const Averaging *job, size_t offset, size_t rows, bool is_first_period) {
    size_t window_ago = offset - job->sliding.window * job->sliding.stride;
    return (Stretch){tensor_at(job->output, offset), tensor_at(job->input, offset),
                     is_first_period ? NULL : tensor_at(job->input, window_ago), rows};
}

/* One thread's work on a patch. */
typedef struct Walk {
    Averaging *job;
    Meter meter;
    Tally *tails; /* room for each stretch of a period */
} Walk;

static bool slide(Walk *walk, Stretch *stretch) {
    Averaging *job = walk->job;
    if (!job->windower->slide(&job->sliding, stretch) && !job->needs_rescue)
        job->needs_rescue = true;
    return meter_spend(&walk->meter, stretch->rows * sizeof(double));
}

/* Notes what follows each stretch of the first `rows` rows of the period at `offset`. */
static bool note_tails(Walk *walk, size_t offset, size_t rows) {
    const Averaging *job = walk->job;
    Tally tally = {0};
    for (size_t i = divide_up(rows, STRETCH_ROWS), end = job->sliding.window; i-- > 0;) {
        for (size_t begin = min_size((i + 1) * STRETCH_ROWS, rows), step; end > begin;
             end -= step) {
            step = min_size(STRETCH_ROWS, end - begin);
            const void *first = tensor_at(job->input, offset + (end - step) * job->sliding.stride);
            tally = job->windower->tally(&job->sliding, tally, first, step);
            if (!meter_spend(&walk->meter, step * sizeof(double)))
                return false;
        }
        walk->tails[i] = tally;
    }
    return true;
}

/* The first `rows` rows of the period that starts at `offset`. */
static bool slide_period(Walk *walk, size_t offset, size_t rows, bool is_first) {
    const Sliding *sliding = &walk->job->sliding;
    if (!is_first && !note_tails(walk, offset - sliding->window * sliding->stride, rows))
        return false;
    Tally head = {0};
    for (size_t row = 0; row < rows; row += STRETCH_ROWS) {
        Stretch stretch = stretch_at(walk->job, offset + row * sliding->stride,
                                     min_size(STRETCH_ROWS, rows - row), is_first);
        stretch.head = head;
        stretch.tail = is_first ? (Tally){0} : walk->tails[row / STRETCH_ROWS];
        if (!slide(walk, &stretch))
            return false;
        head = stretch.head;
    }
    return true;
}

static bool slide_line(Walk *walk, const Patch *patch, size_t offset) {
    const Sliding *sliding = &walk->job->sliding;
    size_t window = sliding->window;
    bool going = true;
    for (size_t done = 0, rows; going && done < patch->rows; done += rows) {
        size_t left = patch->rows - done, at = offset + done * sliding->stride;
        bool is_first = patch->row + done == 0;
        if (is_first || window > STRETCH_ROWS || left < window) {
            rows = min_size(window, left);
            going = slide_period(walk, at, rows, is_first);
        } else {
            rows = left - left % window;
            Stretch periods = stretch_at(walk->job, at, rows, false);
            going = slide(walk, &periods);
        }
    }
    return going;
}

static bool average_patch(void *context, const Patch *patch) {
    Averaging *job = context;
    Buffer *tails =
        buffer_new(job->task, divide_up(job->sliding.window, STRETCH_ROWS) * sizeof(Tally));
    Walk walk = {job, {job->task}, tails ? tails->bytes : NULL};
    bool done = tails != NULL;
    for (size_t block = 0; block < patch->blocks; block++) {
        size_t offset = patch->offset + block * patch->rows * job->sliding.stride;
        for (size_t column = 0; done && column < patch->width; column++)
            done = slide_line(&walk, patch, offset + column);
    }
    buffer_release(tails);
    return done;
}

bool moving_mean(Task *task, const Tensor *input, int axis, size_t window, bool skip_nan,
                 Tensor *output) {
    window = min_size(window, (size_t)input->shape.dims[axis]);
    Patching patching = patching_along(&input->shape, axis, window);
    Averaging job = {task, input, output, &window_kernels()->of[input->dtype],
                     .sliding = {patching.inner, window, skip_nan}};
    if (!for_each_patch(task, &patching, average_patch, &job))
        return false;
    job.sliding.is_rescue = job.needs_rescue;
    return !job.needs_rescue || for_each_patch(task, &patching, average_patch, &job);
}
