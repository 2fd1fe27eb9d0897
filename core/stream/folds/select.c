/* Each block's leaders join those so far, which come first and so win ties. */
#include "core/stream/folds/select.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/move/parts.h"
#include "core/drivers/reduce/extremes.h"
#include "core/runtime/pool.h"
#include "core/stream/fold.h"

enum { VALUES, POSITIONS, PAIR };

typedef struct Selection {
    Folding folding;
    Sort sort;
    int64_t count;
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
    done = done && find_leaders(self, &both[VALUES], leaders) &&
           pick_along(task, &both[POSITIONS], axis, &leaders[POSITIONS], &positions);
    release_pair(so_far);
    release_pair(both);
    tensor_release(&leaders[POSITIONS]);
    so_far[VALUES] = leaders[VALUES];
    so_far[POSITIONS] = positions;
    return done;
}

static bool take_leaders(Folding *folding, Part *part, const Region *region, const Tensor *block) {
    (void)region;
    const Selection *self = (Selection *)folding;
    Tensor latest[PAIR] = {0};
    bool done = find_leaders(self, block, part->taken ? latest : part->state);
    if (done && part->taken) {
        for (size_t i = 0, count = tensor_count(&latest[POSITIONS]); i < count; i++)
            ((int64_t *)latest[POSITIONS].data)[i] += (int64_t)part->taken;
        done = merge_leaders(self, part->state, latest);
    }
    release_pair(latest);
    for (size_t i = 0, count = folding->call->output_count; done && part->is_ending && i < count;
         i++)
        tensor_view(&part->results[i], &part->state[PAIR - count + i], 0);
    return done;
}

bool stream_first_ranks(Call *call, Sort sort, int64_t count) {
    Selection *self = folding_new(call, sort.input, (AxisSet)1 << sort.axis, sizeof *self);
    if (!self)
        return false;
    self->sort = sort;
    self->count = count;
    self->folding.least[sort.axis] = count; /* or merging would cost more than selecting */
    self->folding.state_size = dtype_size(call->dtype) + sizeof(int64_t);
    self->folding.take = take_leaders;
    return stream_fold(&self->folding);
}
