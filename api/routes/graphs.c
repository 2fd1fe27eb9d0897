/* Storing graphs, and reading them back. */
#include "api/bind/check.h"
#include "api/http/conditions.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

static bool bind_definition(Exchange *exchange) {
    Member *members;
    size_t count;
    if (!exchange_start_graph(exchange) || !check_body_is_graph(exchange) ||
        !check_no_arguments(exchange, "the query") ||
        !input_members(&exchange->input, &members, &count) ||
        !check_definition(&exchange->binder, members, count, &exchange->planner))
        return false;
    exchange->order = exchange->planner.order;
    exchange->plan = exchange->planner.plan;
    transaction_will_write(&exchange->transaction, exchange->subject);
    return true;
}

static bool answer_stored(Exchange *exchange) {
    Item *graph = exchange->subject;
    graph->after.value = exchange->input.json.document->lexer.text;
    graph->change = REPLACED;
    exchange->response.status = graph->before.version ? 200 : 201;
    return set_etag(&exchange->task, &exchange->response, graph->after.token) &&
           answer_node_shapes(exchange, &graph->after);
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

static bool bind_read(Exchange *exchange) {
    transaction_will_read(&exchange->transaction, exchange->subject);
    exchange->tagging = TAG_BY_SUBJECT;
    return check_no_arguments(exchange, "the query");
}

static bool answer_definition(Exchange *exchange) {
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    return item_check_exists(&exchange->task, exchange->subject) &&
           append_strictly(&exchange->task, &exchange->response.body,
                           exchange->subject->before.value);
}

static bool bind_shapes(Exchange *exchange) {
    if (!check_no_arguments(exchange, "the query") || !exchange_start_stored_graph(exchange))
        return false;
    exchange->graph.purpose = PURPOSE_DESCRIBE;
    return fetch_all(&exchange->binder) && feed_descriptions(&exchange->binder);
}

static bool answer_shapes(Exchange *exchange) {
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return answer_node_shapes(exchange, &exchange->subject->before);
}

static bool answer_graphs(Exchange *exchange) {
    return answer_listing(exchange, RECORD_GRAPH);
}

const Route graph_routes[] = {
    {"GET", "/graphs", "listGraphs", .answer = answer_graphs, .answer_lane = LANE_STORE_READ},
    {"GET", "/graphs/*", "getGraph", .open = open_graph, .body = BODY_ONE, .bind = bind_read,
     .answer = answer_definition},
    {"PUT", "/graphs/*", "putGraph", .open = open_graph, .body = BODY_ONE, .bind = bind_definition,
     .bind_lane = LANE_COMPUTE, .answer = answer_stored},
    {"DELETE", "/graphs/*", "deleteGraph", .open = open_graph, .body = BODY_ONE,
     .bind = bind_deletion, .answer = answer_deletion},
    {"GET", "/graphs/*/shapes", "getGraphShapes", .open = open_stored_graph, .body = BODY_ONE,
     .bind = bind_shapes, .answer = answer_shapes},
    {0},
};
