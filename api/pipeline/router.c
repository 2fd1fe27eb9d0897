#include "api/pipeline/router.h"

#include "api/http/negotiation.h"
#include "api/kserve/protocol.h"
#include "api/names.h"
#include "api/routes/routes.h"

typedef enum Method { GET, POST, PUT, DELETE, METHOD_COUNT } Method;

typedef struct Route {
    const char *pattern; /* a * matches one segment */
    Step *steps[METHOD_COUNT];
    Guard guard; /* of its GET */
} Route;

static const Route routes[] = {
    {"/healthz", {[GET] = get_health}, GUARD_NONE},
    {"/readyz", {[GET] = get_readiness}, GUARD_NONE},
    {"/metrics", {[GET] = get_metrics}},
    {"/", {[GET] = get_playground}, GUARD_KEYLESS},
    {"/playground/*", {[GET] = get_playground}, GUARD_KEYLESS},
    {"/openapi.json", {[GET] = get_openapi}},
    {"/ops", {[GET] = get_ops}},
    {"/ops/*", {[GET] = get_op}},
    {"/run", {[POST] = post_run}},
    {"/graphs", {[GET] = get_graphs}},
    {"/graphs/*", {[GET] = get_graph, [PUT] = put_graph, [DELETE] = delete_graph}},
    {"/graphs/*/run", {[GET] = run_graph, [POST] = run_graph}},
    {"/graphs/*/shapes", {[GET] = get_graph_shapes}},
    {"/graphs/*/watch", {[GET] = watch_graph}, GUARD_KEY_OR_TOKEN},
    {"/variables", {[GET] = get_variables}},
    {"/variables/*", {[GET] = get_variable, [PUT] = put_variable, [DELETE] = delete_variable}},
    {"/v2", {[GET] = get_server_metadata}},
    {"/v2/health/live", {[GET] = get_server_live}, GUARD_NONE},
    {"/v2/health/ready", {[GET] = get_server_ready}, GUARD_NONE},
    {"/v2/models/*", {[GET] = get_model}},
    {"/v2/models/*/ready", {[GET] = get_model_ready}},
    {"/v2/models/*/infer", {[POST] = post_inference}},
    {"/v2/models/*/versions/*", {[GET] = get_model}},
    {"/v2/models/*/versions/*/ready", {[GET] = get_model_ready}},
    {"/v2/models/*/versions/*/infer", {[POST] = post_inference}},
    {"/v2/repository/index", {[POST] = post_model_index}},
    {"/*", {[POST] = post_op}},
};

static const char *const method_names[] = {"GET", "POST", "PUT", "DELETE"};

/* `wildcard` is what the first * matched. */
static bool matches(const char *pattern, const char *path, Text *wildcard) {
    *wildcard = text_of("");
    for (; *pattern; pattern++) {
        size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (length == 0)
            return false;
        if (*pattern == '*' && wildcard->length == 0)
            *wildcard = (Text){path, length};
        path += length;
    }
    return path[*path == '/'] == '\0';
}

static bool refuse_method(Exchange *exchange, const Route *route) {
    Task *task = &exchange->task;

    Label allowed = {""};
    for (Method method = GET; method < METHOD_COUNT; method++)
        if (route->steps[method])
            label_append(&allowed, "%s%s%s", allowed.text[0] ? ", " : "", method_names[method],
                         method == GET ? ", HEAD" : "");
    response_copy_header(exchange, "Allow", text_of(allowed.text));
    return task_fail(task, ERROR_BAD_METHOD, NULL, "%s does not take %s: expected %s",
                     text_label(text_of(exchange->request.path)).text,
                     text_label(text_of(exchange->request.method)).text, allowed.text);
}

/* For a path of one segment that names no op: offers a route, if that is nearer than any op. */
static bool fail_unknown_op(Exchange *exchange) {
    Suggestion suggestion = suggest_op(text_of(exchange->name));
    const char *op = suggestion.nearest;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (!strpbrk(routes[i].pattern + 1, "/*"))
            suggestion_consider(&suggestion, routes[i].pattern + 1);
    if (suggestion.nearest == op)
        return false;
    task_clear_error(&exchange->task);
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL,
                     "there is no op or route \"%s\". Did you mean \"/%s\"? GET /ops lists the ops",
                     text_label(suggestion.given).text, suggestion.nearest);
}

static bool dispatch(Exchange *exchange, const Route *route) {
    const Request *request = &exchange->request;
    if (route->steps[POST] == post_op &&
        !find_op(&exchange->task, text_of(exchange->name), NULL, &exchange->op))
        return fail_unknown_op(exchange);
    exchange->route = exchange->op ? exchange->op->name : route->pattern;
    const char *name = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    Lane lane = lane_for_body(request);
    for (Method method = GET; method < METHOD_COUNT; method++)
        if (route->steps[method] && strcmp(name, method_names[method]) == 0)
            return exchange_then(exchange, lane, route->steps[method]);
    return refuse_method(exchange, route);
}

bool route_request(Exchange *exchange) {
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        Text wildcard;
        if (matches(routes[i].pattern, exchange->request.path, &wildcard)) {
            exchange->name = task_copy_string(&exchange->task, wildcard.bytes, wildcard.length);
            return exchange->name && dispatch(exchange, &routes[i]);
        }
    }
    const char *path = exchange->request.path;
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL, "there is no route %s: %s",
                     text_label(text_of(path)).text,
                     is_kserve_path(path)
                         ? "POST to a model, such as /v2/models/mean/infer. Of the protocol's "
                           "extensions, only binary tensors and the repository's index are offered"
                         : "POST to an op, such as /mean. GET /ops lists them all");
}

Guard request_guard(const Request *request) {
    Text unused;
    bool is_get = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    for (size_t i = 0; is_get && i < COUNT_OF(routes); i++)
        if (matches(routes[i].pattern, request->path, &unused))
            return routes[i].guard;
    return GUARD_KEY;
}
