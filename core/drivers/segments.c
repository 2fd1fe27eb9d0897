/* The rows are cut into bands. A thread takes a band, and reduces whole each segment that starts in
 * it. A segment that covers a band is too long for one thread, and goes to the general driver. */
#include "core/drivers/segments.h"

#include "core/drivers/reduce.h"
#include "core/pool.h"

enum { TILE = 2048 /* columns */, BAND = 1 << 17 /* elements */ };

typedef struct Segments {
    const Reducer *reducer;
    const Tensor *data;
    const int64_t *ids;
    Tensor *output;
    size_t rows, width, band;
    atomic_bool out_of_range;
} Segments;

/* The row after the last that has the id of `row`. It gallops, then bisects without branching. */
static size_t segment_end(const Segments *plan, size_t row) {
    const int64_t *ids = plan->ids, id = ids[row];
    size_t reach = 64;
    for (; row + reach < plan->rows && ids[row + reach] == id; reach *= 2)
        row += reach;
    if (row + 1 == plan->rows || ids[row + 1] != id)
        return row + 1;
    for (reach /= 2; reach > 0; reach /= 2) {
        size_t probe = min_size(row + reach, plan->rows - 1);
        row = ids[probe] == id ? probe : row;
    }
    return row + 1;
}

static bool covers_a_band(const Segments *plan, size_t begin, size_t end) {
    return end - begin >= plan->band && round_up(begin, plan->band) + plan->band <= end;
}

static bool reduce_short_segment(const Segments *plan, size_t begin, size_t end) {
    const Fold *fold = plan->reducer->fold;
    _Alignas(64) char accumulators[TILE * MAX_ACCUMULATOR_SIZE];
    size_t result = (size_t)plan->ids[begin] * plan->width, rows = end - begin;
    bool in_range = true;
    for (size_t column = 0; column < plan->width; column += TILE) {
        size_t count = min_size(TILE, plan->width - column);
        const void *first = tensor_at(plan->data, begin * plan->width + column);
        fold->start(accumulators, count);
        if (plan->width == 1)
            fold->runs(accumulators, first, 1, rows, rows);
        else
            fold->columns(accumulators, first, rows, plan->width, count);
        in_range &= plan->reducer->finish(tensor_at(plan->output, result + column), accumulators,
                                          count, rows);
    }
    return in_range;
}

static bool reduce_band(void *context, size_t begin, size_t end) {
    Segments *plan = context;
    if (begin > 0 && plan->ids[begin - 1] == plan->ids[begin])
        begin = segment_end(plan, begin);
    bool in_range = true;
    for (size_t next; begin < end; begin = next) {
        next = segment_end(plan, begin);
        if (!covers_a_band(plan, begin, next))
            in_range &= reduce_short_segment(plan, begin, next);
    }
    if (!in_range)
        plan->out_of_range = true;
    return true;
}

static bool reduce_long_segments(Task *task, Segments *plan) {
    for (size_t row = 0; row + plan->band <= plan->rows;) {
        if (plan->ids[row] != plan->ids[row + plan->band - 1]) {
            row += plan->band;
            continue;
        }
        size_t begin = row, end = segment_end(plan, row);
        while (begin > 0 && plan->ids[begin - 1] == plan->ids[row])
            begin--;
        int64_t width = (int64_t)plan->width;
        Tensor rows = {plan->data->dtype,
                       {2, {(int64_t)(end - begin), width}},
                       .data = tensor_at(plan->data, begin * plan->width)};
        Tensor result = {plan->output->dtype,
                         {1, {width}},
                         .data = tensor_at(plan->output, (size_t)(plan->ids[row] * width))};
        if (!reduce_once(task, plan->reducer, &rows, 1, &result, &plan->out_of_range))
            return false;
        row = round_up(end, plan->band);
    }
    return true;
}

bool reduce_segments(Task *task, const Reducer *reducer, const Tensor *data, const int64_t *ids,
                     Tensor *output, const Place *place) {
    if (tensor_count(data) == 0)
        return true;
    size_t rows = (size_t)data->shape.dims[0], width = tensor_count(data) / rows;
    for (; reducer; reducer = reducer->rescue) {
        Segments plan = {reducer, data, ids, output, rows, width, max_size(1, BAND / width), false};
        if (!parallel_for(task, rows, plan.band, reduce_band, &plan) ||
            !reduce_long_segments(task, &plan))
            return false;
        if (!plan.out_of_range)
            return true;
    }
    return fail_sum_overflow(task, output->dtype, place);
}
