#include "core/graph/evaluator.h"

static void release_outputs(Node *node) {
    for (size_t i = 0; i < node->output_count; i++)
        tensor_release(&node->outputs[i]);
}

/* The buffer that holds the bytes of every string operand, if one does. */
static Buffer *common_strings(const Call *call) {
    Buffer *common = NULL;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        for (size_t j = 0; j < call->operands[i].count; j++) {
            const Tensor *operand = &call->operands[i].tensors[j];
            if (operand->dtype != DTYPE_STRING)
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

bool run_alone(Graph *graph, Node *node, const struct Chain *chain) {
    Call call;
    bool done = call_open(&call, graph, node, NEED_ALL_VALUES);
    call.is_running = true;
    call.chain = chain;
    /* A state op is inferred again, as an earlier write may have changed its variable. */
    bool is_settled = node->is_settled && !node->variable;
    done = done && (is_settled || call_infer(&call, node)) && run_op(&call) && keep_strings(&call);
    call_close(&call, graph);
    return done;
}

static void leave_inputs(Node *node) {
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = edge_next(&walk));) {
        if (edge->node->fusion.is_member)
            leave_inputs(edge->node);
        if (--edge->node->readers == 0)
            release_outputs(edge->node);
    }
}

static bool run_node(Graph *graph, Node *node) {
    if (node->source || node->fusion.is_member)
        return true; /* its first reader reads it, or runs it */
    bool done = node->fusion.has_members ? run_fused(graph, node) : run_alone(graph, node, NULL);
    leave_inputs(node);
    return done;
}

bool graph_run(Graph *graph) {
    for (size_t i = 0; i < graph->count; i++)
        if (!task_continues(graph->task) || !run_node(graph, graph->order[i]))
            return blame_node(graph->task, graph->order[i]);
    for (size_t i = 0; i < graph->fetch_count; i++) {
        Node *node = graph->fetches[i].node;
        if (!edge_check(graph->task, &graph->fetches[i]) ||
            (node->source && !read_source(graph, node, node->source->dtype, true)))
            return false;
    }
    return true;
}

void graph_release(Graph *graph) {
    for (size_t i = 0; i < graph->count; i++)
        release_outputs(graph->order[i]);
}
