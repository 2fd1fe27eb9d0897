/* GET /graphs/NAME/watch and GET /watch, which follow one run, and POST /watch, which follows
 * several in one stream. They refuse only what no later write could mend. */
#include "api/bind/code.h"
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/errors.h"
#include "api/names.h"
#include "api/pipeline/scope.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

enum { MAX_WATCHES = 256, MAX_PARAMETERS = 64, MAX_WATCHES_SIZE = 8 * MIB };

/* Accept names the stream, and not its events, so only the query has a say. */
static bool check_options(Task *task, Fields query) {
    Negotiation negotiation;
    return negotiate(task, &(Request){"GET", .query = query}, &negotiation) &&
           (negotiation.answer == FORMAT_JSON ||
            task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                      "format is %s, but events hold only JSON: leave it out, and GET the graph's "
                      "/run in that format when one comes",
                      format_media_type(negotiation.answer)));
}

/* In order of name, and without what has no bearing on the answer. */
static bool copy_canonically(Task *task, Fields query, Fields *copy) {
    static const char *const irrelevant[] = {"access_token", "format", NULL};
    for (size_t i = 0; i < query.count; i++) {
        Field field = query.items[i];
        if (name_position(text_of(field.name), irrelevant) >= 0)
            continue;
        if (!fields_add(task, copy, field.name, field.value))
            return false;
        Field *at = &copy->items[copy->count - 1];
        for (; at > copy->items && strcmp(at[-1].name, field.name) > 0; at--)
            *at = at[-1];
        *at = field;
    }
    return true;
}

/* `graph` is NULL for a run that brings its own. */
static bool describe_run(Task *task, const char *graph, Fields query, Request *run) {
    Label path = {""};
    if (graph)
        label_append(&path, "/graphs/%s", graph);
    label_append(&path, "/run");
    *run = (Request){"GET", task_duplicate(task, path.text)};
    return run->path && copy_canonically(task, query, &run->query);
}

static bool answer_with_stream(Exchange *exchange, const Request *runs) {
    Response *response = &exchange->response;
    response->watched = strcmp(exchange->request.method, "HEAD") == 0 ? NULL : runs;
    response_set_header(response, "Content-Type", "text/event-stream");
    response_set_header(response, "Cache-Control", "no-store");
    response_set_header(response, "X-Accel-Buffering", "no");
    return true;
}

static bool watch_one(Exchange *exchange, const char *graph) {
    Task *task = &exchange->task;
    if (!check_options(task, exchange->request.query))
        return false;
    if (request_body(&exchange->request).length > 0)
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "the request has a body: this watch takes its feeds from the query, and "
                         "POST /watch takes them as a run does");
    Request *runs = task_allocate(task, 2, sizeof *runs);
    return runs && describe_run(task, graph, exchange->request.query, runs) &&
           answer_with_stream(exchange, runs);
}

static bool watch_graph(Exchange *exchange) {
    return check_stored_name(&exchange->task, text_of(exchange->match.name), NULL) &&
           scope_check_graph(&exchange->task, exchange->scope, exchange->match.name) &&
           watch_one(exchange, exchange->match.name);
}

/* No write could mend a text that does not parse. */
static bool check_code(Exchange *exchange) {
    const char *code = fields_find(exchange->request.query, "code");
    return check_has_code(exchange) &&
           program_parse(&exchange->task, text_of(code), &code_location);
}

static bool watch_code(Exchange *exchange) {
    return check_code(exchange) && watch_one(exchange, NULL);
}

static bool read_object(JsonValue json, const char *name, Member **members, size_t *count) {
    return value_is_object(json)
               ? value_members(json, members, count)
               : task_fail(value_task(json), ERROR_BAD_VALUE, json.location,
                           "%s is %s: expected an object", name, value_label(json).text);
}

/* A terminated copy. */
static bool read_string(JsonValue json, const char *name, Text *text) {
    return value_string(json, name, text) &&
           (text->bytes = task_copy_string(value_task(json), text->bytes, text->length));
}

static bool read_query(Task *task, JsonValue json, Fields *query) {
    Member *members = NULL;
    size_t count = 0;
    if (value_is_present(json) && !read_object(json, "query", &members, &count))
        return false;
    if (count > MAX_PARAMETERS)
        return task_fail(task, ERROR_TOO_LARGE, json.location,
                         "query has %zu parameters, and the limit is %d: give the feeds in body",
                         count, MAX_PARAMETERS);
    for (size_t i = 0; i < count; i++) {
        Text value;
        if (!read_string(members[i].value, "a parameter", &value) ||
            !fields_add(task, query, members[i].key, value))
            return false;
    }
    return true;
}

/* The task holds the buffer until it finishes, and a topic may hold it for longer. */
static bool read_body(Task *task, JsonValue json, Buffer **body) {
    Text text = {0};
    if (value_is_present(json) && !value_string(json, "body", &text))
        return false;
    if (text.length == 0)
        return true;
    if (!(*body = buffer_new(task, text.length)))
        return false;
    memcpy((*body)->bytes, text.bytes, text.length);
    buffer_disown(*body);
    bool is_kept = buffer_keep(task, *body);
    buffer_release(*body);
    return is_kept;
}

/* Only the form is checked. The run checks the rest, the key's scope included, so that a mistake in
 * one watch is its own event and the others go on. That is also why the body comes as a string. */
static bool read_watch(Task *task, JsonValue json, Request *run) {
    enum { GRAPH, QUERY, BODY, KEY_COUNT };
    static const char *const keys[] = {"graph", "query", "body", NULL};
    JsonValue given[KEY_COUNT] = {0};
    Member *members = NULL;
    size_t count = 0;
    Text graph = {0};
    Fields query = {0};
    return read_object(json, "a watch", &members, &count) &&
           match_members(task, members, count, "a watch", keys, given) &&
           (!value_is_present(given[GRAPH]) ||
            (read_string(given[GRAPH], "graph", &graph) &&
             check_stored_name(task, graph, given[GRAPH].location))) &&
           read_query(task, given[QUERY], &query) && describe_run(task, graph.bytes, query, run) &&
           read_body(task, given[BODY], &run->body);
}

/* Accept names the stream, so nothing is negotiated: the body is JSON. */
static bool scan_watches(Exchange *exchange) {
    Text body = request_body(&exchange->request);
    if (body.length > MAX_WATCHES_SIZE)
        return task_fail(&exchange->task, ERROR_TOO_LARGE, NULL,
                         "the body has %zu bytes, and a stream's limit is %d: store a large feed "
                         "as a variable",
                         body.length, MAX_WATCHES_SIZE);
    return body.length == 0 ||
           document_parse(&exchange->task, body, "the body", NULL, &exchange->input.json);
}

static bool watch_many(Exchange *exchange) {
    static const char *const keys[] = {"watches", NULL};
    Task *task = &exchange->task;
    JsonValue list = {0}, *watches = NULL;
    Member *members;
    size_t member_count, count = 0;
    if (!input_members(&exchange->input, &members, &member_count) ||
        !match_members(task, members, member_count, "POST /watch", keys, &list) ||
        (value_is_array(list) && !value_elements(list, MAX_WATCHES, "watches", &watches, &count)))
        return false;
    if (count == 0)
        return task_fail(task, ERROR_MISSING_ARGUMENT, list.location,
                         "there is nothing to watch: expected a body such as "
                         "{\"watches\": [{\"graph\": \"monthly\"}]}");
    Request *runs = task_allocate(task, count + 1, sizeof *runs);
    for (size_t i = 0; runs && i < count; i++)
        if (!read_watch(task, watches[i], &runs[i]))
            return false;
    return runs && answer_with_stream(exchange, runs);
}

const Route watch_routes[] = {
    {"GET", "/graphs/*/watch", "watchGraph", GUARD_KEY_OR_TOKEN, .is_open_to_scopes = true,
     .answer = watch_graph},
    {"GET", "/watch", "watch", GUARD_KEY_OR_TOKEN, .answer = watch_code,
     .answer_lane = LANE_COMPUTE},
    {"POST", "/watch", "watchMany", .is_open_to_scopes = true, .open = scan_watches,
     .answer = watch_many, .answer_lane = LANE_COMPUTE},
    {0},
};
