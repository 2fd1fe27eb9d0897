#include "api/bind/scoped.h"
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

static bool bind_program_model(Exchange *exchange, Inference *inference) {
    size_t count = inference->output_count;
    Wanted *wanted = &exchange->program.wanted;
    if (count > 0)
        *wanted = (Wanted){task_allocate(&exchange->task, count, sizeof(char *)), count};
    for (size_t i = 0; wanted->names && i < count; i++)
        wanted->names[i] = inference->outputs[i].name;
    return !exchange->task.failed && check_scoped_outputs(&exchange->binder, wanted) &&
           feed_graph_model(inference) && builder_finish(&exchange->binder.builder);
}

/* A table is several outputs, "NAME.COLUMN". */
bool bind_traced_outputs(Inference *inference, const TracedProgram *traced) {
    const Named *asked = inference->output_count > 0 ? inference->outputs : NULL;
    if (!want_usual_fetches(inference))
        return false;
    Named *output = inference->outputs;
    for (size_t i = 0; asked && i < traced->output_count; i++)
        for (size_t j = 0; j < traced->outputs[i].columns.count; j++)
            output++->is_binary = asked[i].is_binary;
    return true;
}

bool bind_inference(Exchange *exchange) {
    const Op *op = exchange->match.op;
    Inference *inference = exchange->inference =
        task_allocate(&exchange->task, 1, sizeof *inference);
    if (!inference || !check_model_version(exchange) ||
        !(op ? exchange_start_graph : exchange_start_stored_graph)(exchange))
        return false;
    *inference = (Inference){&exchange->binder, &exchange->input.negotiation};
    if (!read_inference(inference, &exchange->request))
        return false;
    if (exchange->program.program)
        return bind_program_model(exchange, inference);
    return (op ? bind_op_model(inference, op) : bind_graph_model(inference)) &&
           fetch_outputs(exchange, inference);
}

bool check_inputs_are_given(Exchange *exchange) {
    const Graph *graph = &exchange->graph;
    for (size_t i = 0; exchange->subject && exchange->order && i < exchange->order->count; i++) {
        const Node *node = definition_node(graph->definition, exchange->order->indices[i]);
        if (node->op == &placeholder_op &&
            graph_binding(graph, node, PLACEHOLDER_VALUE)->operand.count == 0)
            return task_fail(&exchange->task, ERROR_MISSING_ARGUMENT, NULL,
                             "input \"%s\" is missing, and its placeholder has no default",
                             text_label(text_of(node->name)).text);
    }
    return true;
}
