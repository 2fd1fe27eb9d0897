/* core/kernels/window.h has the method. Patches start where periods do, so they are independent.
 * A period too long for one stretch first has the tail of each of its stretches noted. */
#include "core/drivers/moving_mean.h"

#include "core/drivers/patches.h"
#include "core/kernels/window.h"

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

static void slide(Averaging *job, Stretch *stretch) {
    if (!job->windower->slide(&job->sliding, stretch) && !job->needs_rescue)
        job->needs_rescue = true;
}

/* The first `rows` rows of the period at `offset`. `tails` has room for each stretch. */
static bool slide_period(Averaging *job, size_t offset, size_t rows, bool is_first, Tally *tails) {
    size_t window = job->sliding.window, stride = job->sliding.stride;
    size_t stretches = divide_up(rows, STRETCH_ROWS), between_checks = grain_for(STRETCH_ROWS);
    Tally tally = {0};
    for (size_t i = stretches, end = window; i-- > 0;) {
        size_t begin = min_size((i + 1) * STRETCH_ROWS, rows);
        if (!is_first)
            tally = job->windower->tally(&job->sliding, tally,
                                         tensor_at(job->input, offset - (window - begin) * stride),
                                         end - begin);
        tails[i] = tally;
        end = begin;
        if ((i + 1) % between_checks == 0 && !task_continues(job->task))
            return false;
    }
    Tally head = {0};
    for (size_t i = 0; i < stretches; i++) {
        size_t row = i * STRETCH_ROWS;
        Stretch stretch =
            stretch_at(job, offset + row * stride, min_size(STRETCH_ROWS, rows - row), is_first);
        stretch.head = head;
        stretch.tail = tails[i];
        slide(job, &stretch);
        head = stretch.head;
        if ((i + 1) % between_checks == 0 && !task_continues(job->task))
            return false;
    }
    return true;
}

static bool slide_line(Averaging *job, const Patch *patch, size_t offset, Tally *tails) {
    size_t window = job->sliding.window;
    for (size_t done = 0, rows; done < patch->rows; done += rows) {
        size_t left = patch->rows - done, at = offset + done * job->sliding.stride;
        bool is_first = patch->row + done == 0;
        if (window <= STRETCH_ROWS && left >= window) {
            rows = is_first ? window : left - left % window;
            Stretch periods = stretch_at(job, at, rows, is_first);
            slide(job, &periods);
        } else {
            rows = min_size(window, left);
            if (!slide_period(job, at, rows, is_first, tails))
                return false;
        }
    }
    return true;
}

static bool average_patch(void *context, const Patch *patch) {
    Averaging *job = context;
    Buffer *tails =
        buffer_new(job->task, divide_up(job->sliding.window, STRETCH_ROWS) * sizeof(Tally));
    bool done = tails != NULL, is_long = job->sliding.window > STRETCH_ROWS;
    for (size_t block = 0; block < patch->blocks; block++) {
        size_t offset = patch->offset + block * patch->rows * job->sliding.stride;
        for (size_t column = 0; done && column < patch->width; column++)
            done = slide_line(job, patch, offset + column, tails->bytes) &&
                   (!is_long || task_continues(job->task));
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
