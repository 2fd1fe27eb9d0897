#include "core/stream/calls.h"

#include "core/runtime/budget.h"
#include "core/stream/internal.h"
#include "core/stream/map.h"

#include <assert.h>

enum { SPARE_SHARE = 8 }; /* of the budget, for blocks */

/* Whether an elementwise op's result would leave the run too little memory to go on with. */
static bool would_crowd(const Call *call, size_t elements) {
    const Op *op = call->op;
    if (!op->block && op->stream != stream_elementwise && op->stream != stream_first_elementwise)
        return false;
    size_t bytes = saturating_multiply(elements, dtype_size(call->outputs->dtype));
    return saturating_add(call->task->held, bytes) > budget_limit() - budget_limit() / SPARE_SHARE;
}

bool call_should_stream(const Call *call, bool may_expand) {
    bool has_lazy = false, may_have_elements = false;
    size_t taken = 0, given = 0;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            has_lazy |= call->operands[i].tensors[j].lazy != NULL;
            taken = saturating_add(taken, tensor_count(&call->operands[i].tensors[j]));
        }
    }
    for (size_t i = 0; i < call->output_count; i++) {
        const Shape *shape = &call->outputs[i].shape;
        may_have_elements |= !shape_is_known(shape) || shape_count(shape) > 0;
        given = max_size(given, shape_is_known(shape) ? shape_count(shape) : 0);
    }
    return op_streams(call->op) && may_have_elements &&
           (has_lazy || (may_expand && given > block_elements() &&
                         (given / 2 > taken || would_crowd(call, given))));
}

static Tensor *operands_of(const Call *call, size_t argument) {
    return (Tensor *)call->operands[argument].tensors; /* a kept call's own */
}

/* Gives the copy references of its own to `count` tensors. NULL on failure. */
static Tensor *share_all(Task *task, const Tensor *tensors, size_t count) {
    Tensor *copies = task_allocate_raw(task, count * sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = tensor_share(&tensors[i]);
        if (copies[i].lazy)
            copies[i].lazy->readers++;
    }
    return copies;
}

static KeptCall *keep_call(Streamer *streamer, const Call *call, const Location *location) {
    Task *task = streamer->task;
    KeptCall *kept = task_allocate_raw(task, sizeof *kept);
    if (!kept)
        return NULL;
    *kept = (KeptCall){*call, location, .next = streamer->calls};
    streamer->calls = kept;
    Call *copy = &kept->call;
    copy->streamer = streamer;
    for (Operand *operand = copy->operands; operand < copy->operands + MAX_ARGUMENTS; operand++)
        if (!(operand->tensors = share_all(task, operand->tensors, operand->count)))
            operand->count = 0;
    if (!(copy->outputs = share_all(task, call->outputs, call->output_count)))
        copy->output_count = 0;
    return task->failed ? NULL : kept;
}

void kept_call_release(KeptCall *kept) {
    Call *call = &kept->call;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        for (size_t j = 0; j < call->operands[i].count; j++)
            tensor_release(&operands_of(call, i)[j]);
    for (size_t i = 0; i < call->output_count; i++)
        tensor_release(&call->outputs[i]);
}

static void note_origin(Call *call) {
    const Tensor *input = call_tensor(call, 0);
    Lazy *output = call->outputs->lazy;
    if (output && input->lazy && output != input->lazy)
        output->origin = input->lazy->load ? input : input->lazy->origin;
}

Call *stream_call(Streamer *streamer, const Call *call, const Location *location) {
    KeptCall *kept = keep_call(streamer, call, location);
    if (!kept || !(call->op->stream ? call->op->stream : stream_elementwise)(&kept->call))
        return NULL;
    if (call->op->selects)
        note_origin(&kept->call);
    return &kept->call;
}

bool stream_is_waiting(const Call *streamed) {
    return ((const KeptCall *)streamed)->passes > 0;
}

bool stream_take_outputs(Call *streamed, Tensor *outputs) {
    bool has_lazy = false;
    for (size_t i = 0; i < streamed->output_count; i++) {
        Tensor *output = &streamed->outputs[i];
        assert(shape_is_known(&output->shape));
        if (tensor_count(output) == 0 && !output->buffer) {
            tensor_release(output);
            if (!tensor_allocate(streamed->task, output))
                return false;
        }
        has_lazy |= output->lazy != NULL;
        tensor_release(&outputs[i]);
        outputs[i] = tensor_share(output);
    }
    if (!has_lazy)
        kept_call_release((KeptCall *)streamed);
    return true;
}

bool blame_call(const Call *call) {
    if (!call->task->error.location)
        call->task->error.location = ((const KeptCall *)call)->location;
    return false;
}

bool error_has_advice(const Error *error) {
    return strstr(error->detail, ". ") != NULL;
}

bool blame_size_on(Task *task, const Op *op) {
    const Error *error = &task->error;
    Label own = {""};
    label_append(&own, "%s cannot run ", op->name);
    if (error->code != ERROR_TOO_LARGE || strstr(error->detail, own.text) == error->detail)
        return false;
    if (error_has_advice(error))
        return task_reword(task, "in %s, %s", op->name, error->detail);
    return task_reword(
        task, "%s cannot run block by block here, and %s. Give it a slice, or reduce first",
        op->name, error->detail);
}

bool stream_load_argument(Call *call, int argument) {
    for (size_t i = 0; i < call->operands[argument].count; i++)
        if (!stream_load(call->streamer, &operands_of(call, (size_t)argument)[i]))
            return false;
    return true;
}

/* An argument's `check` has seen no values if they were lazy, and `run` may rely on it. */
bool stream_in_memory(Call *call) {
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const Argument *argument = &call->op->arguments[i];
        bool is_unchecked = argument->check && call_tensor(call, i) && call_tensor(call, i)->lazy;
        if (!stream_load_argument(call, i) || (is_unchecked && !argument->check(call, i)))
            return false;
    }
    return call_on_blocks(call, (const Tensor *[MAX_ARGUMENTS]){0}, call->outputs);
}

bool call_on_blocks(const Call *call, const Tensor *const given[MAX_ARGUMENTS], Tensor *outputs) {
    Call part = *call;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        part.operands[i].tensors = given[i] ? given[i] : part.operands[i].tensors;
    part.outputs = outputs;
    part.is_settled = true;
    bool done = call_set_output_count(&part, part.output_count) && call->op->infer(&part);
    assert(part.outputs == outputs);
    for (size_t i = 0; done && i < part.output_count; i++)
        done = tensor_check_size(call->task, &outputs[i]);
    return done && call_run(&part);
}
