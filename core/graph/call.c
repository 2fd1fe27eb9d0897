/* Turning a node into a call of its op. */
#include "core/base/clock.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/sparse/sparse.h"
#include "core/graph/evaluator.h"
#include "core/state/variable.h"
#include "core/stream/calls.h"

#include <assert.h>

const Source *source_of(const Evaluator *evaluator, const Node *node) {
    static const Source unknown = {.shape.rank = UNKNOWN, .is_typed = true};
    if (!node->read)
        return node->source;
    Reading **readings = evaluator->variables->readings;
    return readings ? &readings[node->read->index]->source : &unknown;
}

bool edge_check(const Evaluator *evaluator, const Edge *edge) {
    Task *task = evaluator->task;
    Outputs outputs = evaluator->outputs[edge->node->index];
    return edge->output < outputs.count || !outputs.tensors || edge->output == ALL_OUTPUTS ||
           task_fail(task, ERROR_BAD_VALUE, location_key(task, edge->location, "output"),
                     "there is no output %zu: %s gives %zu here, counted from 0", edge->output,
                     edge->node->op ? edge->node->op->name : "a tensor", outputs.count);
}

bool blame_position(Task *task, const Argument *argument, size_t position) {
    ErrorCode code = task->error.code;
    if (argument->kind != ARG_VALUES || (code != ERROR_BAD_DTYPE && code != ERROR_BAD_VALUE))
        return false;
    return task_reword(task, "%s: %s", operand_label(argument, position).text, task->error.detail);
}

bool read_source(const Evaluator *evaluator, const Node *node, DType dtype, bool is_guess) {
    const Source *source = source_of(evaluator, node);
    Run *run = evaluator->run;
    Tensor *tensor = evaluator->outputs[node->index].tensors;
    dtype = source->is_typed ? source->dtype : dtype;
    if (!source->read || tensor->lazy || (tensor->data && tensor->dtype == dtype))
        return true;
    if (run && !run_own_outputs(run, node))
        return false;
    double start = run ? clock_seconds() : 0;
    tensor = evaluator->outputs[node->index].tensors;
    tensor_release(tensor);
    tensor->dtype = dtype;
    bool done = source->read(source, evaluator->task, tensor, is_guess && !source->is_typed);
    if (run)
        run->reading_seconds += clock_seconds() - start;
    return done || blame_node(evaluator->task, node);
}

Want source_wanted(const Evaluator *evaluator, const Node *node, const Argument *argument,
                   const Edge *edge) {
    const KindTraits *kind = &kind_traits[argument->kind];
    const NodePlan *planned = &evaluator->nodes[node->index];
    return kind->shares_dtype
               ? (Want){planned->read_dtype, planned->dtype_is_guess}
               : (Want){operand_dtype(evaluator, node, argument, edge), !kind->dtype};
}

/* What is not wholly described, such as a placeholder, may yet turn out sparse. */
static bool check_form(Call *call, const Argument *argument, const Edge *edge,
                       const Tensor *operand, bool is_described) {
    const Shape *shape = &operand->shape;
    if (argument->kind == ARG_SPARSE && is_described && !operand->is_sparse)
        return task_fail(call->task, ERROR_BAD_VALUE, edge->location,
                         "%s is dense: expected a sparse tensor, such as {\"dense_shape\": [3], "
                         "\"indices\": [[0]], \"values\": [5]}, or the op dense_to_sparse",
                         argument->name);
    int max_rank = kind_traits[argument->kind].max_rank;
    return shape->rank <= max_rank ||
           task_fail(call->task, ERROR_BAD_SHAPE, edge->location, "%s has shape %s: expected %s",
                     argument->name, shape_label(shape).text,
                     max_rank == 0 ? "a single value" : "a number or a flat list");
}

/* What fits any of the dtypes fits one of the widest. The first one tried explains a failure. */
static bool read_as_any(const Evaluator *evaluator, const Node *literal, DTypeSet dtypes) {
    const DType widest[] = {literal->source->dtype, DTYPE_FLOAT64,      DTYPE_INT64,
                            DTYPE_UINT64,           DTYPE_BOOL,         DTYPE_STRING,
                            DTYPE_DATETIME_MICRO,   DTYPE_DATETIME_NANO};
    Task *task = evaluator->task;
    Error first = {0};
    for (size_t i = 0; i < COUNT_OF(widest); i++) {
        if (!dtype_in(widest[i], dtypes))
            continue;
        bool fits = read_source(evaluator, literal, widest[i], false);
        if (fits || task->error.code != ERROR_BAD_VALUE)
            return fits;
        first = first.code ? first : task->error;
        task_clear_error(task);
    }
    assert(first.code);
    return task_fail(task, first.code, first.location, "%s", first.detail);
}

/* A literal that waits for a variable's dtype must suit one that the op takes. A number's range can
 * be checked too, so `check` gets it as a float64. */
static bool gather_waiting_literal(const Evaluator *evaluator, const Node *node,
                                   const Argument *argument, const Edge *edge, Tensor *operand) {
    if (!read_as_any(evaluator, edge->node, op_accepted_dtypes(node->op)))
        return false;
    const Tensor *value = evaluator->outputs[edge->node->index].tensors;
    if (argument->kind == ARG_SCALAR && value->dtype == DTYPE_FLOAT64 && !value->is_sparse)
        *operand = tensor_share(value);
    return true;
}

static bool gather(Call *call, const Evaluator *evaluator, const Node *node,
                   const Argument *argument, const Edge *edge, Need need, Tensor *operand) {
    const KindTraits *kind = &kind_traits[argument->kind];
    const Source *source = source_of(evaluator, edge->node);
    const Tensor *input = edge_tensor(evaluator, edge);
    DType dtype = operand_dtype(evaluator, node, argument, edge);
    *operand = input ? tensor_described(input) : (Tensor){.shape.rank = UNKNOWN};
    operand->dtype = dtype;
    operand->is_sparse &= kind->takes_sparse;
    bool is_described = (input && (input->data || input->lazy)) || (source && source->read);
    if (!edge_check(evaluator, edge) || !check_form(call, argument, edge, operand, is_described))
        return false;
    if (!dtype && evaluator->graph->purpose == PURPOSE_CHECK && source && !source->is_typed)
        return gather_waiting_literal(evaluator, node, argument, edge, operand);
    if (!input || !dtype ||
        fusion_converts(evaluator->nodes[node->index].fusion, argument - node->op->arguments))
        return true;
    /* Planning must be brief, and a few bytes of a sparse tensor may be vast once it is dense. */
    if (need != NEED_ALL_VALUES && (kind->inference == INFER_IGNORES_VALUES || input->is_sparse))
        return true;

    Want want = source_wanted(evaluator, node, argument, edge);
    if (source && !read_source(evaluator, edge->node, want.dtype, want.is_guess))
        return false;
    input = edge_tensor(evaluator, edge); /* which reading may have moved */
    if (input->lazy && evaluator->run) {
        if (!gather_lazy(evaluator, node, argument, edge, operand))
            return false;
        input = edge_tensor(evaluator, edge);
    }
    if (!input->data)
        return true;
    *operand = tensor_share(input);
    if (operand->is_sparse && !kind->takes_sparse && !sparse_make_dense(call->task, operand, NULL))
        return false;
    if (kind->dtype == DTYPE_INT64)
        return (argument->keeps_int32 && operand->dtype == DTYPE_INT32) ||
               convert_to_indices(call->task, operand, edge->location);
    return convert_tensor(call->task, operand, want.dtype) &&
           convert_tensor(call->task, operand, dtype);
}

/* The usual operand of a run: the plan has checked it, and it needs no reading or converting. */
static bool is_ready(const Evaluator *evaluator, const Node *node, const Argument *argument,
                     const Tensor *input) {
    const NodePlan *planned = &evaluator->nodes[node->index];
    return evaluator->run && planned->is_settled && argument->kind == ARG_VALUE && input &&
           input->data && !input->is_sparse && input->dtype == planned->call_dtype &&
           input->dtype == planned->read_dtype;
}

bool call_open(Call *call, const Evaluator *evaluator, const Node *node, Need need) {
    Outputs outputs = evaluator->outputs[node->index];
    *call = (Call){.op = node->op,
                   .task = evaluator->task,
                   .dtype = evaluator->nodes[node->index].call_dtype,
                   .outputs = outputs.tensors,
                   .output_count = outputs.count};
    Tensor *next = evaluator->operands;
    for (size_t i = 0, count = op_argument_count(node->op); i < count; i++) {
        const Binding *binding = graph_binding(evaluator->graph, node, i);
        call->operands[i] = binding->operand;
        call->operands[i].tensors = next;
        const Argument *argument = &node->op->arguments[i];
        for (size_t j = 0; j < binding->operand.count; j++, next++) {
            const Tensor *input = edge_tensor(evaluator, &binding->edges[j]);
            if (is_ready(evaluator, node, argument, input))
                *next = tensor_share(input);
            else if (!gather(call, evaluator, node, argument, &binding->edges[j], need, next))
                return blame_position(call->task, argument, j);
        }
    }
    return true;
}

void call_close(Call *call, const Evaluator *evaluator) {
    Tensor *next = evaluator->operands;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        for (size_t j = 0; j < call->operands[i].count; j++)
            tensor_release(next++);
}

typedef enum Knowledge { KNOWS_TOO_LITTLE, KNOWS_ENOUGH, KNOWS_ALL } Knowledge;

static Knowledge knowledge_of(const Call *call) {
    Knowledge knowledge = KNOWS_ALL;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        const KindTraits *kind = &kind_traits[call->op->arguments[i].kind];
        for (size_t j = 0; j < call->operands[i].count; j++) {
            const Tensor *operand = &call->operands[i].tensors[j];
            if ((operand->shape.rank == UNKNOWN && !call->op->takes_unknown_rank) ||
                (!operand->data && kind->inference == INFER_NEEDS_VALUES))
                return KNOWS_TOO_LITTLE;
            if (!shape_is_known(&operand->shape) ||
                (!operand->data && kind->inference == INFER_USES_VALUES))
                knowledge = KNOWS_ENOUGH;
        }
    }
    return knowledge;
}

static bool check_arguments(Call *call) {
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const Argument *argument = &call->op->arguments[i];
        if (!argument->check)
            continue;
        const KindTraits *kind = &kind_traits[argument->kind];
        const Tensor *given = call_tensor(call, i);
        bool is_ready =
            kind->is_attribute || (given && given->shape.rank != UNKNOWN &&
                                   (given->data || kind->inference != INFER_NEEDS_VALUES));
        if (is_ready && !argument->check(call, i))
            return false;
    }
    return true;
}

/* Of the arguments that set a result's size, the one that holds the largest value. */
static const Location *location_of_size(const Call *call) {
    const Location *location = NULL;
    int64_t largest = 0;
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const Tensor *sizes = call->op->arguments[i].sets_size ? call_tensor(call, i) : NULL;
        for (size_t j = 0, count = sizes && sizes->data ? tensor_count(sizes) : 0; j < count; j++) {
            if (tensor_index(sizes, j) >= largest) {
                largest = tensor_index(sizes, j);
                location = call->operands[i].location;
            }
        }
    }
    return location;
}

/* An output that is lazy, or is never built, may be larger than memory. */
typedef enum SizeLimit { MUST_FIT_MEMORY, MUST_BE_COUNTABLE } SizeLimit;

static bool check_output_sizes(const Call *call, SizeLimit limit) {
    for (size_t i = 0; i < call->output_count; i++) {
        const Tensor *output = &call->outputs[i];
        if (limit == MUST_BE_COUNTABLE && shape_is_countable(&output->shape))
            continue;
        if (!tensor_check_size(call->task, output)) {
            call->task->error.location = location_of_size(call);
            return false;
        }
    }
    return true;
}

/* A variable may outgrow memory, as long as nobody asks for all of it. */
static bool fail_vast_variable(const Call *call) {
    return task_reword(
        call->task,
        "the result of %s is the whole variable, and %s. The write needs none of it: "
        "use only its shape, or leave it unused",
        call->op->name, call->task->error.detail);
}

bool call_check_sizes(const Call *call, const Evaluator *evaluator, const Node *node) {
    if (call->variable && evaluator->order->nodes[node->index].is_result_unused)
        return check_output_sizes(call, MUST_BE_COUNTABLE);
    return check_output_sizes(call, MUST_FIT_MEMORY) ||
           (call->op->writes == WRITES_PART && fail_vast_variable(call));
}

bool call_infer(Call *call, const Evaluator *evaluator, const Node *node) {
    const Op *op = call->op;
    Knowledge knowledge = knowledge_of(call);
    call->is_settled = knowledge == KNOWS_ALL;
    for (size_t i = 0; i < call->output_count; i++)
        tensor_release(&call->outputs[i]);
    bool done = (op->outputs[0].is_list || call_set_output_count(call, op_output_count(op))) &&
                check_arguments(call) && (knowledge == KNOWS_TOO_LITTLE || op->infer(call));
    if (done && knowledge == KNOWS_TOO_LITTLE && call->variable) {
        /* Its next writer knows no more. */
        tensor_release(&call->variable->now);
        call->variable->now = *call->outputs;
        call->variable->exists = true;
    }
    evaluator->outputs[node->index] = (Outputs){call->outputs, call->output_count};
    bool may_be_lazy = evaluator->graph->streams && op_streams(op);
    return done && (may_be_lazy ? check_output_sizes(call, MUST_BE_COUNTABLE)
                                : call_check_sizes(call, evaluator, node));
}
