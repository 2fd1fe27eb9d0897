#include "core/graph/evaluator.h"
#include "core/state/variable.h"

enum { NODE_COST = 200 }; /* what a node takes before its first element */

/* A string may be any length, a sparse tensor have any number of entries, and an unknown dimension
 * any size. */
static size_t cost_of_tensors(const Tensor *tensors, size_t count) {
    size_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        if (tensors[i].dtype == DTYPE_STRING || tensors[i].is_sparse ||
            !shape_is_known(&tensors[i].shape))
            return SIZE_MAX;
        cost = saturating_add(cost, saturating_add(tensor_count(&tensors[i]), NODE_COST));
    }
    return cost;
}

static size_t cost_of_call(const Call *call, const Node *node) {
    size_t outputs =
        node->is_result_unused && call->op->writes == WRITES_APPEND ? 0 : call->output_count;
    size_t cost = node->is_settled ? cost_of_tensors(call->outputs, outputs) : SIZE_MAX;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        cost = saturating_add(cost,
                              cost_of_tensors(call->operands[i].tensors, call->operands[i].count));
    return cost < SIZE_MAX && call->op->cost ? saturating_add(cost, call->op->cost(call)) : cost;
}

static bool check_outputs_are_picked(Task *task, Node *node) {
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = edge_next(&walk));) {
        const Op *op = edge->node->op;
        if (edge->output == ALL_OUTPUTS)
            return task_fail(task, ERROR_MISSING_ARGUMENT, edge->location,
                             "%s gives several tensors: pick one with \"output\", such as %s%s",
                             op->name, op->outputs->is_list ? "0" : op->outputs[0].name,
                             op->outputs->is_list ? " for the first" : "");
        if (!edge_check(task, edge))
            return false;
    }
    return true;
}

static bool plan_node(Graph *graph, Node *node) {
    if (node->source) {
        graph->cost =
            saturating_add(graph->cost, saturating_multiply(node->source->cost, node->readers));
        bool is_read_now = graph->is_checked_only && node->source->is_typed;
        bool is_only_described = node->is_result_unused && !node->source->read;
        return (is_only_described || tensor_check_size(graph->task, node->outputs)) &&
               (!is_read_now || read_source(graph, node, node->source->dtype, false));
    }
    if (graph->is_checked_only && node->variable) /* its other writers may not be fetched with it */
        node->variable->now = (Tensor){.shape.rank = UNKNOWN};
    if (!check_outputs_are_picked(graph->task, node) || !resolve_dtypes(graph->task, node))
        return false;
    Call call;
    Need need = graph->is_checked_only ? NEED_ALL_VALUES : NEED_INFERENCE_VALUES;
    bool done = call_open(&call, graph, node, need) && call_infer(&call, node);
    if (done && node->is_settled && !graph->is_checked_only)
        fuse_inputs(node, &call);
    if (done)
        graph->cost = saturating_add(graph->cost, cost_of_call(&call, node));
    call_close(&call, graph);
    return done;
}

bool graph_infer_briefly(Graph *graph, size_t most) {
    while (graph->inferred < graph->count && graph->cost <= most) {
        Node *node = graph->order[graph->inferred++];
        if (!task_continues(graph->task) || !plan_node(graph, node))
            return blame_node(graph->task, node);
    }
    return true;
}

bool graph_infer(Graph *graph) {
    if (!graph_infer_briefly(graph, SIZE_MAX))
        return false;
    for (size_t i = 0; i < graph->fetch_count; i++) {
        Node *node = graph->fetches[i].node;
        if (!edge_check(graph->task, &graph->fetches[i]))
            return false;
        if (node->source && node->outputs->dtype != node->source->dtype) {
            tensor_release(node->outputs); /* a fetched literal does not take its readers' dtype */
            node->outputs->dtype = node->source->dtype;
        }
    }
    return true;
}
