/* Neighbouring axes that are both kept or both reduced merge into one. The innermost kept axis and
 * the innermost reduced one then form a block that a kernel can take, and the rest are walked.
 *
 * The outputs are cut into tiles, whose accumulators stay in cache. If that leaves too few pieces
 * to share out, the elements that each output takes are cut into slices too, merged in order.
 *
 * A kernel takes a portion at a time. So a chain can make the input as it goes, and the result has
 * the same bits as if it had been stored. */
#include "core/drivers/reduce/reduce.h"

#include "core/drivers/common/cursor.h"
#include "core/runtime/pool.h"

#include <assert.h>

#define PORTION (256 * KIB)

enum {
    TILE = 4096,         /* outputs */
    SLICE = 1 << 18,     /* elements that a tile takes from one slice, at least */
    ENOUGH_PIECES = 256, /* which bounds the memory for partial results */
    MIN_SLICE = 256,     /* elements for each output, so that merging costs little */
    SHORT_RUN = 16,
    BATCH_SIZE = 8 * FOLD_WAYS, /* a multiple, so that folding in batches changes no bits */
};

typedef struct Reducing {
    Task *task;
    const Reducer *reducer;
    const Chain *chain; /* makes the input, if that has no data */
    const Tensor *input;
    Tensor *output;
    atomic_bool *out_of_range;

    Strides outer_kept, outer_reduced;
    size_t width, depth; /* the block: kept and reduced */
    size_t stride;       /* of whichever of the two is not innermost */
    bool reduces_innermost;

    size_t outputs, taken; /* how many results, and how many elements each takes */
    size_t tile, tiles;
    size_t slice, slices;
    size_t portion; /* elements */
    char *partial;  /* with several slices: an accumulator for each slice and output */

    ChainReader *reader; /* in a piece's own copy of the plan, if there is a chain */
} Reducing;

static void collapse_axes(Reducing *plan, const Shape *shape, AxisSet axes) {
    Strides kept, reduced;
    plan->reduces_innermost = strides_split(shape, axes, &kept, &reduced);
    plan->width = kept.rank ? kept.sizes[--kept.rank] : 1;
    plan->depth = reduced.rank ? reduced.sizes[--reduced.rank] : 1;
    plan->stride = plan->reduces_innermost ? plan->depth : plan->width;
    plan->outer_kept = kept;
    plan->outer_reduced = reduced;
}

static void split_work(Reducing *plan) {
    size_t wanted = SLICE / plan->taken;
    if (!plan->reduces_innermost) /* whole rows, where they fit */
        wanted = plan->width > TILE
                     ? TILE
                     : max_size(1, min_size(wanted, TILE) / plan->width) * plan->width;
    else if (plan->taken < SHORT_RUN) /* memory would be idle while a whole tile was finished */
        wanted = BATCH_SIZE;
    plan->tile = max_size(1, min_size(min_size(wanted, TILE), plan->outputs));
    plan->tiles = divide_up(plan->outputs, plan->tile);

    size_t most_slices = divide_up(ENOUGH_PIECES, plan->tiles);
    size_t shortest = max_size(SLICE / plan->tile, MIN_SLICE);
    plan->slice = round_up(max_size(shortest, divide_up(plan->taken, most_slices)), MIN_SLICE);
    plan->slices = divide_up(plan->taken, plan->slice);
    plan->portion = PORTION / dtype_size(plan->input->dtype);
}

/* A portion is `lines` of `length` elements, a stride apart: runs, or else rows. */
static void fold_portion(const Reducing *plan, void *accumulators, const void *data, size_t lines,
                         size_t stride, size_t length) {
    const Fold *fold = plan->reducer->fold;
    (plan->reduces_innermost ? fold->runs : fold->columns)(accumulators, data, lines, stride,
                                                           length);
}

/* Has the chain make a portion, and folds it. A kernel may take adjoining lines as one and so add
 * in another order, so lines that would lie apart if stored are made an element apart. */
static void fold_chain(const Reducing *plan, void *accumulators, size_t start, size_t lines,
                       size_t length) {
    _Alignas(64) char made[2 * PORTION];
    bool adjoin = length == plan->stride;
    size_t size = dtype_size(plan->input->dtype), stride = length + !adjoin;
    if (!task_continues(plan->task))
        return;
    for (size_t line = 0; line < (adjoin ? 1 : lines); line++, start += plan->stride) {
        chain_seek(plan->reader, start);
        chain_read(plan->reader, (adjoin ? lines : 1) * length, made + line * stride * size);
    }
    fold_portion(plan, accumulators, made, lines, stride, length);
}

/* The chain makes only a batch at a time, so memory is never idle while they are folded. */
static void fold_chain_in_batches(const Reducing *plan, void *lanes, size_t start, size_t length) {
    _Alignas(64) Element made[BATCH_SIZE];
    chain_seek(plan->reader, start);
    for (size_t count; length > 0; length -= count) {
        count = min_size(length, BATCH_SIZE);
        if (plan->reader->at % SLICE < count && !task_continues(plan->task))
            return;
        chain_read(plan->reader, count, made);
        plan->reducer->fold->round_robin(lanes, made, count);
    }
}

/* The elements go round-robin to lanes, which are merged at the end of the run. */
static void take_long_run(const Reducing *plan, void *accumulator, size_t start, size_t length) {
    _Alignas(64) char lanes[FOLD_WAYS * MAX_ACCUMULATOR_SIZE];
    const Fold *fold = plan->reducer->fold;
    fold->start(lanes, FOLD_WAYS);
    if (plan->input->data)
        fold->round_robin(lanes, tensor_at(plan->input, start), length);
    else
        fold_chain_in_batches(plan, lanes, start, length);
    for (size_t half = FOLD_WAYS / 2; half > 0; half /= 2)
        fold->merge(lanes, lanes + half * fold->accumulator_size, half);
    fold->merge(accumulator, lanes, 1);
}

/* Rows go a portion at a time, which decides the order of their additions. Runs that lanes share
 * have no bearing on one another, so a chain makes few at once, and memory is never idle for long.
 */
static size_t lines_at_once(const Reducing *plan, size_t lines, size_t length) {
    bool overlaps = plan->chain && plan->reduces_innermost && plan->reducer->fold->round_robin;
    size_t room = overlaps ? CHAIN_BLOCK : plan->portion;
    return lines * length <= room ? lines : max_size(1, room / length);
}

/* A line that is longer than a portion is always a run, since a row has TILE elements at most. */
static void take_lines(const Reducing *plan, char *accumulators, size_t start, size_t lines,
                       size_t length) {
    size_t step = plan->reduces_innermost ? plan->reducer->fold->accumulator_size : 0;
    size_t at_once = lines_at_once(plan, lines, length);
    for (size_t line = 0; line < lines; line += at_once) {
        size_t first = start + line * plan->stride, count = min_size(at_once, lines - line);
        if (length > plan->portion && plan->reducer->fold->round_robin)
            take_long_run(plan, accumulators + line * step, first, length);
        else if (plan->input->data)
            fold_portion(plan, accumulators + line * step, tensor_at(plan->input, first), count,
                         plan->stride, length);
        else
            for (size_t done = 0; done < length; done += plan->portion)
                fold_chain(plan, accumulators + line * step, first + done, count,
                           min_size(plan->portion, length - done));
    }
}

/* `count` neighbouring outputs, whose elements start at `offset`, take those `from` to `to`. */
static void take_slice(const Reducing *plan, void *accumulators, size_t offset, size_t count,
                       size_t from, size_t to) {
    Cursor block;
    cursor_start(&block, &plan->outer_reduced, from ? from / plan->depth : 0);
    for (size_t skip = from ? from % plan->depth : 0; from < to; skip = 0) {
        size_t length = min_size(plan->depth - skip, to - from);
        size_t start = offset + (size_t)block.offset;
        if (plan->reduces_innermost)
            take_lines(plan, accumulators, start + skip, count, length);
        else
            take_lines(plan, accumulators, start + skip * plan->stride, length, count);
        from += length;
        cursor_advance(&block);
    }
}

static void take_tile(const Reducing *plan, char *accumulators, size_t first, size_t count,
                      size_t slice) {
    const Fold *fold = plan->reducer->fold;
    size_t from = slice * plan->slice, to = min_size(from + plan->slice, plan->taken);
    size_t step = plan->reduces_innermost ? plan->depth : 1;
    Cursor block;
    cursor_start(&block, &plan->outer_kept, first / plan->width);
    fold->start(accumulators, count);
    for (size_t done = 0, skip = first % plan->width; done < count; skip = 0) {
        size_t run = min_size(plan->width - skip, count - done);
        take_slice(plan, accumulators + done * fold->accumulator_size,
                   (size_t)block.offset + skip * step, run, from, to);
        done += run;
        cursor_advance(&block);
    }
}

static bool make_results(const Reducer *reducer, void *results, void *accumulators, size_t count,
                         size_t taken) {
    if (reducer->adjust)
        reducer->adjust(accumulators, count, reducer->adjustment);
    return reducer->finish(results, accumulators, count, taken);
}

static void finish(const Reducing *plan, void *accumulators, size_t first, size_t count) {
    if (!make_results(plan->reducer, tensor_at(plan->output, first), accumulators, count,
                      plan->taken))
        *plan->out_of_range = true;
}

static char *partial_at(const Reducing *plan, size_t slice, size_t output) {
    return plan->partial + (slice * plan->outputs + output) * plan->reducer->fold->accumulator_size;
}

static bool reduce_piece(void *context, size_t begin, size_t end) {
    const Reducing *plan = context;
    _Alignas(64) char accumulators[TILE * MAX_ACCUMULATOR_SIZE];
    for (size_t piece = begin; piece < end; piece++) {
        size_t first = piece % plan->tiles * plan->tile, slice = piece / plan->tiles;
        size_t count = min_size(plan->tile, plan->outputs - first);
        take_tile(plan, accumulators, first, count, slice);
        if (plan->partial)
            memcpy(partial_at(plan, slice, first), accumulators,
                   count * plan->reducer->fold->accumulator_size);
        else
            finish(plan, accumulators, first, count);
    }
    return !plan->task->failed;
}

static bool reduce_chain_piece(void *context, size_t begin, size_t end) {
    Reducing own = *(const Reducing *)context;
    ChainReader reader;
    chain_open(&reader, own.chain);
    own.reader = &reader;
    return reduce_piece(&own, begin, end);
}

static bool merge_piece(void *context, size_t begin, size_t end) {
    const Reducing *plan = context;
    for (size_t slice = 1; slice < plan->slices; slice++)
        plan->reducer->fold->merge(partial_at(plan, 0, begin), partial_at(plan, slice, begin),
                                   end - begin);
    finish(plan, partial_at(plan, 0, begin), begin, end - begin);
    return true;
}

static bool reduce_nothing(Task *task, const Reducer *reducer, Tensor *output) {
    _Alignas(16) char accumulator[MAX_ACCUMULATOR_SIZE];
    Element identity;
    reducer->fold->start(accumulator, 1);
    make_results(reducer, &identity, accumulator, 1, 0);
    return tensor_fill(task, output, &identity);
}

bool reduce_chain_once(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                       AxisSet axes, Tensor *output, atomic_bool *out_of_range) {
    assert(reducer->fold->accumulator_size <= MAX_ACCUMULATOR_SIZE);
    if (tensor_count(input) == 0)
        return reduce_nothing(task, reducer, output);
    Reducing plan = {
        task, reducer, chain, input, output, out_of_range, .outputs = tensor_count(output)};
    plan.taken = tensor_count(input) / plan.outputs;
    collapse_axes(&plan, &input->shape, axes);
    split_work(&plan);
    size_t grain = grain_for(plan.tile * min_size(plan.slice, plan.taken));
    Piece *piece = chain ? reduce_chain_piece : reduce_piece;
    if (plan.slices == 1)
        return parallel_for(task, plan.tiles, grain, piece, &plan);

    Buffer *partial =
        buffer_new(task, plan.slices * plan.outputs * reducer->fold->accumulator_size);
    plan.partial = partial ? partial->bytes : NULL;
    bool done = partial && parallel_for(task, plan.tiles * plan.slices, grain, piece, &plan) &&
                parallel_for(task, plan.outputs, grain_for(plan.slices), merge_piece, &plan);
    buffer_release(partial);
    return done;
}

bool fail_sum_overflow(Task *task, DType dtype, const Location *location) {
    return task_fail(task, ERROR_BAD_VALUE, location,
                     "a sum does not fit %s, which holds %" PRId64 " to %" PRIu64
                     ": give a wider \"dtype\", such as %s",
                     dtype_name(dtype), dtype_traits[dtype].lowest, dtype_traits[dtype].highest,
                     dtype_size(dtype) < 8 ? "int64" : "float64");
}

bool reduction_suits_chain(const Shape *shape, AxisSet axes) {
    Shape likely = *shape;
    for (int i = 0; i < likely.rank; i++)
        if (likely.dims[i] == UNKNOWN)
            likely.dims[i] = CHAIN_BLOCK;
    if (!shape_is_countable(&likely) || shape_count(&likely) == 0)
        return false;
    Reducing plan;
    collapse_axes(&plan, &likely, axes);
    return plan.width * plan.depth >= CHAIN_BLOCK;
}

bool reduce_chain(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                  AxisSet axes, Tensor *output, const Location *location) {
    for (; reducer; reducer = reducer->retry) {
        atomic_bool out_of_range = false;
        if (!reduce_chain_once(task, reducer, chain, input, axes, output, &out_of_range))
            return false;
        if (!out_of_range)
            return true;
    }
    return fail_sum_overflow(task, output->dtype, location);
}
