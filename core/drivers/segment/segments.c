/* The rows are cut into bands. A thread takes a band, and reduces whole each segment that starts in
 * it: short ones many at a time, as equal windows or else in batches. A segment that covers a band
 * is too long for one thread, so all of them share it. */
#include "core/drivers/segment/segments.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/reduce/reduce.h"
#include "core/drivers/segment/segments_batch.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum {
    TILE = 1024,        /* columns */
    BAND = 1 << 17,     /* elements */
    ENOUGH_PIECES = 64, /* for one long segment */
    TINY = 8,           /* rows */
    ENOUGH_ALIKE = 16,  /* segments, to be worth reducing apart from their neighbours */
    PICKS_AHEAD = 8,    /* rows that are on their way from memory */
};

typedef struct Segments {
    const Reducer *reducer;
    SortedRows rows;
    Tensor *output;
    size_t band;
    bool is_retry;
    atomic_bool out_of_range;
} Segments;

typedef struct Scratch {
    _Alignas(64) char accumulators[TILE * MAX_ACCUMULATOR_SIZE];
    char picked[2 * TILE * sizeof(Element)];
} Scratch;

/* Some rows of one segment, and at most TILE of their columns. */
typedef struct Block {
    size_t begin, end, column, columns;
} Block;

/* A tiny segment is counted. For any other it gallops, then bisects. */
size_t segment_end(const SortedRows *rows, size_t row) {
    const Tensor *ids = rows->ids;
    int64_t id = tensor_index(ids, row);
    size_t reach = 64;
    if (row + TINY < rows->count && tensor_index(ids, row + TINY) != id) {
        size_t end = row + 1;
        for (size_t i = 1; i < TINY; i++)
            end += tensor_index(ids, row + i) == id;
        return end;
    }
    for (; row + reach < rows->count && tensor_index(ids, row + reach) == id; reach *= 2)
        row += reach;
    for (reach /= 2; reach > 0; reach /= 2) {
        size_t probe = min_size(row + reach, rows->count - 1);
        row = tensor_index(ids, probe) == id ? probe : row;
    }
    return row + 1;
}

static bool covers_a_band(const Segments *plan, size_t begin, size_t end) {
    return end - begin >= plan->band && round_up(begin, plan->band) + plan->band <= end;
}

static Block block_at(const Segments *plan, size_t begin, size_t end, size_t column) {
    return (Block){begin, end, column, min_size(TILE, plan->rows.width - column)};
}

/* Picked rows are brought together first, since a fold is quickest on many at once. */
static void take_picked_block(const Segments *plan, Scratch *scratch, Block block) {
    const SortedRows *rows = &plan->rows;
    const char *first = tensor_at(rows->data, block.column);
    size_t element = dtype_size(rows->data->dtype);
    size_t size = block.columns * element, stride = rows->width * element;
    for (size_t row = block.begin; row < block.end;) {
        size_t held = 0;
        for (; row < block.end && (held + 1) * size <= sizeof scratch->picked; row++, held++) {
            __builtin_prefetch(first +
                               rows->picks[min_size(row + PICKS_AHEAD, rows->count - 1)] * stride);
            copy_item(scratch->picked + held * size, first + rows->picks[row] * stride, size);
        }
        fold_rows(plan->reducer->fold, scratch->accumulators, scratch->picked, held, block.columns,
                  block.columns);
    }
}

static void take_block(const Segments *plan, Scratch *scratch, Block block) {
    size_t width = plan->rows.width;
    if (plan->rows.picks)
        take_picked_block(plan, scratch, block);
    else
        fold_rows(plan->reducer->fold, scratch->accumulators,
                  tensor_at(plan->rows.data, block.begin * width + block.column),
                  block.end - block.begin, width, block.columns);
}

static void *result_of(const Segments *plan, size_t row, size_t column) {
    return tensor_at(plan->output,
                     (size_t)tensor_index(plan->rows.ids, row) * plan->rows.width + column);
}

static bool reduce_short_segment(const Segments *plan, Scratch *scratch, size_t begin, size_t end) {
    bool in_range = true;
    for (size_t column = 0; column < plan->rows.width; column += TILE) {
        Block block = block_at(plan, begin, end, column);
        plan->reducer->fold->start(scratch->accumulators, block.columns);
        take_block(plan, scratch, block);
        in_range &= plan->reducer->finish(result_of(plan, begin, column), scratch->accumulators,
                                          block.columns, end - begin);
    }
    return in_range;
}

/* How many segments from the one at `begin` on have its `length`, and ids that count up from its
 * own. They start before `end`. */
static size_t count_alike(const SortedRows *rows, size_t begin, size_t end, size_t length) {
    const Tensor *ids = rows->ids;
    size_t count = 1;
    for (size_t row = begin + length; row < end && row + length < rows->count && count < TILE;
         row += length, count++) {
        int64_t id = tensor_index(ids, begin) + (int64_t)count;
        int64_t first = tensor_index(ids, row), last = tensor_index(ids, row + length - 1);
        int64_t next = tensor_index(ids, row + length);
        if ((first != id) | (last != id) | (next == id)) /* one branch, not three */
            break;
    }
    return count;
}

/* A series cut into equal windows would spend its time on calls, so many windows share each. */
static bool reduce_windows(const Segments *plan, Scratch *scratch, size_t begin, size_t count,
                           size_t length) {
    const Fold *fold = plan->reducer->fold;
    fold->start(scratch->accumulators, count);
    fold->runs(scratch->accumulators, tensor_at(plan->rows.data, begin), count, length, length);
    return plan->reducer->finish(result_of(plan, begin, 0), scratch->accumulators, count, length);
}

static bool reduce_band(void *context, size_t begin, size_t end) {
    Segments *plan = context;
    const Tensor *ids = plan->rows.ids;
    if (begin > 0 && tensor_index(ids, begin - 1) == tensor_index(ids, begin))
        begin = segment_end(&plan->rows, begin);
    Scratch scratch;
    bool in_range = true, has_batched = false;
    for (size_t next; begin < end; begin = next) {
        next = segment_end(&plan->rows, begin);
        size_t length = next - begin;
        bool is_window = plan->rows.width == 1 && !plan->rows.picks && length < plan->band;
        size_t alike = is_window ? count_alike(&plan->rows, begin, end, length) : 0;
        if (alike < ENOUGH_ALIKE && next < end && batch_suits(&plan->rows, length)) {
            Batch batch = {plan->reducer, plan->is_retry, &plan->rows, plan->output, begin, end};
            if (!has_batched)
                prefetch_batch(&plan->rows, begin, end);
            has_batched = true;
            in_range &= reduce_batch(&batch);
            next = batch.end;
        } else if (is_window) {
            in_range &= reduce_windows(plan, &scratch, begin, alike, length);
            next = begin + alike * length;
        } else if (!covers_a_band(plan, begin, next)) {
            in_range &= reduce_short_segment(plan, &scratch, begin, next);
        }
    }
    if (!in_range)
        plan->out_of_range = true;
    return true;
}

/* A long segment of picked rows, cut into slices of rows and tiles of columns. */
typedef struct LongPicks {
    Task *task;
    const Segments *plan;
    size_t begin, end, slice, tiles;
    char *partial; /* a row of accumulators for each slice */
} LongPicks;

static bool take_long_picks(void *context, size_t piece, size_t next_piece) {
    (void)next_piece;
    const LongPicks *picks = context;
    const Segments *plan = picks->plan;
    const Fold *fold = plan->reducer->fold;
    size_t slice = piece / picks->tiles, begin = picks->begin + slice * picks->slice;
    size_t end = min_size(begin + picks->slice, picks->end);
    Block block = block_at(plan, begin, end, piece % picks->tiles * TILE);
    Scratch scratch;
    fold->start(scratch.accumulators, block.columns);
    for (; block.begin < end && task_continues(picks->task); block.begin = block.end) {
        block.end = min_size(block.begin + BAND / block.columns, end);
        take_picked_block(plan, &scratch, block);
    }
    memcpy(picks->partial + (slice * plan->rows.width + block.column) * fold->accumulator_size,
           scratch.accumulators, block.columns * fold->accumulator_size);
    return block.begin == end;
}

static bool reduce_long_picks(Task *task, Segments *plan, size_t begin, size_t end) {
    const Fold *fold = plan->reducer->fold;
    size_t width = plan->rows.width, tiles = divide_up(width, TILE);
    size_t slice = max_size(plan->band, divide_up(end - begin, divide_up(ENOUGH_PIECES, tiles)));
    size_t slices = divide_up(end - begin, slice), row_size = width * fold->accumulator_size;
    Buffer *partial = buffer_new(task, slices * row_size);
    if (!partial)
        return false;
    LongPicks picks = {task, plan, begin, end, slice, tiles, partial->bytes};
    bool done = parallel_for(task, slices * tiles, 1, take_long_picks, &picks);
    for (size_t i = 1; done && i < slices; i++)
        fold->merge(picks.partial, picks.partial + i * row_size, width);
    if (done &&
        !plan->reducer->finish(result_of(plan, begin, 0), picks.partial, width, end - begin))
        plan->out_of_range = true;
    buffer_release(partial);
    return done;
}

static bool reduce_long_segment(Task *task, Segments *plan, size_t begin, size_t end) {
    if (plan->rows.picks)
        return reduce_long_picks(task, plan, begin, end);
    int64_t width = (int64_t)plan->rows.width;
    Tensor rows = {plan->rows.data->dtype,
                   {2, {(int64_t)(end - begin), width}},
                   .data = tensor_at(plan->rows.data, begin * plan->rows.width)};
    Tensor result = {plan->output->dtype, {1, {width}}, .data = result_of(plan, begin, 0)};
    return reduce_once(task, plan->reducer, &rows, 1, &result, &plan->out_of_range);
}

static bool reduce_long_segments(Task *task, Segments *plan) {
    const Tensor *ids = plan->rows.ids;
    for (size_t row = 0; row + plan->band <= plan->rows.count;) {
        if (tensor_index(ids, row) != tensor_index(ids, row + plan->band - 1)) {
            row += plan->band;
            continue;
        }
        size_t begin = row, end = segment_end(&plan->rows, row);
        while (begin > 0 && tensor_index(ids, begin - 1) == tensor_index(ids, row))
            begin--;
        if (!reduce_long_segment(task, plan, begin, end))
            return false;
        row = round_up(end, plan->band);
    }
    return true;
}

bool reduce_segments(Task *task, const Reducer *reducer, const SortedRows *rows, Tensor *output,
                     const Location *location) {
    assert(rows->ids->dtype == DTYPE_INT64 || rows->ids->dtype == DTYPE_INT32);
    assert(reducer->fold->accumulator_size <= MAX_ACCUMULATOR_SIZE);
    if (rows->width == 0)
        return true;
    for (const Reducer *first = reducer; reducer; reducer = reducer->retry) {
        Segments plan = {reducer,          *rows, output, max_size(1, BAND / rows->width),
                         reducer != first, false};
        if (!parallel_for(task, rows->count, plan.band, reduce_band, &plan) ||
            !reduce_long_segments(task, &plan))
            return false;
        if (!plan.out_of_range)
            return true;
    }
    return fail_sum_overflow(task, output->dtype, location);
}
