/* GET /graphs/NAME/watch and GET /watch. They refuse only what no later write could mend. */
#include "api/bind/code.h"
#include "api/errors.h"
#include "api/names.h"
#include "api/pipeline/scope.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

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

static bool answer_watch(Exchange *exchange, Label run_path) {
    Task *task = &exchange->task;
    Response *response = &exchange->response;
    if (!check_options(task, exchange->request.query))
        return false;
    if (request_body(&exchange->request).length > 0)
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "the request has a body: a watch takes its feeds from the query");
    Request *run = task_allocate(task, 1, sizeof *run);
    Label *path = task_allocate(task, 1, sizeof *path);
    if (!run || !path || !copy_canonically(task, exchange->request.query, &run->query))
        return false;
    *path = run_path;
    run->method = "GET";
    run->path = path->text;
    response->watched = strcmp(exchange->request.method, "HEAD") == 0 ? NULL : run;
    response_set_header(response, "Content-Type", "text/event-stream");
    response_set_header(response, "Cache-Control", "no-store");
    response_set_header(response, "X-Accel-Buffering", "no");
    return true;
}

static bool watch_graph(Exchange *exchange) {
    Label path = {""};
    label_append(&path, "/graphs/%s/run", exchange->match.name);
    return check_stored_name(&exchange->task, text_of(exchange->match.name), NULL) &&
           scope_check_graph(&exchange->task, exchange->scope, exchange->match.name) &&
           answer_watch(exchange, path);
}

/* No write could mend a text that does not parse. */
static bool check_code(Exchange *exchange) {
    const char *code = fields_find(exchange->request.query, "code");
    return check_has_code(exchange) &&
           program_parse(&exchange->task, text_of(code), &code_location);
}

static bool watch_code(Exchange *exchange) {
    return check_code(exchange) && answer_watch(exchange, (Label){"/run"});
}

const Route watch_routes[] = {
    {"GET", "/graphs/*/watch", "watchGraph", GUARD_KEY_OR_TOKEN, .is_open_to_scopes = true,
     .answer = watch_graph},
    {"GET", "/watch", "watch", GUARD_KEY_OR_TOKEN, .answer = watch_code,
     .answer_lane = LANE_COMPUTE},
    {0},
};
