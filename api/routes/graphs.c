/* Storing graphs, and reading them back. */
#include "api/bind/check.h"
#include "api/bind/code.h"
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/http/conditions.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

static bool bind_node_definition(Exchange *exchange, const JsonValue *values) {
    if (!check_definition(&exchange->binder, values, &exchange->planner))
        return false;
    exchange->order = exchange->planner.order;
    exchange->plan = exchange->planner.plan;
    return true;
}

/* Only its text can be checked. All else depends on the shapes that a run brings. */
static bool bind_program(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    const BoundGraph *bound = bind_stored_graph(task, text);
    exchange->graph = (Graph){0};
    return bound && (exchange->described_program = bound->program) &&
           (!exchange->binder.body || document_check_syntax(exchange->binder.body));
}

static bool mark_bare_code(Task *task, Text code, Text *marked) {
    char *bytes = task_allocate_raw(task, code.length + 1);
    if (!bytes)
        return false;
    *bytes = BARE_CODE_MARK;
    memcpy(bytes + 1, code.bytes, code.length);
    *marked = (Text){bytes, code.length + 1};
    return true;
}

static bool bind_definition(Exchange *exchange) {
    Task *task = &exchange->task;
    const Input *input = &exchange->input;
    Text *text = &exchange->subject->after.value;
    JsonValue values[GRAPH_KEY_COUNT] = {0};
    Member *members;
    size_t count;
    transaction_will_write(&exchange->transaction, exchange->subject);
    if (!exchange_start_graph(exchange) || !check_body_is_graph(exchange) ||
        !check_no_arguments(exchange, "the query") || !input_members(input, &members, &count) ||
        !match_definition(task, members, count, values))
        return false;
    if (input->code.bytes)
        return mark_bare_code(task, input->code, text) && bind_program(exchange, *text);
    *text = input->json.document ? input->json.document->lexer.text : text_of("");
    return value_is_present(values[GRAPH_CODE]) ? bind_program(exchange, *text)
                                                : bind_node_definition(exchange, values);
}

static bool answer_stored(Exchange *exchange) {
    Item *graph = exchange->subject;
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
    Task *task = &exchange->task;
    Response *response = &exchange->response;
    Text text = exchange->subject->before.value;
    if (!item_check_exists(task, exchange->subject))
        return false;
    bool is_bare = *text.bytes == BARE_CODE_MARK;
    response_set_header(response, "Content-Type",
                        is_bare ? CODE_MEDIA_TYPE "; charset=utf-8"
                                : format_media_type(FORMAT_JSON));
    return is_bare ? rope_append(task, &response->body, text.bytes + 1, text.length - 1)
                   : append_strictly(task, &response->body, text);
}

static bool fetch_described(Exchange *exchange, const Field *fetch) {
    JsonValue names;
    if (!fetch)
        return exchange->program.program || fetch_all(&exchange->binder);
    return read_list_parameter(&exchange->task, fetch, &names) &&
           (exchange->program.program ? read_wanted(names, &exchange->program.wanted)
                                      : bind_fetches(&exchange->binder, names));
}

static bool bind_shapes(Exchange *exchange) {
    const Field *fetch;
    return find_parameters(exchange, (const char *const[]){"fetch", NULL}, &fetch) &&
           exchange_start_stored_graph(exchange) && fetch_described(exchange, fetch) &&
           exchange_describe(exchange);
}

static bool answer_shapes(Exchange *exchange) {
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return answer_node_shapes(exchange, &exchange->subject->before);
}

static bool names_variable(const BoundGraph *graph, const char *name, bool is_mounted) {
    if (graph->program) {
        const VariableMention *mention = name_map_find(&graph->program->variables_by_name, name);
        return mention && (is_mounted || !mention->is_attribute);
    }
    const VariableName *variable = graph->definition->last_variable;
    while (variable && strcmp(variable->name, name) != 0)
        variable = variable->previous;
    return variable != NULL;
}

/* Only a text that holds the start of the name, or an escape that could spell it, is parsed. */
static bool graph_uses(Exchange *exchange, Text text, const char *name) {
    Task *task = &exchange->task;
    if (!memmem(text.bytes, text.length, name, strcspn(name, ".")) &&
        !memchr(text.bytes, '\\', text.length))
        return false;
    Arena earlier = task->arena;
    const BoundGraph *graph = bind_stored_graph(task, text);
    if (!graph)
        return false;
    bool uses = names_variable(graph, name, is_mounted_name(exchange->service->mounts, name));
    task_roll_back_arena(task, &earlier);
    return uses;
}

static bool answer_users(Exchange *exchange, const char *name) {
    Task *task = &exchange->task;
    Record *records;
    size_t count, listed = 0;
    if (!list_stored(exchange, RECORD_GRAPH, true, &records, &count))
        return false;
    Rope *rope = open_body(exchange, FORMAT_JSON);
    bool done = rope_print(task, rope, "{\"graphs\":[");
    for (size_t i = 0; done && i < count; i++)
        done = graph_uses(exchange, records[i].value, name)
                   ? rope_print(task, rope, listed++ ? "," : "") &&
                         encode_record(task, rope, &records[i], NULL)
                   : task_continues(task);
    return done && rope_print(task, rope, "]}");
}

static bool answer_graphs(Exchange *exchange) {
    const char *name = fields_find(exchange->request.query, "uses");
    return name ? answer_users(exchange, name) : answer_listing(exchange, LIST_GRAPHS);
}

const Route graph_routes[] = {
    {"GET", "/graphs", "listGraphs", .answer = answer_graphs, .answer_lane = LANE_STORE_READ},
    {"GET", "/graphs/*", "getGraph", .open = open_graph, .body = BODY_ONE, .bind = bind_read,
     .answer = answer_definition},
    {"PUT", "/graphs/*", "putGraph", .open = open_graph, .body = BODY_ONE | BODY_CODE,
     .bind = bind_definition, .bind_lane = LANE_COMPUTE, .answer = answer_stored},
    {"DELETE", "/graphs/*", "deleteGraph", .open = open_graph, .body = BODY_ONE,
     .bind = bind_deletion, .answer = answer_deletion},
    {"GET", "/graphs/*/shapes", "getGraphShapes", .open = open_stored_graph, .body = BODY_ONE,
     .bind = bind_shapes, .answer = answer_shapes},
    {0},
};
