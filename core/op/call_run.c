/* Running a call that has been inferred. */
#include "core/op/op.h"

/* The buffer that holds the bytes of every string operand, if one does. */
static Buffer *common_strings(const Call *call) {
    Buffer *common = NULL;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            const Tensor *operand = &call->operands[i].tensors[j];
            if (operand->dtype != DTYPE_STRING || operand->lazy)
                continue;
            if (common && common != operand->buffer->strings)
                return NULL;
            common = operand->buffer->strings;
        }
    }
    return common;
}

/* Ops move string elements as plain bytes. This keeps alive what the copies point at. */
static bool keep_strings(const Call *call) {
    for (size_t i = 0; i < call->output_count; i++) {
        Tensor *output = &call->outputs[i];
        if (output->dtype != DTYPE_STRING || !output->buffer || output->buffer->strings)
            continue;
        output->buffer->strings = buffer_retain(common_strings(call));
        if (!output->buffer->strings && !tensor_own_strings(call->task, output))
            return false;
    }
    return true;
}

static bool run_op(Call *call) {
    if (call->variable)
        return call->op->run(call);
    size_t empty = 0, ready = 0;
    for (size_t i = 0; i < call->output_count; i++) {
        const Tensor *output = &call->outputs[i];
        empty += shape_is_known(&output->shape) && shape_count(&output->shape) == 0;
        ready += output->data != NULL; /* inference can know a value, as that of `shape` */
    }
    if (ready == call->output_count)
        return true;
    if (empty < call->output_count)
        return call->op->run(call);
    for (size_t i = 0; i < call->output_count; i++)
        if (!call_allocate(call, i))
            return false;
    return true;
}

bool call_run(Call *call) {
    return run_op(call) && keep_strings(call);
}
