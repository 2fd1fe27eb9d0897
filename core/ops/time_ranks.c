/* NaT is the least int64. Where it must be the greatest, taking 1 from everything wraps it there.
 */
#include "core/ops/time_ranks.h"

#include "core/drivers/elementwise/elementwise.h"
#include "core/kernels/reduce/reduce.h"
#include "core/ops/text_ranks.h"
#include "core/runtime/pool.h"
#include "core/tensor/time.h"

static bool has_no_nat(void *context, size_t begin, size_t end) {
    const int64_t *ticks = context;
    uint64_t found = 0;
    for (size_t i = begin; i < end; i++) /* only NaT and its negative both have a sign */
        found |= (uint64_t)ticks[i] & -(uint64_t)ticks[i];
    return found >> 63 == 0;
}

/* Replaces an int64 tensor. */
static bool add_to_all(Task *task, Tensor *tensor, int64_t amount) {
    if (amount == 0)
        return true;
    Tensor before = *tensor, addend = {DTYPE_INT64, .data = &amount};
    bool done = tensor_allocate(task, tensor) && tensor_add(task, tensor, &before, &addend);
    tensor_release(&before);
    return done;
}

bool run_on_ticks(Call *call, bool (*run)(Call *call), int gap, bool skips_nat) {
    Task *task = call->task;
    const Tensor *input = call->operands->tensors;
    size_t count = tensor_count(input);
    if (count == 0 && gap == NO_ARGUMENT)
        return call_allocate(call, 0) && tensor_fill(task, call->outputs, &(int64_t){NAT});
    int64_t bias = (call->op->variant == REDUCE_MAX) != skips_nat &&
                   !parallel_for(task, count, PIECE_ELEMENTS, has_no_nat, input->data);

    Call on_ticks = *call;
    Tensor ticks = tensor_share(input);
    uint64_t empty = (uint64_t)NAT;
    Tensor empty_value = {DTYPE_INT64, .data = &empty};
    on_ticks.dtype = ticks.dtype = call->outputs->dtype = DTYPE_INT64;
    on_ticks.operands->tensors = &ticks;
    if (gap != NO_ARGUMENT) {
        empty = (call_tensor(call, gap) ? (uint64_t)call_integer(call, gap) : empty) - bias;
        on_ticks.operands[gap] = (Operand){.tensors = &empty_value, .count = 1};
    }
    bool done =
        add_to_all(task, &ticks, -bias) && run(&on_ticks) && add_to_all(task, call->outputs, bias);
    call->outputs->dtype = call->dtype;
    tensor_release(&ticks);
    return done;
}
