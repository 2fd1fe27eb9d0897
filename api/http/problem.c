#include "api/http/problem.h"

#include "api/errors.h"
#include "api/names.h"

#include <assert.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Problem {
    ErrorCode error;
    int status;
    const char *title, *code;
} Problem;

#define UNPROCESSABLE 422, "Unprocessable Content"

/* In the order in which the metrics and the OpenAPI document list them. */
static const Problem problems[] = {
    {ERROR_BAD_JSON, 400, "Bad Request", "bad_json"},
    {ERROR_BAD_FORMAT, 400, "Bad Request", "bad_format"},
    {ERROR_UNAUTHORIZED, 401, "Unauthorized", "unauthorized"},
    {ERROR_FORBIDDEN, 403, "Forbidden", "forbidden"},
    {ERROR_NOT_FOUND, 404, "Not Found", "not_found"},
    {ERROR_UNSUPPORTED, 405, "Method Not Allowed", "bad_method"},
    {ERROR_NOT_ACCEPTABLE, 406, "Not Acceptable", "bad_media_type"},
    {ERROR_BAD_MEDIA_TYPE, 415, "Unsupported Media Type", "bad_media_type"},
    {ERROR_VERSION_MISMATCH, 412, "Precondition Failed", "version_mismatch"},
    {ERROR_TOO_LARGE, 413, "Content Too Large", "too_large"},
    {ERROR_TARGET_TOO_LARGE, 414, "URI Too Long", "too_large"},
    {ERROR_HEADERS_TOO_LARGE, 431, "Request Header Fields Too Large", "too_large"},
    {ERROR_MISSING_ARGUMENT, UNPROCESSABLE, "missing_argument"},
    {ERROR_UNKNOWN_ARGUMENT, UNPROCESSABLE, "unknown_argument"},
    {ERROR_BAD_DTYPE, UNPROCESSABLE, "bad_dtype"},
    {ERROR_BAD_SHAPE, UNPROCESSABLE, "bad_shape"},
    {ERROR_BAD_AXIS, UNPROCESSABLE, "bad_axis"},
    {ERROR_BAD_VALUE, UNPROCESSABLE, "bad_value"},
    {ERROR_BAD_GRAPH, UNPROCESSABLE, "bad_graph"},
    {ERROR_BAD_PROGRAM, UNPROCESSABLE, "bad_program"},
    {ERROR_RATE_LIMITED, 429, "Too Many Requests", "rate_limited"},
    {ERROR_INTERNAL, 500, "Internal Server Error", "internal"},
    {ERROR_OUTCOME_UNKNOWN, 500, "Internal Server Error", "outcome_unknown"},
    {ERROR_BAD_SOURCE, 502, "Bad Gateway", "bad_source"},
    {ERROR_OVERLOADED, 503, "Service Unavailable", "overloaded"},
    {ERROR_STORE_UNAVAILABLE, 503, "Service Unavailable", "store_unavailable"},
    {ERROR_SOURCE_UNAVAILABLE, 503, "Service Unavailable", "source_unavailable"},
    {ERROR_DEADLINE, 504, "Gateway Timeout", "deadline"},
    {ERROR_STORE_FULL, 507, "Insufficient Storage", "store_full"},
    {ERROR_ABANDONED, 499, "Client Closed Request", "abandoned"},
};
_Static_assert(COUNT_OF(problems) == ERROR_CODE_COUNT - 1, "each error has a problem");

static const Problem *problem_of(ErrorCode error) {
    assert(error > ERROR_NONE && error < ERROR_CODE_COUNT);
    const Problem *problem = problems;
    while (problem->error != error)
        problem++;
    return problem;
}

const char *problem_code(ErrorCode error) {
    return problem_of(error)->code;
}

ErrorCode problem_error(size_t position) {
    return position < COUNT_OF(problems) ? problems[position].error : ERROR_NONE;
}

ErrorCode problem_first_with_code(ErrorCode error) {
    const char *code = problem_code(error);
    const Problem *first = problems;
    while (strcmp(first->code, code) != 0)
        first++;
    return first->error;
}

/* A message may quote a client's bytes, which need not be UTF-8. */
static char *made_valid(char *string) {
    for (Text rest = text_of(string); rest.length > 0;) {
        size_t step = utf8_character_length(rest);
        if (step == 0)
            string[rest.bytes - string] = '?';
        rest = (Text){rest.bytes + step, rest.length - step};
    }
    return string;
}

enum { MAX_POINTER = 4096 };

/* Writes a JSON Pointer backwards from `end`. NULL if there is no room. */
static char *write_pointer(const char *start, char *end, const Location *location) {
    for (; location; location = location->parent) {
        char index[24];
        snprintf(index, sizeof index, "%zu", location->index);
        Text key = text_of(location->key ? location->key : index);
        if (2 * key.length + 1 > (size_t)(end - start))
            return NULL;
        while (key.length-- > 0) {
            char c = key.bytes[key.length];
            *--end = (char)(c == '~' ? '0' : c == '/' ? '1' : c);
            if (c == '~' || c == '/')
                *--end = '~';
        }
        *--end = '/';
    }
    return end;
}

/* The position in a program's text that a location lies in, or NULL. */
static const Location *text_position(const Location *location) {
    while (location && location->line == 0)
        location = location->parent;
    return location;
}

/* Those that a later failure overtook, such as the deadline, are left out. False if it runs out of
 * memory, as a part of them would mislead. */
static bool add_offers(json_t *document, ErrorCode code, const Offer *last_offer) {
    if (!last_offer || (code != ERROR_BAD_FORMAT && !is_mistake(code)))
        return true;
    json_t *list = json_array();
    bool done = json_object_set_new(document, "options", list) == 0;
    for (const Offer *offer = last_offer; done && offer; offer = offer->previous)
        done = json_array_insert_new(list, 0,
                                     json_pack("{ss ss%}", "name", offer->option, "value",
                                               offer->value, offer->length)) == 0;
    return done;
}

static json_t *problem_document(Error *error, const Offer *last_offer) {
    const Problem *problem = problem_of(error->code);
    const Location *position = text_position(error->location);
    char room[MAX_POINTER], *end = room + sizeof room - 1, *pointer = NULL;
    *end = '\0';
    for (const Location *location = position ? position->parent : error->location;
         location && !pointer; location = location->parent)
        pointer = write_pointer(room, end, location); /* too long, it gives way to its parent */
    json_t *document = json_pack(
        "{si ss ss ss* so* so* ss}", "status", problem->status, "title", problem->title, "code",
        problem->code, "pointer", pointer ? made_valid(pointer) : NULL, "line",
        position ? json_integer(position->line) : NULL, "column",
        position ? json_integer(position->column) : NULL, "detail", made_valid(error->detail));
    if (add_offers(document, error->code, last_offer))
        return document;
    json_decref(document);
    return NULL;
}

bool is_kserve_path(const char *path) {
    return path && strncmp(path, "/v2", 3) == 0 && (path[3] == '\0' || path[3] == '/');
}

/* What an error should start with, such as `input "x": `. An input or an output has its name for a
 * location as soon as that has been read. */
static Label culprit_label(const Location *location) {
    static const char *const lists[] = {"inputs", "outputs", "parameters", NULL};
    const Location *position = text_position(location);
    Label label = {""};
    if (position) {
        label_append(&label, "line %" PRIu32 ", column %" PRIu32 ": ", position->line,
                     position->column);
        return label;
    }
    while (location && location->parent && location->parent->parent)
        location = location->parent;
    const char *list = location && location->parent ? location->parent->key : NULL;
    if (!list || name_position(text_of(list), lists) < 0)
        return label;
    if (location->key)
        label_append(&label, "%.*s \"%s\": ", (int)strlen(list) - 1, list,
                     text_label(text_of(location->key)).text);
    else
        label_append(&label, "%s[%zu]: ", list, location->index);
    return label;
}

static json_t *kserve_document(Error *error, const Offer *last_offer) {
    (void)last_offer;
    Label culprit = culprit_label(error->location);
    return json_pack("{ss+}", "error", made_valid(culprit.text), made_valid(error->detail));
}

typedef struct Dialect {
    const char *media_type;
    json_t *(*document)(Error *error, const Offer *last_offer);
    const char *out_of_memory; /* for when even malloc refuses */
} Dialect;

static const Dialect native = {"application/problem+json", problem_document,
                               "{\"status\":503,\"title\":\"Service Unavailable\",\"code\":"
                               "\"overloaded\",\"detail\":\"the system refused memory\"}"};
static const Dialect kserve = {"application/json", kserve_document,
                               "{\"error\":\"the system refused memory\"}"};

void respond_with_problem(Error *error, const Offer *last_offer, const char *path,
                          Response *response) {
    const Dialect *dialect = is_kserve_path(path) ? &kserve : &native;
    json_t *document = dialect->document(error, last_offer);
    free(response->problem);
    response->problem = json_dumps(document, JSON_COMPACT);
    json_decref(document);
    response->problem_piece =
        text_of(response->problem ? response->problem : dialect->out_of_memory);
    response->status = response->problem ? problem_of(error->code)->status : 503;
    response->body = (Rope){.pieces = &response->problem_piece, .count = 1};
    if (error->code != ERROR_UNSUPPORTED) /* whose Allow stays */
        response->header_count = 0;
    response_set_header(response, "Content-Type", dialect->media_type);
    if (response->status == 401)
        response_set_header(response, "WWW-Authenticate", "Bearer");
    if (response->status == 429 || response->status == 503)
        response_set_header(response, "Retry-After", "1");
}
