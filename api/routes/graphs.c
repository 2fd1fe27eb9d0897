/* Storing graphs, and reading them back. */
#include "api/http/conditions.h"
#include "api/pipeline/answer.h"
#include "api/pipeline/store_steps.h"
#include "api/pipeline/stored_graph.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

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

/* No reader decides the dtype of a literal that is fetched. */
static bool check_fetched_literals(Task *task, const Fetches *fetches) {
    for (size_t i = 0; i < fetches->count; i++) {
        const Node *node = fetches->edges[i].node;
        if (!node->source || node->source->is_typed)
            continue;
        Tensor tensor = tensor_described(node->outputs);
        bool fits = node->source->read(node->source, task, &tensor, true);
        tensor_release(&tensor);
        if (!fits)
            return false;
    }
    return true;
}

static bool check_slices(const Transaction *transaction) {
    for (const Reading *reading = transaction->readings; reading; reading = reading->next)
        if (reading->slice.bytes &&
            !slicing_check(transaction->task, reading->slice, reading->slice_location))
            return false;
    return true;
}

/* Its usual fetches must be able to run together. Then every node is inferred, fetched or not. */
static bool check_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    Definition definition;
    JsonValue values[GRAPH_KEY_COUNT] = {0};
    Graph *graph = &computation->graph;
    Fetches *all = &computation->fetches;
    Member *members;
    size_t count;
    if (!computation_members(computation, &members, &count) ||
        !match_definition(&exchange->task, members, count, values) ||
        !definition_bind(&definition, &computation->binder, values[GRAPH_NODES]) ||
        !definition_fetches(&definition, values[GRAPH_FETCH], all) ||
        !computation_order(computation) || !check_fetched_literals(&exchange->task, all) ||
        !check_slices(&computation->transaction))
        return false;
    graph_unorder(graph);
    if (!definition_all(&definition, all) || !feed_descriptions(&definition, all) ||
        !graph_order(graph, &exchange->task, all->edges, all->count))
        return false;
    graph->is_checked_only = true;
    if (!graph_infer(graph) || !binder_check_literals(&computation->binder) ||
        !binder_check_elements(&computation->binder))
        return false;
    all->count = definition.count;
    transaction_forget_variables(&computation->transaction);
    return write_subject(exchange, store_definition);
}

bool put_graph(Exchange *exchange) {
    Computation *computation = open_subject(exchange, RECORD_GRAPH);
    return computation && check_body_is_graph(computation) &&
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

static bool answer_shapes(Exchange *exchange) {
    const Computation *computation = exchange->state;
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return answer_checked_graph(exchange, &computation->subject->before, &computation->fetches);
}

static bool infer_every_node(Exchange *exchange) {
    Computation *computation = exchange->state;
    Definition definition;
    JsonValue fetch;
    return stored_graph_bind(computation, &definition, &fetch) &&
           definition_all(&definition, &computation->fetches) &&
           stored_graph_infer(exchange, &definition, answer_shapes);
}

bool get_graph_shapes(Exchange *exchange) {
    const Computation *computation = open_subject(exchange, RECORD_GRAPH);
    return computation && check_no_arguments(computation, "the query") &&
           stored_graph_load(exchange, infer_every_node);
}

bool delete_graph(Exchange *exchange) {
    return delete_subject(exchange, RECORD_GRAPH);
}

bool get_graphs(Exchange *exchange) {
    return list_subjects(exchange, RECORD_GRAPH);
}
