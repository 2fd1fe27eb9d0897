#include "api/pipeline/computation.h"

#include "api/codec/json/document.h"
#include "api/http/server_timing.h"
#include "api/pipeline/answer.h"
#include "api/pipeline/store_steps.h"
#include "core/base/clock.h"
#include "core/runtime/budget.h"

enum {
    BRIEF_COST = 200000, /* as Op.cost: what an I/O thread may spend on one request */
    LEAF_COST = 20,      /* to print one element */
};

static void close_computation(Exchange *exchange) {
    Computation *computation = exchange->state;
    graph_release(&computation->graph);
    transaction_end(&computation->transaction);
    if (exchange->task.failed)
        binder_explain_error(&computation->binder);
}

static bool scan_body(Exchange *exchange, Computation *computation) {
    Task *task = &exchange->task;
    const Request *request = &exchange->request;
    Text body = request_body(request);
    if (computation->negotiation.body != FORMAT_JSON) {
        if (exchange->service)
            computation->negotiation.options.image.max_decoded = exchange->service->max_body;
        Source *source = body_source(task, &computation->negotiation, request->body);
        return source && (computation->body_tensor.node = node_of_source(task, source, NULL));
    }
    if (!check_could_be_json(task, body))
        return false;
    if (body.length > 0 && !document_parse(task, body, "the body", NULL, &computation->body))
        return false;
    computation->binder.body = computation->body.document;
    return true;
}

void computation_start(Exchange *exchange, Computation *computation) {
    computation->decode_seconds = -clock_seconds(); /* until planning ends */
    computation->transaction.task = &exchange->task;
    computation->transaction.storage = exchange->storage;
    binder_start(&computation->binder, &computation->transaction);
    exchange->state = computation;
    exchange->on_end = close_computation;
}

Computation *computation_open(Exchange *exchange) {
    Task *task = &exchange->task;
    Computation *computation = task_allocate(task, 1, sizeof *computation);
    if (!computation)
        return NULL;
    computation_start(exchange, computation);
    bool opened = negotiate(task, &exchange->request, &computation->negotiation) &&
                  scan_body(exchange, computation);
    return opened ? computation : NULL;
}

bool computation_members(Computation *computation, Member **members, size_t *count) {
    JsonValue body = computation->body;
    *members = NULL;
    *count = 0;
    if (!value_is_present(body))
        return true;
    if (value_is_object(body))
        return value_members(body, members, count);
    return task_fail(value_task(body), ERROR_MISSING_ARGUMENT, NULL,
                     "the body is %s: expected an object of named arguments",
                     value_label(body).text);
}

static bool encode(Exchange *exchange, const Computation *computation) {
    const Fetches *fetches = &computation->fetches;
    if (computation->encode)
        return computation->encode(exchange);
    if (!fetches->names && fetches->edges->node->is_fetched_for_effect)
        return answer_written_variable(exchange, fetches->edges->node->variable);
    return answer_fetches(exchange, &computation->negotiation, fetches);
}

static bool run_and_encode(Exchange *exchange) {
    Computation *computation = exchange->state;
    Graph *graph = &computation->graph;
    graph->reading_seconds = 0;
    transaction_rewind(&computation->transaction);
    double start = clock_seconds();
    /* What no needed node reads must still be JSON. */
    if (!graph_run(graph) ||
        (computation->binder.body && !document_check_syntax(computation->binder.body)))
        return false;
    double computed = clock_seconds();
    if (!encode(exchange, computation))
        return false;
    Timing timings[] = {{"decode", computation->decode_seconds + graph->reading_seconds},
                        {"compute", computed - start - graph->reading_seconds},
                        {"encode", clock_seconds() - computed}};
    return server_timing_add(exchange, timings, COUNT_OF(timings)) && leave_store(exchange);
}

static bool finish_plan(Exchange *exchange) {
    Computation *computation = exchange->state;
    Graph *graph = &computation->graph;
    if (!graph_infer(graph))
        return false;
    size_t leaves = answer_leaves(&computation->negotiation, &computation->fetches);
    if (computation->negotiation.answer == FORMAT_JSON &&
        !budget_could_fit(&exchange->task, leaves))
        return false;
    computation->decode_seconds += clock_seconds();
    size_t cost = saturating_add(graph->cost, saturating_multiply(leaves, LEAF_COST));
    return exchange_then(exchange, cost <= BRIEF_COST ? LANE_ANY : LANE_COMPUTE, run_and_encode);
}

/* Inference takes time of its own, so it too leaves the I/O thread once the work looks long. */
static bool plan(Exchange *exchange) {
    Graph *graph = &((Computation *)exchange->state)->graph;
    return graph_infer_briefly(graph, BRIEF_COST) &&
           exchange_then(exchange, graph->inferred < graph->count ? LANE_COMPUTE : LANE_ANY,
                         finish_plan);
}

bool computation_order(Computation *computation) {
    return graph_order(&computation->graph, computation->binder.task, computation->fetches.edges,
                       computation->fetches.count) &&
           transaction_declare(&computation->transaction, &computation->graph);
}

bool computation_answer(Exchange *exchange) {
    const Computation *computation = exchange->state;
    const Transaction *transaction = &computation->transaction;
    bool uses_store =
        transaction->reads || transaction->writes || computation->tagging != TAG_NOTHING;
    return uses_store ? enter_store(exchange, plan) : plan(exchange);
}

bool computation_answer_edge(Exchange *exchange, Edge edge) {
    Computation *computation = exchange->state;
    computation->fetches = (Fetches){task_allocate(&exchange->task, 1, sizeof edge), .count = 1};
    if (!computation->fetches.edges)
        return false;
    *computation->fetches.edges = edge;
    edge.node->is_fetched_for_effect = edge.node->variable != NULL;
    return computation_order(computation) && computation_answer(exchange);
}
