/* Running a graph, whether it comes with the request or is stored. */
#include "api/bind/code.h"
#include "api/bind/scoped.h"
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
    if (input->deferred.bytes.bytes &&
        !feed_file(binder, find_only_placeholder(binder), &input->deferred))
        return false;
    return (!input->file || feed_only_placeholder(
                                binder, builder_add_source(&binder->builder, input->file, NULL))) &&
           feed_uploads(binder, &input->negotiation.form) && builder_finish(&binder->builder);
}

/* A program's own names come first. */
static bool take_table_options(Exchange *exchange) {
    const Program *program = exchange->program.program;
    return !program || name_map_find(&program->feeds_by_name, "dtypes") ||
           name_map_find(&program->feeds_by_name, "date_order") ||
           negotiate_table_options(&exchange->task, &exchange->input.negotiation);
}

/* Feeds the graph or the program that has been started, and chooses its outputs. */
static bool bind_request(Exchange *exchange, const JsonValue *request, bool has_usual_fetches) {
    JsonValue fetch;
    if (!take_table_options(exchange) || !bind_feeds(exchange, request, &fetch))
        return false;
    if (exchange->program.program)
        return read_wanted(fetch, &exchange->program.wanted) &&
               check_scoped_outputs(&exchange->binder, &exchange->program.wanted);
    return (has_usual_fetches && !value_is_present(fetch)) ||
           bind_fetches(&exchange->binder, fetch);
}

/* Takes `code` out of the query or the form. Its `bytes` stay NULL if it is not there. */
static bool take_code_parameter(Exchange *exchange, Text *code) {
    Fields *fields = &exchange->input.negotiation.arguments;
    *code = fields_take(fields, "code");
    return !fields_find(*fields, "code") ||
           task_fail(&exchange->task, ERROR_BAD_VALUE, &code_location,
                     "code is given twice: give it once");
}

/* The query's `code` is a feed like any other if the body has the graph. */
static bool find_code(Exchange *exchange, const JsonValue *request, Text *code) {
    *code = exchange->input.code;
    if (value_is_present(request[GRAPH_CODE]))
        return read_code(request[GRAPH_CODE], request[GRAPH_NODES], code);
    return code->bytes || value_is_present(request[GRAPH_NODES]) ||
           take_code_parameter(exchange, code);
}

static bool bind_posted_run(Exchange *exchange) {
    static const char *const keys[] = {"nodes", "code", "fetch", "feed", NULL};
    JsonValue request[GRAPH_KEY_COUNT] = {0};
    Text code;
    Input *input = &exchange->input;
    bool may_feed_program = fields_find(input->negotiation.arguments, "code");
    if ((!may_feed_program && !input_open_tensors(&exchange->task, input)) ||
        !exchange_start_graph(exchange) || !read_keys(exchange, "/run", keys, request) ||
        !find_code(exchange, request, &code))
        return false;
    bool is_started =
        code.bytes
            ? exchange_start_code(exchange, code,
                                  exchange->input.code.bytes ? NULL : &code_location)
            : check_body_is_graph(exchange) && bind_nodes(&exchange->binder, request[GRAPH_NODES]);
    return is_started && bind_request(exchange, request, false);
}

static bool bind_queried_run(Exchange *exchange) {
    return (value_is_present(exchange->input.json) || check_has_code(exchange)) &&
           bind_posted_run(exchange);
}

static bool bind_stored_run(Exchange *exchange) {
    static const char *const keys[] = {"fetch", "feed", NULL};
    JsonValue request[GRAPH_KEY_COUNT] = {0};
    return exchange_start_stored_graph(exchange) &&
           (exchange->program.program || input_open_tensors(&exchange->task, &exchange->input)) &&
           read_keys(exchange, "a run", keys, request + GRAPH_FETCH) &&
           bind_request(exchange, request, true);
}

static bool check_can_be_read(Exchange *exchange) {
    if (exchange->transaction.writes) {
        response_set_header(&exchange->response, "Allow", "POST");
        return task_fail(&exchange->task, ERROR_UNSUPPORTED, NULL,
                         "the graph writes a variable, which a GET may not: run it with POST");
    }
    /* An ETag does not cover a body, nor does a cache look at one. */
    if ((exchange->order && exchange->order->draws_unseeded) ||
        request_body(&exchange->request).length > 0)
        response_set_header(&exchange->response, "Cache-Control", "no-store");
    else
        exchange->tagging = TAG_BY_INPUTS;
    return true;
}

const Route run_routes[] = {
    {"POST", "/run", "run", .body = BODY_ONE | BODY_FORM | BODY_FEED | BODY_CODE,
     .bind = bind_posted_run, .answer = answer_graph},
    {"GET", "/run", "readRun", .body = BODY_ONE, .bind = bind_queried_run,
     .check = check_can_be_read, .answer = answer_graph},
    {"GET", "/graphs/*/run", "readGraphRun", .is_open_to_scopes = true, .open = open_stored_graph,
     .body = BODY_ONE | BODY_FORM | BODY_FEED, .bind = bind_stored_run, .check = check_can_be_read,
     .answer = answer_graph},
    {"POST", "/graphs/*/run", "runGraph", .is_open_to_scopes = true, .open = open_stored_graph,
     .body = BODY_ONE | BODY_FORM | BODY_FEED, .bind = bind_stored_run, .answer = answer_graph},
    {0},
};
