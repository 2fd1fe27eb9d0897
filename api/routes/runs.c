/* Running a graph, whether it comes with the request or is stored. */
#include "api/bind/uploads.h"
#include "api/bind/values.h"
#include "api/names.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

static bool read_keys(Exchange *exchange, const char *owner, const char *const *names,
                      JsonValue *values) {
    Member *members;
    size_t count;
    return input_members(&exchange->input, &members, &count) &&
           match_members(&exchange->task, members, count, owner, names, values);
}

/* `a,b` or a JSON list. */
static bool read_fetch_parameter(Task *task, const Field *parameter, JsonValue *fetch) {
    if (value_is_present(*fetch))
        return task_fail(task, ERROR_BAD_VALUE, fetch->location,
                         "fetch is in the query, and also given elsewhere: give it once");
    return read_list_parameter(task, parameter, fetch);
}

/* Gives the `fetch` that the request has, which may be absent. */
static bool bind_feeds(Exchange *exchange, const JsonValue *request, JsonValue *fetch) {
    Binder *binder = &exchange->binder;
    const Input *input = &exchange->input;
    *fetch = request[GRAPH_FETCH];
    if (!feed_object(binder, request[GRAPH_FEED]))
        return false;
    Fields query = input->negotiation.arguments;
    for (const Field *field = query.items; field && field < query.items + query.count; field++)
        if (!(name_is(text_of(field->name), "fetch")
                  ? read_fetch_parameter(binder->task, field, fetch)
                  : feed_parameter(binder, field)))
            return false;
    return (!input->file || feed_only_placeholder(
                                binder, builder_add_source(&binder->builder, input->file, NULL))) &&
           feed_uploads(binder, &input->negotiation.form) && builder_finish(&binder->builder);
}

static bool bind_posted_run(Exchange *exchange) {
    static const char *const keys[] = {"nodes", "fetch", "feed", NULL};
    JsonValue request[GRAPH_KEY_COUNT] = {0}, fetch;
    return exchange_start_graph(exchange) && check_body_is_graph(exchange) &&
           read_keys(exchange, "/run", keys, request) &&
           bind_nodes(&exchange->binder, request[GRAPH_NODES]) &&
           bind_feeds(exchange, request, &fetch) && bind_fetches(&exchange->binder, fetch);
}

static bool bind_stored_run(Exchange *exchange) {
    static const char *const keys[] = {"fetch", "feed", NULL};
    JsonValue request[GRAPH_KEY_COUNT] = {0}, fetch;
    return exchange_start_stored_graph(exchange) &&
           read_keys(exchange, "a run", keys, request + GRAPH_FETCH) &&
           bind_feeds(exchange, request, &fetch) &&
           (!value_is_present(fetch) || bind_fetches(&exchange->binder, fetch));
}

static bool check_can_be_read(Exchange *exchange) {
    if (exchange->order->writes) {
        response_set_header(&exchange->response, "Allow", "POST");
        return task_fail(&exchange->task, ERROR_UNSUPPORTED, NULL,
                         "the graph writes a variable, which a GET may not: run it with POST");
    }
    /* An ETag does not cover a body, nor does a cache look at one. */
    if (exchange->order->draws_unseeded || request_body(&exchange->request).length > 0)
        response_set_header(&exchange->response, "Cache-Control", "no-store");
    else
        exchange->tagging = TAG_BY_INPUTS;
    return true;
}

const Route run_routes[] = {
    {"POST", "/run", "run", .body = BODY_ONE, .bind = bind_posted_run, .answer = answer_graph},
    {"GET", "/graphs/*/run", "readGraphRun", .open = open_stored_graph, .body = BODY_OR_FORM,
     .bind = bind_stored_run, .check = check_can_be_read, .answer = answer_graph},
    {"POST", "/graphs/*/run", "runGraph", .open = open_stored_graph, .body = BODY_OR_FORM,
     .bind = bind_stored_run, .answer = answer_graph},
    {0},
};
