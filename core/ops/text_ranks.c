#include "core/ops/text_ranks.h"

#include "core/drivers/sort/sort.h"
#include "core/runtime/pool.h"

typedef struct Ranked {
    Tensor texts; /* flat, and borrowed */
    Tensor order; /* their positions, from the least to the greatest */
    Tensor ranks, picked;
    Text gap, *results;
} Ranked;

static bool note_ranks(void *context, size_t begin, size_t end) {
    const Ranked *ranked = context;
    const int64_t *order = ranked->order.data;
    for (size_t i = begin; i < end; i++)
        ((int64_t *)ranked->ranks.data)[order[i]] = (int64_t)i + 1;
    return true;
}

static bool find_ranks(Task *task, Ranked *ranked) {
    size_t count = tensor_count(&ranked->texts);
    return tensor_allocate(task, &ranked->order) && tensor_allocate(task, &ranked->ranks) &&
           (count == 0 || sort_tensor(task, &(Sort){&ranked->texts, .indices = &ranked->order})) &&
           parallel_for(task, count, grain_for(4), note_ranks, ranked);
}

static bool look_up_ranks(void *context, size_t begin, size_t end) {
    const Ranked *ranked = context;
    const Text *texts = ranked->texts.data;
    const int64_t *order = ranked->order.data, *picked = ranked->picked.data;
    int64_t last = ranked->texts.shape.dims[0];
    for (size_t i = begin; i < end; i++)
        ranked->results[i] =
            picked[i] >= 1 && picked[i] <= last ? texts[order[picked[i] - 1]] : ranked->gap;
    return true;
}

bool run_on_ranks(Call *call, bool (*run)(Call *call), int gap) {
    if (call->dtype != DTYPE_STRING)
        return run(call);
    if (!call_allocate(call, 0))
        return false;
    const Tensor *input = call->operands->tensors;
    Shape flat = {1, {(int64_t)tensor_count(input)}};
    Ranked ranked = {.texts = {DTYPE_STRING, flat, input->data},
                     .order = {DTYPE_INT64, flat},
                     .ranks = {DTYPE_INT64, input->shape},
                     .picked = {DTYPE_INT64, call->outputs->shape},
                     .gap = text_of(""),
                     .results = call->outputs->data};

    Call on_ranks = *call;
    on_ranks.dtype = DTYPE_INT64;
    on_ranks.operands->tensors = &ranked.ranks;
    on_ranks.outputs = &ranked.picked;
    if (gap != NO_ARGUMENT && call_tensor(call, gap)) {
        ranked.gap = *(const Text *)call_tensor(call, gap)->data;
        on_ranks.operands[gap].count = 0;
    }

    bool done =
        find_ranks(call->task, &ranked) && run(&on_ranks) &&
        parallel_for(call->task, tensor_count(call->outputs), grain_for(4), look_up_ranks, &ranked);
    tensor_release(&ranked.order);
    tensor_release(&ranked.ranks);
    tensor_release(&ranked.picked);
    return done;
}
