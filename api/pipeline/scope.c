#include "api/pipeline/scope.h"

#include "api/bind/scoped.h"
#include "api/errors.h"
#include "api/pipeline/stages.h"

#include <fnmatch.h>
#include <stdio.h>

typedef struct Pattern {
    char text[MAX_NAME_LENGTH + 2]; /* so that one which is too long stays so */
} Pattern;

/* Takes the first of a list, and its comma. The last leaves `bytes` NULL. */
static Pattern take_pattern(Text *list) {
    const char *comma = memchr(list->bytes, ',', list->length);
    size_t length = comma ? (size_t)(comma - list->bytes) : list->length;
    Pattern pattern = {""};
    memcpy(pattern.text, list->bytes, min_size(length, sizeof pattern.text - 1));
    *list = comma ? (Text){comma + 1, list->length - length - 1} : (Text){0};
    return pattern;
}

bool is_scope(Text text) {
    while (text.bytes) {
        Pattern name = take_pattern(&text);
        for (char *star; (star = strchr(name.text, '*'));)
            *star = '_';
        if (!is_stored_name(text_of(name.text)))
            return false;
    }
    return true;
}

bool scope_check_graph(Task *task, const char *scope, const char *name) {
    for (Text rest = scope ? text_of(scope) : (Text){0}; rest.bytes;)
        if (fnmatch(take_pattern(&rest).text, name, 0) == 0)
            return true;
    return !scope || task_fail(task, ERROR_FORBIDDEN, NULL,
                               "\"%s\" is not among the graphs that this key may run",
                               text_label(text_of(name)).text);
}

bool fail_out_of_scope(Task *task) {
    return task_fail(task, ERROR_FORBIDDEN, NULL,
                     "this key may only run and watch certain graphs, at /graphs/NAME/run, "
                     "/graphs/NAME/watch and POST /watch");
}

Lane if_scoped(Exchange *exchange) {
    return lane_if(exchange->scope, LANE_ANY);
}

/* It comes before routing, whose errors would suggest routes and ops. */
bool check_route_scope(Exchange *exchange) {
    const Route *wanted = request_route(exchange->service->routes, &exchange->request);
    return (wanted && wanted->is_open_to_scopes) || fail_out_of_scope(&exchange->task);
}

/* A route that binds nothing only starts watches, whose runs come this way in their turn. */
bool check_subject_scope(Exchange *exchange) {
    if (exchange->needs_stored_graph)
        return scope_check_graph(&exchange->task, exchange->scope, exchange->subject->before.name);
    return (!exchange->subject && !exchange->match.op && !exchange->match.route->bind) ||
           fail_out_of_scope(&exchange->task);
}

Lane if_scoped_program(Exchange *exchange) {
    return lane_if(exchange->scope && exchange->program.program, LANE_ANY);
}

/* A free name that is fed takes the place of its variable. Whoever chose the `ids` of `pay[ids]`
 * could read all of `pay`. */
bool check_feeds_hide_nothing(Exchange *exchange) {
    const ProgramRun *run = &exchange->program;
    for (size_t i = 0; i < run->program->feed_count; i++)
        if (run->hidden[i] && (run->hidden[i]->item.before.version || run->hidden[i]->mounted))
            return fail_scoped_feed(&exchange->task, run->program->feeds[i].name);
    return true;
}

static bool lies_in(const Location *location, const char *const *keys) {
    while (location && location->parent)
        location = location->parent;
    return location && location->key && name_position(text_of(location->key), keys) >= 0;
}

static bool is_about_request(const Error *error, bool has_run) {
    static const char *const feeds[] = {"feed", "inputs", "parameters", NULL};
    static const char *const definitions[] = {"nodes", "code", NULL};
    const Location *location = error->location;
    if (error->code == ERROR_INTERNAL || error->code == ERROR_STORE_UNAVAILABLE)
        return false;
    if (!has_run || error->code == ERROR_RATE_LIMITED)
        return !lies_in(location, definitions) && !(location && location->line > 0);
    return lies_in(location, feeds) ||
           (!location && (error->code == ERROR_FORBIDDEN || error->code == ERROR_UNSUPPORTED ||
                          error->code == ERROR_NOT_ACCEPTABLE));
}

static const char *summary_of(ErrorCode code) {
    switch (code) {
    case ERROR_NOT_FOUND:
        return "the graph reads something that does not exist";
    case ERROR_MISSING_ARGUMENT:
        return "the graph needs a feed that it was not given";
    case ERROR_FORBIDDEN:
        return "this key may not run the graph with that body";
    case ERROR_VERSION_MISMATCH:
        return "If-Match failed";
    case ERROR_TOO_LARGE:
        return "the run is too large for the server";
    case ERROR_DEADLINE:
        return "the run took too long";
    case ERROR_OVERLOADED:
    case ERROR_STORE_UNAVAILABLE:
    case ERROR_SOURCE_UNAVAILABLE:
        return "the server cannot run the graph now: try again shortly";
    default:
        return "the graph failed, with these feeds and the data that it reads now";
    }
}

Error error_for_scope(const Exchange *exchange) {
    const Error *error = &exchange->task.error;
    /* Until it is bound, only the request has been looked at. Reading a program's feeds involves
     * nothing else of the program. */
    bool has_run = exchange->is_bound && !exchange->program.has_unreadable_feed;
    if (is_about_request(error, has_run) && !exchange->binder.has_chosen_free_name)
        return *error;
    Error told = {error->code};
    snprintf(told.detail, sizeof told.detail, "%s. A key without graphs= is told the details",
             summary_of(error->code));
    return told;
}
