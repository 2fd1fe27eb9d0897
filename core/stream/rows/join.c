/* A pass counts each block's pairs. The outputs are then lazy, and a region of them is found by
 * joining again the blocks that hold it. */
#include "core/stream/rows/join.h"

#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/rows/trues.h"

enum { SIDES = 2 };

/* Both outputs over a range, since one is seldom read without the other. */
typedef struct Pairs {
    Tensor *rows[SIDES];
    SliceRange range; /* empty while there are none */
} Pairs;

typedef struct Join {
    Pass pass; /* first */
    int leading;
    int64_t block_size;
    Tensor *before;            /* for each block and for the end, the pairs before it */
    Pairs of_block, of_region; /* the latest of each */
} Join;

typedef struct JoinedRows {
    LazyOutput base;
    Join *join;
} JoinedRows;

static void forget_pairs(Pairs *pairs) {
    for (int i = 0; i < SIDES; i++)
        tensor_release(pairs->rows[i]);
    pairs->range = range_of(0, 1, 0);
}

/* Sets `of_block` for the keys that start at the row `start`, after `before` earlier pairs. */
static bool join_block(Join *join, const Tensor *keys, int64_t start, int64_t before) {
    const Tensor *given[MAX_ARGUMENTS] = {0};
    given[join->leading] = keys;
    Tensor rows[SIDES] = {0};
    forget_pairs(&join->of_block);
    bool done = call_on_blocks(join->pass.call, given, rows);
    for (int i = 0; i < SIDES; i++)
        *join->of_block.rows[i] = rows[i];
    if (!done)
        return false;
    int64_t *own = rows[join->leading].data, count = rows->shape.dims[0];
    for (int64_t i = 0; i < count; i++)
        own[i] += start;
    join->of_block.range = range_of(before, 1, count);
    return true;
}

static bool join_block_with(Join *join, int64_t pair) {
    SliceRange latest = join->of_block.range;
    if (pair >= latest.start && pair < latest.start + latest.count)
        return true;
    const int64_t *before = join->before->data;
    int64_t block = (int64_t)find_stretch(join->before, pair), start = block * join->block_size;
    const Tensor *all = join->pass.inputs[0];
    int64_t left = all->shape.dims[0] - start;
    Region region = {1, {range_of(start, 1, left < join->block_size ? left : join->block_size)}};
    Tensor keys;
    bool done = stream_read(join->pass.call->streamer, all, &region, &keys) &&
                join_block(join, &keys, start, before[block]);
    tensor_release(&keys);
    return done && (join->of_block.range.count == before[block + 1] - before[block] ||
                    fail_changed_between_passes(join->pass.call->task));
}

static bool find_pairs(Join *join, Task *task, SliceRange wanted) {
    Pairs *found = &join->of_region;
    forget_pairs(found);
    for (int i = 0; i < SIDES; i++) {
        *found->rows[i] = (Tensor){DTYPE_INT64, {1, {wanted.count}}};
        if (!tensor_allocate(task, found->rows[i]))
            return false;
    }
    for (int64_t next = 0; next < wanted.count;) {
        if (!join_block_with(join, wanted.start + next * wanted.step))
            return false;
        SliceRange held = join->of_block.range;
        SliceRange part = range_within(wanted, held.start, held.start + held.count);
        for (int i = 0; i < SIDES; i++) {
            const int64_t *from = join->of_block.rows[i]->data;
            int64_t *to = found->rows[i]->data;
            for (int64_t j = next; j < next + part.count; j++)
                to[j] = from[wanted.start + j * wanted.step - held.start];
        }
        next += part.count;
    }
    found->range = wanted;
    return true;
}

static bool read_rows(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const JoinedRows *self = (JoinedRows *)lazy;
    const Pairs *latest = &self->join->of_region;
    if (!region_equals(region, &(Region){1, {latest->range}}) &&
        !find_pairs(self->join, task, region->axes[0]))
        return false;
    *block = tensor_share(latest->rows[self->base.output]);
    return true;
}

static bool count_pairs(Pass *pass, const Region *region, const Tensor *keys) {
    Join *join = (Join *)pass;
    int64_t start = region->axes->start;
    int64_t *before = tensor_at(join->before, (size_t)(start / join->block_size));
    if (!join_block(join, keys, start, before[0]))
        return false;
    before[1] = before[0] + join->of_block.range.count;
    return true;
}

static bool finish_counting(Pass *pass) {
    Join *join = (Join *)pass;
    int64_t count = tensor_index(join->before, tensor_count(join->before) - 1);
    for (size_t i = 0; i < SIDES; i++) {
        pass->call->outputs[i].shape.dims[0] = count;
        JoinedRows *rows = count > 0 ? stream_lazy_output(pass->call, i, sizeof *rows) : NULL;
        if (rows) {
            rows->base.lazy.read = read_rows;
            rows->join = join;
        }
    }
    return !pass->call->task->failed;
}

bool stream_join(Call *call, int leading) {
    const Tensor *keys = call_tensor(call, leading);
    if (!keys->lazy)
        return stream_in_memory(call);
    Join *join = task_allocate_raw(call->task, sizeof *join);
    if (!join || !stream_load_argument(call, !leading))
        return false;
    Cut cut = {{{keys->shape.dims[0]}}, {(int64_t)block_elements_of(keys)}};
    *join = (Join){{call, {keys}, cut, count_pairs, finish_counting}, leading, cut.block[0]};
    for (int i = 0; i < SIDES; i++) {
        join->of_block.rows[i] = stream_hold(call->streamer);
        join->of_region.rows[i] = stream_hold(call->streamer);
    }
    if (!(join->before = stream_hold(call->streamer)) || call->task->failed)
        return false;
    size_t blocks = divide_up(tensor_count(keys), block_elements_of(keys));
    *join->before = (Tensor){DTYPE_INT64, {1, {(int64_t)blocks + 1}}};
    if (!tensor_allocate_zeros(call->task, join->before))
        return false;
    stream_queue(&join->pass);
    return true;
}
