/* Turning a node into a call of its op. */
#include "core/clock.h"
#include "core/convert.h"
#include "core/graph/steps.h"
#include "core/sparse.h"
#include "core/state/variable.h"

const Tensor *edge_tensor(const Edge *edge) {
    const Node *node = edge->node;
    return edge->output < node->output_count ? &node->outputs[edge->output] : NULL;
}

bool edge_check(Task *task, const Edge *edge) {
    const Node *node = edge->node;
    return !node->outputs || edge->output == ALL_OUTPUTS || edge_tensor(edge) ||
           task_fail(task, ERROR_BAD_VALUE, place_key(task, edge->place, "output"),
                     "there is no output %zu: %s gives %zu here, counted from 0", edge->output,
                     node->op ? node->op->name : "a tensor", node->output_count);
}

bool read_source(Graph *graph, Node *node, DType dtype, bool is_guess) {
    Source *source = node->source;
    Tensor *tensor = node->outputs;
    dtype = source->is_typed ? source->dtype : dtype;
    if (!source->read || (tensor->data && tensor->dtype == dtype))
        return true;
    double start = clock_seconds();
    tensor_release(tensor);
    tensor->dtype = dtype;
    bool done = source->read(source, graph->task, tensor, is_guess && !source->is_typed);
    graph->reading_seconds += clock_seconds() - start;
    return done || blame_node(graph->task, node);
}

static bool check_form(Call *call, const Argument *argument, const Edge *edge,
                       const Tensor *operand) {
    const Shape *shape = &operand->shape;
    /* What is not wholly described, such as a placeholder, may yet turn out sparse. */
    const Source *source = edge->node->source;
    bool is_described = (edge_tensor(edge) && edge_tensor(edge)->data) || (source && source->read);
    if (argument->kind == ARG_SPARSE && is_described && !operand->is_sparse)
        return task_fail(call->task, ERROR_BAD_VALUE, edge->place,
                         "%s is dense: expected a sparse tensor, such as {\"dense_shape\": [3], "
                         "\"indices\": [[0]], \"values\": [5]}, or the op dense_to_sparse",
                         argument->name);
    int max_rank = kind_traits[argument->kind].max_rank;
    return shape->rank <= max_rank ||
           task_fail(call->task, ERROR_BAD_SHAPE, edge->place, "%s has shape %s: expected %s",
                     argument->name, shape_label(shape).text,
                     max_rank == 0 ? "a single value" : "a number or a flat list");
}

static bool gather(Call *call, Graph *graph, const Node *node, const Argument *argument,
                   const Edge *edge, Need need, Tensor *operand) {
    const KindTraits *kind = &kind_traits[argument->kind];
    const Tensor *input = edge_tensor(edge);
    DType dtype = operand_dtype(node, argument, edge);
    *operand = input ? tensor_described(input) : (Tensor){.shape.rank = UNKNOWN};
    operand->dtype = dtype;
    operand->is_sparse &= kind->takes_sparse;
    if (!edge_check(call->task, edge) || !check_form(call, argument, edge, operand))
        return false;
    if (!input || !dtype)
        return true;
    /* Planning must be brief, and a few bytes of a sparse tensor may be vast once it is dense. */
    if (need != NEED_ALL_VALUES && (kind->inference == INFER_IGNORES_VALUES || input->is_sparse))
        return true;

    DType first = kind->shares_dtype ? node->read_dtype : dtype;
    bool is_guess = kind->shares_dtype ? node->dtype_is_guess : !kind->dtype;
    if (edge->node->source && !read_source(graph, edge->node, first, is_guess))
        return false;
    if (!input->data)
        return true;
    *operand = tensor_share(input);
    if (operand->is_sparse && !kind->takes_sparse && !sparse_make_dense(call->task, operand, NULL))
        return false;
    if (kind->dtype == DTYPE_INT64)
        return (argument->keeps_int32 && operand->dtype == DTYPE_INT32) ||
               convert_to_indices(call->task, operand, edge->place);
    return convert_tensor(call->task, operand, first) && convert_tensor(call->task, operand, dtype);
}

bool call_open(Call *call, Graph *graph, Node *node, Need need) {
    *call = (Call){.op = node->op,
                   .task = graph->task,
                   .dtype = node->call_dtype,
                   .outputs = node->outputs,
                   .output_count = node->output_count,
                   .variable = node->variable};
    Tensor *next = graph->operands;
    for (size_t i = 0, count = op_argument_count(node->op); i < count; i++) {
        const Binding *binding = &node->bindings[i];
        call->operands[i] = binding->operand;
        call->operands[i].tensors = next;
        for (size_t j = 0; j < binding->operand.count; j++)
            if (!gather(call, graph, node, &node->op->arguments[i], &binding->edges[j], need,
                        next++))
                return false;
    }
    return true;
}

void call_close(Call *call, Graph *graph) {
    Tensor *next = graph->operands;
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

/* Of the arguments that set a result's size, the one that holds the largest value. */
static const Place *place_of_size(const Call *call) {
    const Place *place = NULL;
    int64_t largest = 0;
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        const Tensor *sizes = call->op->arguments[i].sets_size ? call_tensor(call, i) : NULL;
        for (size_t j = 0, count = sizes && sizes->data ? tensor_count(sizes) : 0; j < count; j++) {
            if (tensor_index(sizes, j) >= largest) {
                largest = tensor_index(sizes, j);
                place = call->operands[i].place;
            }
        }
    }
    return place;
}

static bool check_output_sizes(const Call *call, const Node *node) {
    /* A variable may outgrow memory, as long as nobody asks for all of it. */
    bool is_never_built = node->variable && node->is_result_unused;
    for (size_t i = 0; i < call->output_count; i++) {
        const Tensor *output = &call->outputs[i];
        if (!(is_never_built && shape_is_countable(&output->shape)) &&
            !tensor_check_size(call->task, output)) {
            call->task->error.place = place_of_size(call);
            return false;
        }
    }
    return true;
}

bool call_infer(Call *call, Node *node) {
    const Op *op = call->op;
    Knowledge knowledge = knowledge_of(call);
    for (size_t i = 0; i < call->output_count; i++)
        tensor_release(&call->outputs[i]);
    bool done = (op->outputs[0].is_list || call_set_output_count(call, op_output_count(op))) &&
                (knowledge == KNOWS_TOO_LITTLE || op->infer(call));
    if (done && knowledge == KNOWS_TOO_LITTLE && call->variable) {
        /* Its next writer knows no more. */
        tensor_release(&call->variable->now);
        call->variable->now = *call->outputs;
        call->variable->exists = true;
    }
    node->outputs = call->outputs;
    node->output_count = call->output_count;
    node->is_settled = knowledge == KNOWS_ALL;
    return done && check_output_sizes(call, node);
}
