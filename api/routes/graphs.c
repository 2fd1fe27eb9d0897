/* POST /run, and stored graphs. A stored graph is its text, which each run binds afresh: what its
 * literals mean depends on the feeds and the variables of the day. */
#include "api/answer.h"
#include "api/bind/parts.h"
#include "api/codec/json/document.h"
#include "api/computation.h"
#include "api/conditions.h"
#include "api/names.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"
#include "api/store_steps.h"

/* A definition has the first two, and a request to run one the last two. */
enum { NODES, FETCH, FEED, KEY_COUNT };

static bool read_keys(Computation *computation, const char *owner, const char *const *names,
                      Part *parts) {
    Member *members;
    size_t count;
    return computation_members(computation, &members, &count) &&
           match_members(computation->binder.task, members, count, owner, names, parts);
}

static bool check_body_is_json(const Computation *computation) {
    return !computation->body_tensor.node ||
           task_fail(computation->binder.task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "the body is a tensor: expected a graph, in JSON. To feed it to one, PUT that "
                     "at /graphs/NAME and POST to /graphs/NAME/run");
}

static const char *const definition_keys[] = {"nodes", "fetch", NULL};

/* `a,b` or a JSON list. */
static bool read_fetch_parameter(Task *task, const Field *parameter, Part *fetch) {
    if (part_is_present(*fetch))
        return task_fail(task, ERROR_BAD_VALUE, fetch->place,
                         "fetch is in the query, and also given elsewhere: give it once");
    return read_list_parameter(task, parameter, fetch);
}

static bool bind_run(Computation *computation, const Part *request, Part usual_fetch) {
    Definition definition;
    Part fetch = request[FETCH];
    if (!definition_bind(&definition, &computation->binder, request[NODES]) ||
        !feed_object(&definition, request[FEED]))
        return false;
    Fields query = computation->negotiation.arguments;
    for (const Field *field = query.items; field && field < query.items + query.count; field++)
        if (!(name_is(text_of(field->name), "fetch")
                  ? read_fetch_parameter(computation->binder.task, field, &fetch)
                  : feed_parameter(&definition, field)))
            return false;
    return (!computation->body_tensor.node ||
            feed_only_placeholder(&definition, &computation->body_tensor)) &&
           definition_fetches(&definition, part_is_present(fetch) ? fetch : usual_fetch,
                              &computation->fetches) &&
           computation_order(computation);
}

bool post_run(Exchange *exchange) {
    static const char *const keys[] = {"nodes", "fetch", "feed", NULL};
    Computation *computation = computation_open(exchange);
    Part parts[KEY_COUNT] = {0};
    return computation && check_body_is_json(computation) &&
           read_keys(computation, "/run", keys, parts) && bind_run(computation, parts, (Part){0}) &&
           computation_answer(exchange);
}

static bool draws_unseeded(const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        const Node *node = graph->order[i];
        for (size_t j = 0; node->op && j < op_argument_count(node->op); j++)
            if (node->bindings[j].operand.count == 0 &&
                strcmp(node->op->arguments[j].name, "seed") == 0)
                return true;
    }
    return false;
}

static bool run_stored(Exchange *exchange) {
    static const char *const keys[] = {"fetch", "feed", NULL};
    Computation *computation = exchange->state;
    Task *task = &exchange->task;
    Part root, stored[KEY_COUNT] = {0}, request[KEY_COUNT] = {0};
    Member *members;
    size_t count;
    if (!read_keys(computation, "a run", keys, request + FETCH) ||
        !document_parse(task, computation->subject->before.value, "the stored graph", NULL,
                        &root) ||
        !part_members(root, &members, &count) ||
        !match_members(task, members, count, "a graph", definition_keys, stored))
        return false;
    request[NODES] = stored[NODES];
    if (!bind_run(computation, request, stored[FETCH]))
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

static bool fetch_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    Session *session = begin_reading(exchange);
    if (!session)
        return false;
    bool done = session->store->get_record(session, &computation->subject->before);
    session->store->abort(session);
    return done && item_check_exists(&exchange->task, computation->subject) &&
           exchange_then(exchange, lane_for_bytes(exchange->task.held), run_stored);
}

bool run_graph(Exchange *exchange) {
    return open_subject(exchange, RECORD_GRAPH) &&
           exchange_then(exchange, LANE_STORE_READ, fetch_definition);
}

static bool store_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    Item *graph = computation->subject;
    graph->after.value = computation->body.document->lexer.text;
    graph->change = REPLACED;
    exchange->response.status = graph->before.version ? 200 : 201;
    return set_etag(exchange, graph->after.token) &&
           answer_checked_graph(exchange, &graph->after, &computation->fetches) &&
           leave_store(exchange);
}

/* Its usual fetches must be able to run together. Then every node is inferred, fetched or not. */
static bool check_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    Definition definition;
    Part parts[KEY_COUNT] = {0};
    Graph *graph = &computation->graph;
    Fetches *all = &computation->fetches;
    if (!read_keys(computation, "a graph", definition_keys, parts) ||
        !definition_bind(&definition, &computation->binder, parts[NODES]) ||
        !definition_fetches(&definition, parts[FETCH], all) || !computation_order(computation))
        return false;
    graph_unorder(graph);
    if (!definition_all(&definition, all) || !feed_descriptions(&definition, all) ||
        !graph_order(graph, &exchange->task, all->edges, all->count))
        return false;
    graph->is_checked_only = true;
    if (!graph_infer(graph) || !binder_check_literals(&computation->binder))
        return false;
    all->count = definition.count;
    transaction_forget_variables(&computation->transaction);
    return write_subject(exchange, store_definition);
}

bool put_graph(Exchange *exchange) {
    Computation *computation = open_subject(exchange, RECORD_GRAPH);
    return computation && check_body_is_json(computation) &&
           check_no_arguments(computation, "the query") &&
           exchange_then(exchange, LANE_COMPUTE, check_definition);
}

/* A request may have a bare NaN, Infinity or -Infinity, but an answer is strict JSON. */
static bool append_strictly(Task *task, Rope *rope, Text json) {
    Lexer lexer = {task, json, "the stored graph"};
    size_t copied = 0;
    for (size_t at = 0; at < json.length;) {
        char c = json.bytes[at];
        if (c == 'N' || c == 'I' || (c == '-' && lexer_peek(&lexer, at + 1) == 'I')) {
            size_t end = lexer_word_end(&lexer, at);
            if (!rope_append(task, rope, json.bytes + copied, at - copied) ||
                !encode_string(task, rope, lexer_slice(&lexer, at, end)))
                return false;
            copied = at = end;
        } else if (c != '"') {
            at++;
        } else if (!lexer_string(&lexer, &at)) {
            return false;
        }
    }
    return rope_append(task, rope, json.bytes + copied, json.length - copied);
}

static bool answer_definition(Exchange *exchange) {
    const Computation *computation = exchange->state;
    Text text = computation->subject->before.value;
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    return item_check_exists(&exchange->task, computation->subject) &&
           append_strictly(&exchange->task, &exchange->response.body, text);
}

bool get_graph(Exchange *exchange) {
    Computation *computation = open_subject(exchange, RECORD_GRAPH);
    if (!computation || !check_no_arguments(computation, "the query"))
        return false;
    computation->subject->is_read = true;
    computation->tagging = TAG_BY_SUBJECT;
    return enter_store(exchange, answer_definition);
}

bool delete_graph(Exchange *exchange) {
    return delete_subject(exchange, RECORD_GRAPH);
}

bool get_graphs(Exchange *exchange) {
    return list_subjects(exchange, RECORD_GRAPH);
}
