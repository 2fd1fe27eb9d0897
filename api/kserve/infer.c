#include "api/kserve/inference.h"
#include "core/graph/placeholder.h"

static bool fetch_outputs(Exchange *exchange, const Inference *inference) {
    Fetches *fetches = &exchange->graph.fetches;
    size_t count = inference->output_count;
    *fetches = (Fetches){task_allocate(&exchange->task, count, sizeof(Edge)), NULL, count};
    for (size_t i = 0; fetches->edges && i < count; i++) {
        fetches->edges[i] = inference->outputs[i].edge;
        if (!fetches->edges[i].node->op) /* it may be sparse, and vast once it is dense */
            exchange->extra_cost = SIZE_MAX;
    }
    return fetches->edges && builder_finish(&exchange->binder.builder);
}

bool bind_inference(Exchange *exchange) {
    const Op *op = exchange->match.op;
    Inference *inference = exchange->inference =
        task_allocate(&exchange->task, 1, sizeof *inference);
    if (!inference || !check_model_version(exchange) ||
        !(op ? exchange_start_graph : exchange_start_stored_graph)(exchange))
        return false;
    *inference = (Inference){&exchange->binder, &exchange->input.negotiation};
    return read_inference(inference, &exchange->request) &&
           (op ? bind_op_model(inference, op) : bind_graph_model(inference)) &&
           fetch_outputs(exchange, inference);
}

bool check_inputs_are_given(Exchange *exchange) {
    const Graph *graph = &exchange->graph;
    for (size_t i = 0; exchange->subject && i < exchange->order->count; i++) {
        const Node *node = definition_node(graph->definition, exchange->order->indices[i]);
        if (node->op == &placeholder_op &&
            graph_binding(graph, node, PLACEHOLDER_VALUE)->operand.count == 0)
            return task_fail(&exchange->task, ERROR_MISSING_ARGUMENT, NULL,
                             "input \"%s\" is missing, and its placeholder has no default",
                             text_label(text_of(node->name)).text);
    }
    return true;
}
