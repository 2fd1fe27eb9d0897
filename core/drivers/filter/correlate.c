#include "core/drivers/filter/correlate.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/filter/filters.h"
#include "core/drivers/filter/transformed.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <float.h>
#include <math.h>

typedef struct Correlation {
    const Stencil *stencil;
    const double *weights;
} Correlation;

/* The terms of one result from this axis on. `row` and `tap` count the positions before it. */
static double sum_inside(const Correlation *correlation, const int64_t *starts, int axis,
                         int64_t row, int64_t tap) {
    const Stencil *stencil = correlation->stencil;
    if (axis == stencil->window.rank)
        return tensor_real(stencil->input, (size_t)row) * correlation->weights[tap];
    int64_t size = stencil->input->shape.dims[axis], taps = stencil->window.dims[axis];
    int64_t start = starts[axis];
    double sum = 0;
    for (int64_t i = start < 0 ? -start : 0; i < taps && start + i < size; i++)
        sum += sum_inside(correlation, starts, axis + 1, row * size + start + i, tap * taps + i);
    return sum;
}

static bool correlate_inside(void *context, size_t begin, size_t end) {
    const Stencil *stencil = ((const Correlation *)context)->stencil;
    const Tensor *output = stencil->output;
    int64_t starts[MAX_RANK] = {0};
    for (size_t i = begin; i < end; i++) {
        int64_t rest = (int64_t)i;
        for (int axis = output->shape.rank - 1; axis >= 0; axis--) {
            starts[axis] = rest % output->shape.dims[axis] - stencil->before[axis];
            rest /= output->shape.dims[axis];
        }
        element_from_real(tensor_at(output, i), output->dtype,
                          sum_inside(context, starts, 0, 0, 0));
    }
    return true;
}

/* Splits a matrix of weights into a column and a row whose product is within rounding of it. */
static bool separate(const double *weights, size_t height, size_t width, double *column,
                     double *row) {
    assert(width > 0);
    size_t pivot = 0;
    for (size_t i = 0; i < height * width; i++)
        pivot = fabs(weights[i]) > fabs(weights[pivot]) ? i : pivot;
    for (size_t j = 0; j < width; j++)
        row[j] = weights[pivot / width * width + j] / weights[pivot];
    for (size_t i = 0; i < height; i++) {
        column[i] = weights[i * width + pivot % width];
        for (size_t j = 0; j < width; j++) {
            double weight = weights[i * width + j];
            if (!(fabs(column[i] * row[j] - weight) <= 4 * DBL_EPSILON * fabs(weight)))
                return false;
        }
    }
    return true;
}

/* Correlates the first axis with `column`, and then the others with `row`. */
static bool correlate_apart(const Stencil *stencil, const Tensor *column, const Tensor *row) {
    Tensor between = {DTYPE_FLOAT64, stencil->input->shape};
    between.shape.dims[0] = stencil->output->shape.dims[0];
    Stencil down = *stencil, across = *stencil;
    across.input = down.output = &between;
    down.window = column->shape;
    across.window = row->shape;
    across.before[0] = 0;
    for (int axis = 1; axis < between.shape.rank; axis++)
        down.before[axis] = 0;
    bool done = tensor_allocate(stencil->task, &between) &&
                filter_weighted(&down, column->data, TERMS_ALL) && correlate(&across, row, false);
    tensor_release(&between);
    return done;
}

/* The fast methods mix or regroup terms, so they take only samples that cannot overflow. */
static bool is_tame(const Stencil *stencil, const Tensor *weights) {
    double constant = element_to_real(&stencil->constant, DTYPE_FLOAT64);
    return constant == 0 && is_within(stencil->task, weights, 1e100) &&
           is_within(stencil->task, stencil->input, 1e100);
}

enum { MIN_TAPS_SAVED = 32 }; /* that pay for a second pass */

/* Up to here direct sums, which are the more accurate, are fast enough. */
enum { MAX_DIRECT_SIZE = 512, MAX_DIRECT_TERMS = 1 << 26 };

static bool gains_from_transform(size_t taps, size_t results) {
    return min_size(taps, results) > MAX_DIRECT_SIZE &&
           saturating_multiply(taps, results) > MAX_DIRECT_TERMS;
}

bool correlate(Stencil *stencil, const Tensor *weights, bool is_bare) {
    Task *task = stencil->task;
    size_t taps = tensor_count(weights);
    if (stencil->working == DTYPE_INT64)
        return filter_weighted(stencil, weights->data, TERMS_ALL);
    if (is_bare && !is_within(task, weights, DBL_MAX))
        return parallel_for(task, tensor_count(stencil->output), grain_for(16 * taps),
                            correlate_inside, &(Correlation){stencil, weights->data});
    size_t height = (size_t)weights->shape.dims[0], width = taps / height;
    if (taps >= height + width + MIN_TAPS_SAVED) {
        Tensor column = tensor_described(weights), row = column;
        row.shape.dims[0] = 1;
        for (int axis = 1; axis < column.shape.rank; axis++)
            column.shape.dims[axis] = 1;
        if (!(column.data = task_allocate(task, height, sizeof(double))) ||
            !(row.data = task_allocate(task, width, sizeof(double))))
            return false;
        if (separate(weights->data, height, width, column.data, row.data) &&
            is_tame(stencil, weights))
            return correlate_apart(stencil, &column, &row);
    }
    if (gains_from_transform(taps, tensor_count(stencil->output)) && is_tame(stencil, weights))
        return correlate_transformed(stencil, weights);
    return filter_weighted(stencil, weights->data, TERMS_ALL);
}
