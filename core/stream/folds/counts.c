#include "core/stream/folds/counts.h"

#include "core/drivers/elementwise/elementwise.h"
#include "core/kernels/reduce/reduce.h"
#include "core/stream/folds/fold.h"
#include "core/stream/reshape.h"

typedef struct Counting {
    Folding folding;
    int bins_argument;
} Counting;

static bool take_counts(Folding *folding, Part *part, const Region *region, const Tensor *blocks) {
    (void)region;
    int argument = ((Counting *)folding)->bins_argument;
    Call call = *folding->call;
    Tensor bins = {DTYPE_INT64, .data = call.outputs->shape.dims}, counts = {0};
    if (argument)
        call.operands[argument] = (Operand){.tensors = &bins, 1};
    const Tensor *given[MAX_ARGUMENTS] = {blocks, folding->inputs[1] ? &blocks[1] : NULL};
    bool done = call_on_blocks(&call, given, part->taken ? &counts : part->state) &&
                (part->taken == 0 || tensor_add_to(call.task, part->state, &counts));
    tensor_release(&counts);
    if (done)
        part_give_state(part, 1);
    return done;
}

bool stream_counts(Call *call, const Tensor *ids, int bins_argument) {
    const Tensor *input = ids ? call_tensor(call, 0) : before_reshaping(call_tensor(call, 0));
    Counting *self = folding_new(call, input, EVERY_AXIS, sizeof *self);
    if (!self)
        return false;
    self->bins_argument = bins_argument;
    self->folding.inputs[1] = ids;
    self->folding.take = take_counts;
    return stream_fold(&self->folding);
}

/* The state is the least and the greatest. */
static bool take_extremes(Folding *folding, Part *part, const Region *region, const Tensor *block) {
    (void)region;
    Task *task = folding->call->task;
    Tensor *extremes = part->state;
    if (part->taken == 0) {
        *extremes = (Tensor){block->dtype, {1, {2}}};
        if (!tensor_allocate(task, extremes))
            return false;
    }
    for (size_t i = 0; i < 2; i++) {
        const Reducer *reducer = reduce_kernels()->of[block->dtype][false][REDUCE_MIN + i];
        Element room[2];
        Tensor rivals = {block->dtype, {1, {part->taken ? 2 : 1}}, room};
        Tensor best = {block->dtype, .data = tensor_at(extremes, i)};
        memcpy(tensor_at(&rivals, 1), best.data, dtype_size(block->dtype));
        if (!reduce(task, reducer, block, EVERY_AXIS, &(Tensor){block->dtype, .data = room},
                    NULL) ||
            !reduce(task, reducer, &rivals, EVERY_AXIS, &best, NULL))
            return false;
    }
    return !part->is_ending ||
           call_on_blocks(folding->call, (const Tensor *[MAX_ARGUMENTS]){extremes}, part->results);
}

bool stream_from_extremes(Call *call) {
    Folding *folding =
        folding_new(call, before_reshaping(call_tensor(call, 0)), EVERY_AXIS, sizeof *folding);
    if (!folding)
        return false;
    folding->take = take_extremes;
    return stream_fold(folding);
}
