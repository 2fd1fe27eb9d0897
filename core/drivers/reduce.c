/* Neighbouring axes that are both kept or both reduced merge into one. The innermost kept axis and
 * the innermost reduced one then form a block that a kernel can take, and the rest are walked.
 *
 * The outputs are cut into tiles, whose accumulators stay in cache. If that leaves too few pieces
 * to share out, the elements that each output takes are cut into slices too, merged in order. */
#include "core/drivers/reduce.h"

#include "core/drivers/cursor.h"
#include "core/pool.h"

enum {
    TILE = 4096,         /* outputs */
    SLICE = 1 << 18,     /* elements that a tile takes from one slice, at least */
    ENOUGH_PIECES = 256, /* which bounds the memory for partial results */
    SHORTEST_SLICE = 256 /* elements for each output, so that merging costs little */
};

typedef struct Reducing {
    const Reducer *reducer;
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
    char *partial; /* with several slices: an accumulator for each slice and output */
} Reducing;

static void collapse_axes(Reducing *plan, const Shape *shape, AxisSet axes) {
    Strides groups[2] = {0}; /* kept, reduced */
    size_t stride = shape_count(shape);
    int last = -1;
    for (int i = 0; i < shape->rank; i++) {
        size_t size = (size_t)shape->dims[i];
        if (size == 1)
            continue;
        stride /= size;
        Strides *group = &groups[axis_in(i, axes)];
        if (last == axis_in(i, axes))
            size *= group->sizes[--group->rank];
        strides_append(group, size, (ptrdiff_t)stride);
        last = axis_in(i, axes);
    }
    plan->reduces_innermost = last == 1;
    plan->width = groups[0].rank ? groups[0].sizes[--groups[0].rank] : 1;
    plan->depth = groups[1].rank ? groups[1].sizes[--groups[1].rank] : 1;
    plan->stride = plan->reduces_innermost ? plan->depth : plan->width;
    plan->outer_kept = groups[0];
    plan->outer_reduced = groups[1];
}

static void split_work(Reducing *plan) {
    size_t wanted = SLICE / plan->taken;
    if (!plan->reduces_innermost) /* whole rows, where they fit */
        wanted = plan->width > TILE
                     ? TILE
                     : max_size(1, min_size(wanted, TILE) / plan->width) * plan->width;
    plan->tile = max_size(1, min_size(min_size(wanted, TILE), plan->outputs));
    plan->tiles = divide_up(plan->outputs, plan->tile);

    size_t most_slices = divide_up(ENOUGH_PIECES, plan->tiles);
    size_t shortest = max_size(SLICE / plan->tile, SHORTEST_SLICE);
    plan->slice = round_up(max_size(shortest, divide_up(plan->taken, most_slices)), SHORTEST_SLICE);
    plan->slices = divide_up(plan->taken, plan->slice);
}

/* Has `count` neighbours in one block, the first at `offset`, take their elements `from` to `to`.
 */
static void take_slice(const Reducing *plan, void *accumulators, size_t offset, size_t count,
                       size_t from, size_t to) {
    const Fold *fold = plan->reducer->fold;
    Cursor block;
    cursor_start(&block, &plan->outer_reduced, from ? from / plan->depth : 0);
    for (size_t skip = from ? from % plan->depth : 0; from < to; skip = 0) {
        size_t length = min_size(plan->depth - skip, to - from);
        size_t start = offset + (size_t)block.offset;
        if (plan->reduces_innermost)
            fold->runs(accumulators, tensor_at(plan->input, start + skip), count, plan->stride,
                       length);
        else
            fold->columns(accumulators, tensor_at(plan->input, start + skip * plan->stride), length,
                          plan->stride, count);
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

static void finish(const Reducing *plan, const void *accumulators, size_t first, size_t count) {
    if (!plan->reducer->finish(tensor_at(plan->output, first), accumulators, count, plan->taken))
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
    return true;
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
    _Alignas(16) char accumulator[MAX_ACCUMULATOR_SIZE], identity[sizeof(int64_t)];
    reducer->fold->start(accumulator, 1);
    reducer->finish(identity, accumulator, 1, 0);
    return tensor_fill(task, output, identity);
}

bool reduce_once(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                 Tensor *output, atomic_bool *out_of_range) {
    if (tensor_count(input) == 0)
        return reduce_nothing(task, reducer, output);
    Reducing plan = {reducer, input, output, out_of_range, .outputs = tensor_count(output)};
    plan.taken = tensor_count(input) / plan.outputs;
    collapse_axes(&plan, &input->shape, axes);
    split_work(&plan);
    size_t grain = grain_for(plan.tile * min_size(plan.slice, plan.taken));
    if (plan.slices == 1)
        return parallel_for(task, plan.tiles, grain, reduce_piece, &plan);

    Buffer *partial =
        buffer_new(task, plan.slices * plan.outputs * reducer->fold->accumulator_size);
    plan.partial = partial ? partial->bytes : NULL;
    bool done = partial &&
                parallel_for(task, plan.tiles * plan.slices, grain, reduce_piece, &plan) &&
                parallel_for(task, plan.outputs, grain_for(plan.slices), merge_piece, &plan);
    buffer_release(partial);
    return done;
}

bool fail_sum_overflow(Task *task, DType dtype, const Place *place) {
    return task_fail(task, ERROR_BAD_VALUE, place,
                     "a sum does not fit %s, which holds %" PRId64 " to %" PRIu64
                     ": give a wider \"dtype\", such as %s",
                     dtype_name(dtype), dtype_traits[dtype].lowest, dtype_traits[dtype].highest,
                     dtype_size(dtype) < 8 ? "int64" : "float64");
}

bool reduce(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes, Tensor *output,
            const Place *place) {
    for (; reducer; reducer = reducer->rescue) {
        atomic_bool out_of_range = false;
        if (!reduce_once(task, reducer, input, axes, output, &out_of_range))
            return false;
        if (!out_of_range)
            return true;
    }
    return fail_sum_overflow(task, output->dtype, place);
}
