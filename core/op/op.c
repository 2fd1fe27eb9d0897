#include "core/op/op.h"

enum { MAX_LIST_OUTPUTS = 100000 };

const KindTraits kind_traits[ARG_KIND_COUNT] = {
    [ARG_VALUE] = {"tensor", .shares_dtype = true, .max_rank = MAX_RANK},
    [ARG_VALUES] = {"tensors", .shares_dtype = true, .max_rank = MAX_RANK},
    [ARG_SCALAR] = {"scalar", .shares_dtype = true, .inference = INFER_USES_VALUES},
    [ARG_SPARSE] = {"sparse", .shares_dtype = true, .takes_sparse = true, .max_rank = MAX_RANK},
    [ARG_AS_IS] = {"tensor", .shares_dtype = true, .takes_sparse = true, .max_rank = MAX_RANK},
    [ARG_TENSOR] = {"tensor", .max_rank = MAX_RANK},
    [ARG_INDICES] = {"indices", .dtype = DTYPE_INT64, .max_rank = MAX_RANK,
                     .inference = INFER_USES_VALUES},
    [ARG_INTEGER] = {"integer", .dtype = DTYPE_INT64, .inference = INFER_NEEDS_VALUES},
    [ARG_INTEGERS] = {"integers", .dtype = DTYPE_INT64, .max_rank = 1,
                      .inference = INFER_NEEDS_VALUES},
    [ARG_REAL] = {"number", .dtype = DTYPE_FLOAT64, .inference = INFER_NEEDS_VALUES},
    [ARG_REALS] = {"numbers", .dtype = DTYPE_FLOAT64, .max_rank = 1,
                   .inference = INFER_NEEDS_VALUES},
    [ARG_FLAG] = {"flag", .is_attribute = true},
    [ARG_CHOICE] = {"choice", .is_attribute = true},
    [ARG_TEXT] = {"text", .is_attribute = true},
    [ARG_SHAPE] = {"shape", .is_attribute = true},
};

size_t op_argument_count(const Op *op) {
    size_t count = 0;
    while (count < MAX_ARGUMENTS && op->arguments[count].name)
        count++;
    return count;
}

size_t op_output_count(const Op *op) {
    size_t count = 1;
    while (count < MAX_NAMED_OUTPUTS && op->outputs[count].name)
        count++;
    return count;
}

int op_first_tensor(const Op *op) {
    for (int i = 0; i < (int)op_argument_count(op); i++)
        if (!kind_traits[op->arguments[i].kind].is_attribute)
            return i;
    return -1;
}

Label operand_label(const Argument *argument, size_t position) {
    Label label = {""};
    label_append(&label, "%s", argument->name);
    if (argument->kind == ARG_VALUES)
        label_append(&label, "[%zu]", position);
    return label;
}

bool call_set_output_count(Call *call, size_t count) {
    if (count > MAX_LIST_OUTPUTS)
        return task_fail(call->task, ERROR_TOO_LARGE, NULL,
                         "%s would give %zu tensors, and the limit is %d", call->op->name, count,
                         MAX_LIST_OUTPUTS);
    if (!call->outputs || count != call->output_count) {
        Tensor *outputs = task_allocate_raw(call->task, count * sizeof *outputs);
        if (!outputs)
            return false;
        call->outputs = outputs;
        call->output_count = count;
    }
    for (size_t i = 0; i < count; i++) {
        const Output *output = &call->op->outputs[call->op->outputs[0].is_list ? 0 : i];
        call->outputs[i] = (Tensor){
            output->dtype ? output->dtype : call->dtype, {UNKNOWN}, .is_sparse = output->is_sparse};
    }
    return true;
}

Tensor *call_allocate(Call *call, size_t output) {
    return tensor_allocate(call->task, &call->outputs[output]) ? &call->outputs[output] : NULL;
}
