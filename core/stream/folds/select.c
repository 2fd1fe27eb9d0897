/* Each block's leaders join those so far, which come first and so win ties. */
#include "core/stream/folds/select.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/move/parts.h"
#include "core/drivers/reduce/extremes.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"
#include "core/stream/folds/fold.h"
#include "core/stream/reshape.h"

enum { VALUES, POSITIONS, PAIR };

typedef struct Selection {
    Folding folding;
    Sort sort;
    int64_t count;
    bool is_flattened; /* the sort is of all the input's elements, whose blocks come in any order */
} Selection;

typedef struct Picking {
    const Tensor *input, *picks;
    Tensor *output;
    int axis;
} Picking;

static bool pick_piece(void *context, size_t begin, size_t end) {
    const Picking *job = context;
    const Shape *shape = &job->input->shape;
    size_t inner = shape_product(shape, job->axis + 1, shape->rank);
    size_t from = (size_t)shape->dims[job->axis] * inner;
    size_t to = (size_t)job->picks->shape.dims[job->axis] * inner;
    for (size_t i = begin; i < end; i++) {
        size_t at = i / to * from + (size_t)tensor_index(job->picks, i) * inner + i % inner;
        copy_item(tensor_at(job->output, i), tensor_at(job->input, at),
                  dtype_size(job->input->dtype));
    }
    return true;
}

/* Sets `output` to the elements at `picks` along an axis. */
static bool pick_along(Task *task, const Tensor *input, int axis, const Tensor *picks,
                       Tensor *output) {
    *output = (Tensor){input->dtype, picks->shape};
    return tensor_allocate(task, output) &&
           parallel_for(task, tensor_count(picks), grain_for(8), pick_piece,
                        &(Picking){input, picks, output, axis}) &&
           (input->dtype != DTYPE_STRING || tensor_own_strings(task, output));
}

static bool find_leaders(const Selection *self, const Tensor *input, Tensor leaders[PAIR]) {
    Task *task = self->folding.call->task;
    Tensor *positions = &leaders[POSITIONS];
    Sort sort = self->sort;
    sort.input = input;
    sort.values = NULL;
    sort.indices = positions;
    *positions = (Tensor){DTYPE_INT64, input->shape};
    if (self->count < input->shape.dims[sort.axis])
        positions->shape.dims[sort.axis] = self->count;
    return tensor_allocate(task, positions) &&
           (self->count == 1
                ? find_extremes(task, input, sort.axis, sort.descending, !sort.nan_first, positions)
                : sort_tensor(task, &sort)) &&
           pick_along(task, input, sort.axis, positions, &leaders[VALUES]);
}

static void release_pair(Tensor pair[PAIR]) {
    tensor_release(&pair[VALUES]);
    tensor_release(&pair[POSITIONS]);
}

/* Of flat lists. */
static bool sort_by_position(Task *task, Tensor pair[PAIR]) {
    Tensor order = tensor_described(&pair[POSITIONS]);
    bool done = tensor_allocate(task, &order) &&
                sort_tensor(task, &(Sort){&pair[POSITIONS], .indices = &order});
    for (size_t i = 0; done && i < PAIR; i++) {
        Tensor before = pair[i];
        done = pick_along(task, &before, 0, &order, &pair[i]);
        tensor_release(&before);
    }
    tensor_release(&order);
    return done;
}

static bool merge_leaders(const Selection *self, Tensor so_far[PAIR], const Tensor latest[PAIR]) {
    Task *task = self->folding.call->task;
    int axis = self->sort.axis;
    Tensor both[PAIR] = {0}, leaders[PAIR] = {0}, positions = {0};
    bool done = true;
    for (size_t i = 0; done && i < PAIR; i++) {
        both[i] = tensor_described(&so_far[i]);
        both[i].shape.dims[axis] += latest[i].shape.dims[axis];
        done = parts_join(task, (Tensor[]){so_far[i], latest[i]}, 2, axis, &both[i]);
    }
    done = done && (!self->is_flattened || sort_by_position(task, both)) &&
           find_leaders(self, &both[VALUES], leaders) &&
           pick_along(task, &both[POSITIONS], axis, &leaders[POSITIONS], &positions);
    release_pair(so_far);
    release_pair(both);
    tensor_release(&leaders[POSITIONS]);
    so_far[VALUES] = leaders[VALUES];
    so_far[POSITIONS] = positions;
    return done;
}

/* Makes the positions in a block count from the start of the whole. */
static void place_leaders(const Selection *self, const Region *region, const Tensor *positions) {
    const Shape *whole = &self->folding.inputs[0]->shape;
    int64_t *at = positions->data;
    for (size_t i = 0, count = tensor_count(positions); i < count; i++)
        at[i] = self->is_flattened ? (int64_t)offset_in_whole(whole, region, (size_t)at[i])
                                   : at[i] + region->axes[self->sort.axis].start;
}

static bool take_leaders(const Selection *self, Part *part, const Region *region,
                         const Tensor *block) {
    size_t outputs = self->folding.call->output_count;
    Tensor latest[PAIR] = {0}, *leaders = part->taken ? latest : part->state;
    bool done = find_leaders(self, block, leaders);
    if (done)
        place_leaders(self, region, &leaders[POSITIONS]);
    done = done && (leaders != latest || merge_leaders(self, part->state, latest));
    release_pair(latest);
    for (size_t i = 0; done && part->is_ending && i < outputs; i++)
        tensor_view(&part->results[i], &part->state[PAIR - outputs + i], 0);
    return done;
}

/* A block may hold few rows of many lines. The position of one leader needs no merging then: each
 * line keeps its least key, and takes the rows in turn. */

enum { KEYS = VALUES, MIN_ABREAST = 16 };

typedef struct Race {
    Order order;
    const Tensor *block;
    size_t first_row, rows, inner;
    uint64_t *least;
    int64_t *positions;
} Race;

static bool race_lines(void *context, size_t begin, size_t end) {
    const Race *race = context;
    uint64_t keys[KEY_BLOCK];
    for (size_t line = begin, width; line < end; line += width) {
        size_t column = line % race->inner, start = (line - column) * race->rows + column;
        width = min_size(KEY_BLOCK, min_size(end - line, race->inner - column));
        if (race->first_row == 0)
            memset(race->least + line, 0xff, width * sizeof *keys);
        for (size_t row = 0; row < race->rows; row++) {
            order_kernels()->keys(&race->order, keys,
                                  tensor_at(race->block, start + row * race->inner), 1, width);
            order_kernels()->keep_least(race->least + line, race->positions + line, keys, 1, width,
                                        race->first_row + row);
        }
    }
    return true;
}

static bool take_abreast(const Selection *self, Part *part, const Tensor *block, size_t inner) {
    Task *task = self->folding.call->task;
    Tensor *keys = &part->state[KEYS], *positions = &part->state[POSITIONS];
    if (part->taken == 0) {
        *keys = *positions = tensor_described(part->results);
        if (!tensor_allocate(task, keys) || !tensor_allocate_zeros(task, positions))
            return false;
    }
    Race race = {order_of(block->dtype, self->sort.descending, self->sort.nan_first),
                 block,
                 part->taken,
                 (size_t)block->shape.dims[self->sort.axis],
                 inner,
                 keys->data,
                 positions->data};
    if (part->is_ending)
        tensor_view(part->results, positions, 0);
    return parallel_for(task, tensor_count(keys), max_size(KEY_BLOCK / 4, grain_for(race.rows)),
                        race_lines, &race);
}

/* Every block of a part has the same lines, and so goes the same way. */
static bool take_block(Folding *folding, Part *part, const Region *region, const Tensor *block) {
    const Selection *self = (Selection *)folding;
    if (self->is_flattened) {
        Tensor flat = *block;
        flat.shape = (Shape){1, {(int64_t)tensor_count(block)}};
        return take_leaders(self, part, region, &flat);
    }
    size_t inner = shape_product(&block->shape, self->sort.axis + 1, block->shape.rank);
    bool goes_abreast =
        folding->call->output_count == 1 && block->dtype != DTYPE_STRING && inner >= MIN_ABREAST;
    return goes_abreast ? take_abreast(self, part, block, inner)
                        : take_leaders(self, part, region, block);
}

bool stream_first_ranks(Call *call, Sort sort, int64_t count) {
    const Tensor *input = sort.input->shape.rank == 1 ? before_reshaping(sort.input) : sort.input;
    bool is_flattened = input != sort.input;
    Selection *self =
        folding_new(call, input, is_flattened ? EVERY_AXIS : (AxisSet)1 << sort.axis, sizeof *self);
    if (!self)
        return false;
    self->sort = sort;
    self->count = count;
    self->is_flattened = is_flattened;
    self->folding.least[sort.axis] = count; /* or merging would cost more than selecting */
    self->folding.state_size =
        max_size(dtype_size(call->dtype), sizeof(uint64_t)) + sizeof(int64_t);
    self->folding.take = take_block;
    return stream_fold(&self->folding);
}
