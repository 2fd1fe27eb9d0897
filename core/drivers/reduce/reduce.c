/* The results are cut into tiles, whose accumulators stay in cache, and threads share those out. If
 * they are too few, threads share their slices too, a wave of them at a time. */
#include "core/drivers/reduce/reduce.h"

#include "core/drivers/reduce/tile.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { ENOUGH_PIECES = 256 }; /* which bounds the memory for a wave */

typedef struct Reducing {
    Task *task;
    const Reducer *reducer;
    const ReduceOrder *order;
    const Chain *chain; /* makes the input, if that has no data */
    const Tensor *input;
    Tensor *output; /* NULL if more of the input is to come */
    atomic_bool *out_of_range;
    char *totals; /* an accumulator for each result, or NULL if they last no longer than a tile */

    Planes planes;
    size_t results, taken; /* how many, and how many elements each takes from this input */
    size_t tiles, slices;
    bool is_in_place; /* the input is no more than a slice, and goes straight into the totals */

    char *wave; /* an accumulator for each of its slices and each result */
    size_t wave_start, wave_size;
} Reducing;

static void plan_work(Reducing *plan) {
    const ReduceOrder *order = plan->order;
    assert(plan->reducer->fold->accumulator_size <= MAX_ACCUMULATOR_SIZE);
    planes_of(&plan->planes, &plan->input->shape, order->shape, order->axes);
    plan->taken = plan->planes.depth * strides_count(&plan->planes.outer_reduced);
    plan->results = tensor_count(plan->input) / plan->taken;
    plan->tiles = divide_up(plan->results, order->tile);
    plan->is_in_place = order->slices.length == order->taken;
    plan->slices = plan->is_in_place ? 1 : stretches_below(order->slices, plan->taken);
}

static char *accumulator_at(const Reducing *plan, char *accumulators, size_t position) {
    return accumulators + position * plan->reducer->fold->accumulator_size;
}

bool reducer_finish(const Reducer *reducer, void *results, void *accumulators, size_t count,
                    size_t taken) {
    if (reducer->adjust)
        reducer->adjust(accumulators, count, reducer->adjustment);
    return reducer->finish(results, accumulators, count, taken);
}

static void finish(const Reducing *plan, void *totals, size_t first, size_t count, size_t taken) {
    if (!reducer_finish(plan->reducer, tensor_at(plan->output, first), totals, count, taken))
        *plan->out_of_range = true;
}

static void take_slice(const Reducing *plan, const TileInput *input, void *accumulators,
                       size_t first, size_t count, size_t slice) {
    Stretches slices = plan->order->slices;
    size_t from = stretch_start(slices, slice);
    input->fold->start(accumulators, count);
    take_tile(input, accumulators, first, count, from,
              min_size(stretch_end(slices, from), plan->taken));
}

static void reduce_tile(const Reducing *plan, const TileInput *input, size_t first, size_t count) {
    _Alignas(64) char own[2][MAX_REDUCED_TILE * MAX_ACCUMULATOR_SIZE];
    void *totals = plan->totals ? accumulator_at(plan, plan->totals, first) : own[0];
    if (!plan->totals)
        input->fold->start(totals, count);
    if (plan->is_in_place)
        take_tile(input, totals, first, count, 0, plan->taken);
    for (size_t i = 0; !plan->is_in_place && i < plan->slices && task_continues(plan->task); i++) {
        take_slice(plan, input, own[1], first, count, i);
        input->fold->merge(totals, own[1], count);
    }
    if (!plan->totals)
        finish(plan, totals, first, count, plan->taken);
}

/* A slice is folded on the stack, where no other thread shares its lines of the cache. */
static void reduce_slice(const Reducing *plan, const TileInput *input, size_t first, size_t count,
                         size_t slice) {
    _Alignas(64) char own[MAX_REDUCED_TILE * MAX_ACCUMULATOR_SIZE];
    take_slice(plan, input, own, first, count, plan->wave_start + slice);
    memcpy(accumulator_at(plan, plan->wave, slice * plan->results + first), own,
           count * input->fold->accumulator_size);
}

static bool reduce_pieces(const Reducing *plan, ChainReader *reader, size_t begin, size_t end) {
    TileInput input = {plan->task,    plan->reducer->fold, plan->order,
                       &plan->planes, plan->input,         reader};
    for (size_t piece = begin; piece < end; piece++) {
        size_t first = piece % plan->tiles * plan->order->tile;
        size_t count = min_size(plan->order->tile, plan->results - first);
        if (plan->wave)
            reduce_slice(plan, &input, first, count, piece / plan->tiles);
        else
            reduce_tile(plan, &input, first, count);
    }
    return !plan->task->failed;
}

static bool reduce_stored_pieces(void *plan, size_t begin, size_t end) {
    return reduce_pieces(plan, NULL, begin, end);
}

static bool reduce_chain_pieces(void *plan, size_t begin, size_t end) {
    ChainReader reader;
    chain_open(&reader, ((const Reducing *)plan)->chain);
    return reduce_pieces(plan, &reader, begin, end);
}

static bool share_out(Reducing *plan, size_t pieces) {
    size_t each = plan->wave ? min_size(plan->order->slices.length, plan->taken) : plan->taken;
    return parallel_for(plan->task, pieces, grain_for(plan->order->tile * each),
                        plan->chain ? reduce_chain_pieces : reduce_stored_pieces, plan);
}

static bool merge_wave(void *context, size_t begin, size_t end) {
    const Reducing *plan = context;
    for (size_t slice = 0; slice < plan->wave_size; slice++)
        plan->reducer->fold->merge(accumulator_at(plan, plan->totals, begin),
                                   accumulator_at(plan, plan->wave, slice * plan->results + begin),
                                   end - begin);
    return true;
}

static bool needs_waves(const Reducing *plan) {
    return plan->slices > 1 && plan->tiles < ENOUGH_PIECES;
}

/* Has the totals take the input. */
static bool accumulate(Reducing *plan) {
    if (!needs_waves(plan))
        return share_out(plan, plan->tiles);
    size_t most = min_size(divide_up(ENOUGH_PIECES, plan->tiles), plan->slices);
    Buffer *wave =
        buffer_new(plan->task, most * plan->results * plan->reducer->fold->accumulator_size);
    bool done = wave != NULL;
    for (plan->wave_start = 0; done && plan->wave_start < plan->slices; plan->wave_start += most) {
        plan->wave = wave->bytes;
        plan->wave_size = min_size(most, plan->slices - plan->wave_start);
        done = share_out(plan, plan->tiles * plan->wave_size) &&
               parallel_for(plan->task, plan->results, grain_for(most), merge_wave, plan);
    }
    buffer_release(wave);
    return done;
}

typedef struct Starting {
    const Fold *fold;
    char *accumulators;
} Starting;

static bool start_piece(void *context, size_t begin, size_t end) {
    const Starting *job = context;
    job->fold->start(job->accumulators + begin * job->fold->accumulator_size, end - begin);
    return true;
}

bool accumulators_start(Task *task, const Fold *fold, size_t count, Buffer **accumulators) {
    if (!*accumulators)
        *accumulators = buffer_new(task, saturating_multiply(count, fold->accumulator_size));
    return *accumulators && parallel_for(task, count, PIECE_ELEMENTS, start_piece,
                                         &(Starting){fold, (*accumulators)->bytes});
}

/* The plan's `taken` is now all that the totals have taken. */
static bool finish_totals(void *context, size_t begin, size_t end) {
    const Reducing *plan = context;
    finish(plan, accumulator_at(plan, plan->totals, begin), begin, end - begin, plan->taken);
    return true;
}

/* Has the slice that is open take the input, and merges it once it is whole or the last. */
static bool continue_slice(Reducing *plan, Progress *progress) {
    Stretches slices = plan->order->slices;
    if (stretch_starts_at(slices, progress->in_order) &&
        !accumulators_start(plan->task, plan->reducer->fold, plan->results, &progress->slice))
        return false;
    Reducing open = *plan;
    open.totals = progress->slice->bytes;
    open.is_in_place = true;
    if (!share_out(&open, open.tiles))
        return false;
    plan->wave = open.totals;
    plan->wave_size = 1;
    return !stretch_starts_at(slices, progress->in_order + plan->taken) ||
           parallel_for(plan->task, plan->results, PIECE_ELEMENTS, merge_wave, plan);
}

static bool reduce_planned(Reducing *plan, Progress *progress) {
    plan_work(plan);
    if (plan->output && !progress->totals && !needs_waves(plan))
        return share_out(plan, plan->tiles);
    if (!progress->totals &&
        !accumulators_start(plan->task, plan->reducer->fold, plan->results, &progress->totals))
        return false;
    plan->totals = progress->totals->bytes;
    Stretches slices = plan->order->slices;
    bool has_whole_slices = stretch_starts_at(slices, progress->in_order) &&
                            stretch_starts_at(slices, progress->in_order + plan->taken);
    if (!(plan->is_in_place || has_whole_slices ? accumulate(plan)
                                                : continue_slice(plan, progress)))
        return false;
    progress->in_order = (progress->in_order + plan->taken) % plan->order->taken;
    plan->taken = progress->taken += plan->taken;
    return !plan->output ||
           parallel_for(plan->task, plan->results, grain_for(4), finish_totals, plan);
}

bool reduce_block(Task *task, const Reducer *reducer, const ReduceOrder *order, const Tensor *block,
                  Progress *progress, Tensor *output, atomic_bool *out_of_range) {
    Reducing plan = {task, reducer, order, NULL, block, output, out_of_range};
    return reduce_planned(&plan, progress);
}

void progress_release(Progress *progress) {
    buffer_release(progress->totals);
    buffer_release(progress->slice);
    *progress = (Progress){0};
}

static bool reduce_nothing(Task *task, const Reducer *reducer, Tensor *output) {
    _Alignas(16) char accumulator[MAX_ACCUMULATOR_SIZE];
    Element identity;
    reducer->fold->start(accumulator, 1);
    reducer_finish(reducer, &identity, accumulator, 1, 0);
    return tensor_fill(task, output, &identity);
}

bool reduce_chain_once(Task *task, const Reducer *reducer, const Chain *chain, const Tensor *input,
                       AxisSet axes, Tensor *output, atomic_bool *out_of_range) {
    if (tensor_count(input) == 0)
        return reduce_nothing(task, reducer, output);
    ReduceOrder order;
    reduce_order_of(&order, &input->shape, axes, dtype_size(input->dtype));
    Reducing plan = {task, reducer, &order, chain, input, output, out_of_range};
    Progress progress = {0};
    bool done = reduce_planned(&plan, &progress);
    progress_release(&progress);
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
    Planes planes;
    planes_of(&planes, &likely, &likely, axes);
    return planes.width * planes.depth >= CHAIN_BLOCK;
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
