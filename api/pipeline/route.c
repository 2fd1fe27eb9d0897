#include "api/pipeline/route.h"

#include "api/http/problem.h"
#include "api/names.h"
#include "core/op/op.h"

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

/* The first of the routes that share a pattern, which stand together. */
static const Route *find_pattern(Routes routes, const char *path, Text *wildcard) {
    for (; *routes; routes++)
        for (const Route *route = *routes; route->pattern; route++)
            if (matches(route->pattern, path, wildcard))
                return route;
    return NULL;
}

static const Route *find_method(const Route *first, const char *method) {
    method = strcmp(method, "HEAD") == 0 ? "GET" : method;
    for (const Route *route = first; route->pattern && strcmp(route->pattern, first->pattern) == 0;
         route++)
        if (strcmp(route->method, method) == 0)
            return route;
    return NULL;
}

static bool fail_no_route(Task *task, const char *path) {
    return task_fail(task, ERROR_NOT_FOUND, NULL, "there is no route %s: %s",
                     text_label(text_of(path)).text,
                     is_kserve_path(path)
                         ? "POST to a model, such as /v2/models/mean/infer. Of the protocol's "
                           "extensions, only binary tensors and the repository's index are offered"
                         : "POST to an op, such as /mean. GET /ops lists them all");
}

/* For a path of one segment that names no op: offers a route, if that is nearer than any op. */
static bool fail_unknown_op(Task *task, Routes routes, const char *name) {
    Suggestion suggestion = suggest_op(text_of(name));
    const char *op = suggestion.nearest;
    for (; *routes; routes++)
        for (const Route *route = *routes; route->pattern; route++)
            if (!strpbrk(route->pattern + 1, "/*"))
                suggestion_consider(&suggestion, route->pattern + 1);
    if (suggestion.nearest == op)
        return false;
    return task_reword(
        task, "there is no op or route \"%s\". Did you mean \"/%s\"? GET /ops lists the ops",
        text_label(suggestion.given).text, suggestion.nearest);
}

static bool fail_method(Task *task, const Route *first, const Request *request,
                        Response *response) {
    static const char *const methods[] = {"GET", "HEAD", "POST", "PUT", "DELETE"};
    Label allowed = {""};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (find_method(first, methods[i]))
            label_append(&allowed, "%s%s", allowed.text[0] ? ", " : "", methods[i]);
    response_copy_header(task, response, "Allow", text_of(allowed.text));
    return task_fail(task, ERROR_UNSUPPORTED, NULL, "%s does not take %s: expected %s",
                     text_label(text_of(request->path)).text,
                     text_label(text_of(request->method)).text, allowed.text);
}

bool find_route(Task *task, Routes routes, const Request *request, Response *response,
                Match *match) {
    Text wildcard;
    const Route *first = find_pattern(routes, request->path, &wildcard);
    if (!first)
        return fail_no_route(task, request->path);
    if (!(match->name = task_copy_string(task, wildcard.bytes, wildcard.length)))
        return false;
    if (strcmp(first->pattern, OP_PATTERN) == 0 && !find_op(task, wildcard, NULL, &match->op))
        return fail_unknown_op(task, routes, match->name);
    match->label = match->op ? match->op->name : first->pattern;
    match->route = find_method(first, request->method);
    return match->route || fail_method(task, first, request, response);
}

const Route *request_route(Routes routes, const Request *request) {
    Text unused;
    const Route *first = find_pattern(routes, request->path, &unused);
    return first ? find_method(first, request->method) : NULL;
}

Guard request_guard(Routes routes, const Request *request) {
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return GUARD_KEY;
    Text unused;
    const Route *first = find_pattern(routes, request->path, &unused);
    return first ? first->guard : GUARD_KEY;
}
