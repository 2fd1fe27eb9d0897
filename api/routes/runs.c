/* Running a graph, whether it comes with the request or is stored. */
#include "api/bind/values.h"
#include "api/names.h"
#include "api/pipeline/stored_graph.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"
#include "api/bind/uploads.h"

static bool read_keys(Computation *computation, const char *owner, const char *const *names,
                      JsonValue *values) {
    Member *members;
    size_t count;
    return computation_members(computation, &members, &count) &&
           match_members(computation->binder.task, members, count, owner, names, values);
}

/* `a,b` or a JSON list. */
static bool read_fetch_parameter(Task *task, const Field *parameter, JsonValue *fetch) {
    if (value_is_present(*fetch))
        return task_fail(task, ERROR_BAD_VALUE, fetch->location,
                         "fetch is in the query, and also given elsewhere: give it once");
    return read_list_parameter(task, parameter, fetch);
}

static bool bind_run(Computation *computation, Definition *definition, const JsonValue *request,
                     JsonValue usual_fetch) {
    JsonValue fetch = request[GRAPH_FETCH];
    if (!feed_object(definition, request[GRAPH_FEED]))
        return false;
    Fields query = computation->negotiation.arguments;
    for (const Field *field = query.items; field && field < query.items + query.count; field++)
        if (!(name_is(text_of(field->name), "fetch")
                  ? read_fetch_parameter(computation->binder.task, field, &fetch)
                  : feed_parameter(definition, field)))
            return false;
    return (!computation->body_tensor.node ||
            feed_only_placeholder(definition, &computation->body_tensor)) &&
           feed_uploads(computation, definition) &&
           definition_fetches(definition, value_is_present(fetch) ? fetch : usual_fetch,
                              &computation->fetches) &&
           computation_order(computation);
}

bool post_run(Exchange *exchange) {
    static const char *const keys[] = {"nodes", "fetch", "feed", NULL};
    Computation *computation = computation_open(exchange);
    JsonValue values[GRAPH_KEY_COUNT] = {0};
    Definition definition;
    return computation && check_body_is_graph(computation) &&
           read_keys(computation, "/run", keys, values) &&
           definition_bind(&definition, &computation->binder, values[GRAPH_NODES]) &&
           bind_run(computation, &definition, values, (JsonValue){0}) &&
           computation_answer(exchange);
}

static bool draws_unseeded(const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        const Node *node = graph->order[i];
        for (size_t j = 0; node->op && j < op_argument_count(node->op); j++)
            if (node->op->arguments[j].is_seed && node->bindings[j].operand.count == 0)
                return true;
    }
    return false;
}

static bool run_stored(Exchange *exchange) {
    static const char *const keys[] = {"fetch", "feed", NULL};
    Computation *computation = exchange->state;
    Task *task = &exchange->task;
    JsonValue usual_fetch, request[GRAPH_KEY_COUNT] = {0};
    Definition definition;
    if (!read_keys(computation, "a run", keys, request + GRAPH_FETCH) ||
        !stored_graph_bind(computation, &definition, &usual_fetch) ||
        !bind_run(computation, &definition, request, usual_fetch))
        return false;
    if (strcmp(exchange->request.method, "POST") == 0)
        return computation_answer(exchange);
    if (computation->transaction.writes) {
        response_set_header(&exchange->response, "Allow", "POST");
        return task_fail(task, ERROR_BAD_METHOD, NULL,
                         "the graph writes a variable, which a GET may not: run it with POST");
    }
    /* An ETag does not cover a body, nor does a cache look at one. */
    if (draws_unseeded(&computation->graph) || request_body(&exchange->request).length > 0)
        response_set_header(&exchange->response, "Cache-Control", "no-store");
    else
        computation->tagging = TAG_BY_INPUTS;
    return computation_answer(exchange);
}

bool run_graph(Exchange *exchange) {
    return open_subject_with_uploads(exchange, RECORD_GRAPH) &&
           stored_graph_load(exchange, run_stored);
}
