#include "api/kserve/inference.h"
#include "api/routes/routes.h"

static bool order_outputs(Inference *inference) {
    Computation *computation = &inference->model.computation;
    Fetches *fetches = &computation->fetches;
    size_t count = inference->output_count;
    *fetches = (Fetches){task_allocate(computation->binder.task, count, sizeof(Edge)), NULL, count};
    if (!fetches->edges)
        return false;
    bool fetches_source = false;
    for (size_t i = 0; i < count; i++) {
        fetches->edges[i] = inference->outputs[i].edge;
        fetches_source |= fetches->edges[i].node->source != NULL;
    }
    if (!computation_order(computation))
        return false;
    if (fetches_source) /* it may be sparse, and vast once it is dense */
        computation->graph.cost = SIZE_MAX;
    return true;
}

static bool infer(Exchange *exchange) {
    Inference *inference = exchange->state;
    Computation *computation = &inference->model.computation;
    computation->encode = encode_inference;
    return read_inference(inference, &exchange->request) &&
           (inference->model.op ? bind_op_model : bind_graph_model)(inference) &&
           order_outputs(inference) && check_inputs_are_given(&computation->graph) &&
           computation_answer(exchange);
}

bool post_inference(Exchange *exchange) {
    Inference *inference = task_allocate(&exchange->task, 1, sizeof *inference);
    return inference && model_open(exchange, &inference->model, infer);
}
