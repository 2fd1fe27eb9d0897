#include "core/drivers/sort/quantile.h"
#include "core/tensor/floats.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/copy_item.h"
#include "core/drivers/sort/ranking.h"

#include <assert.h>

enum { MAX_SELECTED = 16 }; /* with more quantiles than this, a line is simply sorted */

typedef struct QuantileJob {
    Task *task;
    const Quantiles *quantiles;
    const Tensor *input;
    size_t lines;
    double ascending[MAX_SELECTED]; /* the same q, if they are so few */
} QuantileJob;

static QuantileJob selection_of(Task *task, const Quantiles *quantiles, const Tensor *input) {
    QuantileJob job = {task, quantiles, input, tensor_count(quantiles->output) / quantiles->count};
    for (size_t i = 0; quantiles->count <= MAX_SELECTED && i < quantiles->count; i++) {
        size_t place = i;
        for (; place > 0 && job.ascending[place - 1] > quantiles->q[i]; place--)
            job.ascending[place] = job.ascending[place - 1];
        job.ascending[place] = quantiles->q[i];
    }
    return job;
}

static bool start_ranking(const QuantileJob *job, Ranking *ranking, size_t capacity) {
    return ranking_start(ranking, job->task, order_of(job->input->dtype, false, false), false,
                         capacity);
}

/* A line whose first `numbers` ranks count. With none, its quantiles are NaN. */
typedef struct RankedLine {
    const QuantileJob *job;
    const Ranking *ranking;
    size_t number, numbers;
} RankedLine;

static QuantilePlace place_of(const RankedLine *line, double q) {
    return quantile_place(line->job->quantiles->rule, q, line->numbers);
}

static uint64_t bits_at(const RankedLine *line, size_t rank) {
    return order_bits(&line->ranking->order, ranking_key(line->ranking, rank));
}

static double value_at(const RankedLine *line, size_t rank) {
    return float_value(line->job->input->dtype, bits_at(line, rank));
}

/* Works from the nearer end, so that the result never passes either. Weights serve where the gap is
 * infinite, and at the midpoint, which they round only once. */
static double interpolate(double low, double high, double fraction) {
    double gap = high - low;
    if (low == high)
        return low;
    if (isinf(low) && isinf(high))
        return NAN;
    if (isinf(gap) || fraction == 0.5)
        return low * (1 - fraction) + high * fraction;
    return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

static double quantile_of(const RankedLine *line, double q) {
    if (line->numbers == 0)
        return NAN;
    QuantilePlace place = place_of(line, q);
    double low = value_at(line, place.lower);
    double high = value_at(line, place.upper);
    return place.fraction == 0   ? low
           : place.fraction == 1 ? high
                                 : interpolate(low, high, place.fraction);
}

static void write_bounds(const RankedLine *line, double q, size_t offset) {
    const Quantiles *quantiles = line->job->quantiles;
    DType dtype = quantiles->output->dtype;
    QuantilePlace place = {0};
    Element lower = {0}, upper = {0}; /* the low bytes come first */
    if (line->numbers > 0) {
        place = place_of(line, q);
        lower.words[0] = bits_at(line, place.lower);
        upper.words[0] = bits_at(line, place.upper);
    } else {
        lower = upper = element_of(dtype, NAN);
    }
    copy_item(tensor_at(quantiles->output, offset), &lower, dtype_size(dtype));
    copy_item(tensor_at(quantiles->upper, offset), &upper, dtype_size(dtype));
    ((double *)quantiles->fraction->data)[offset] = place.fraction;
}

static bool answer_piece(void *context, size_t begin, size_t end) {
    const RankedLine *line = context;
    const Quantiles *quantiles = line->job->quantiles;
    for (size_t i = begin; i < end; i++) {
        size_t offset = i * line->job->lines + line->number;
        if (quantiles->upper)
            write_bounds(line, quantiles->q[i], offset);
        else
            element_from_real(tensor_at(quantiles->output, offset), quantiles->output->dtype,
                              quantile_of(line, quantiles->q[i]));
    }
    return true;
}

static bool select_ranks(const RankedLine *line, size_t length) {
    Ranks runs[MAX_SELECTED];
    size_t count = line->job->quantiles->count;
    if (count > MAX_SELECTED)
        return ranking_sort(line->ranking, length, (Wanted){&(Ranks){0, length}, 1});
    for (size_t i = 0; i < count; i++) {
        QuantilePlace place = place_of(line, line->job->ascending[i]);
        runs[i] = (Ranks){place.lower, place.upper + 1};
    }
    return ranking_sort(line->ranking, length, (Wanted){runs, count});
}

/* Gives all its results to the line of this `number`, which starts at `offset` in the input. */
static bool answer_line(const QuantileJob *job, const Ranking *ranking, size_t number,
                        size_t offset, const LineShape *shape) {
    size_t nans = 0;
    if (!ranking_load(ranking, tensor_at(job->input, offset), shape,
                      ranking->order.infinity ? &nans : NULL))
        return false;
    RankedLine line = {job, ranking, number,
                       nans && !job->quantiles->skip_nan ? 0 : shape->length - nans};
    return (line.numbers == 0 || select_ranks(&line, shape->length)) &&
           along_line(job->task, job->quantiles->count, answer_piece, &line);
}

typedef struct OverAxes {
    QuantileJob selection;
    Strides kept, reduced;
    LineShape line;
} OverAxes;

static void split_axes(OverAxes *job, const Shape *shape, AxisSet axes) {
    strides_split(shape, shape, axes, &job->kept, &job->reduced);
    job->line = straight_line(strides_count(&job->reduced), 1);
    if (job->reduced.rank == 0)
        return;
    int innermost = --job->reduced.rank;
    job->line.run = job->reduced.sizes[innermost];
    job->line.stride = (size_t)job->reduced.strides[innermost];
    job->line.runs = innermost > 0 ? &job->reduced : NULL;
}

static bool axes_piece(void *context, size_t begin, size_t end) {
    const OverAxes *job = context;
    Ranking ranking;
    Cursor first;
    cursor_start(&first, &job->kept, begin);
    bool done = start_ranking(&job->selection, &ranking, job->line.length);
    for (size_t i = begin; done && i < end; i++, cursor_advance(&first))
        done = answer_line(&job->selection, &ranking, i, (size_t)first.offset, &job->line);
    buffer_release(ranking.buffer);
    return done;
}

bool quantiles_over_axes(Task *task, const Quantiles *quantiles, const Tensor *input,
                         AxisSet axes) {
    assert(quantiles->upper ? tensor_count(input) > 0 : dtype_in(input->dtype, DTYPES_FLOAT));
    if (tensor_count(input) == 0) {
        Element nan = element_of(input->dtype, NAN);
        return tensor_fill(task, quantiles->output, &nan);
    }
    OverAxes job = {selection_of(task, quantiles, input)};
    split_axes(&job, &input->shape, axes);
    size_t grain = lines_in_a_piece(job.line.length + quantiles->count, job.line.stride);
    return parallel_for(task, job.selection.lines, grain, axes_piece, &job);
}

typedef struct OverSegments {
    QuantileJob selection;
    const int64_t *ids;
    size_t rows, width;
} OverSegments;

/* The first row from `row` on whose id is at least `id`. It gallops: most segments are short. */
static size_t find_segment(const OverSegments *job, size_t row, size_t id) {
    size_t step = 1;
    for (; row + step <= job->rows && (size_t)job->ids[row + step - 1] < id; step *= 2)
        row += step;
    for (step /= 2; step > 0; step /= 2)
        if (row + step <= job->rows && (size_t)job->ids[row + step - 1] < id)
            row += step;
    return row;
}

static bool segments_piece(void *context, size_t begin, size_t end) {
    const OverSegments *job = context;
    Ranking ranking = {0};
    size_t row = 0, capacity = 0;
    bool done = true;
    for (size_t i = begin; done && i < end; i++) {
        size_t id = i / job->width;
        row = find_segment(job, row, id);
        LineShape line = straight_line(find_segment(job, row, id + 1) - row, job->width);
        if (line.length > capacity) {
            buffer_release(ranking.buffer);
            capacity = line.length;
            done = start_ranking(&job->selection, &ranking, capacity);
        }
        if (done && line.length > 0)
            done =
                answer_line(&job->selection, &ranking, i, row * job->width + i % job->width, &line);
    }
    buffer_release(ranking.buffer);
    return done;
}

bool quantiles_of_segments(Task *task, const Quantiles *quantiles, const Tensor *rows,
                           const Tensor *ids) {
    assert(ids->dtype == DTYPE_INT64 && quantiles->count == 1);
    const Shape *shape = &quantiles->output->shape;
    OverSegments job = {selection_of(task, quantiles, rows), ids->data, tensor_count(ids),
                        shape_product(shape, 1, shape->rank)};
    size_t usual_length = job.rows / (size_t)shape->dims[0] + 1;
    return parallel_for(task, job.selection.lines, lines_in_a_piece(usual_length, job.width),
                        segments_piece, &job);
}
