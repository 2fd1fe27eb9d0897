/* A request and a response, as plain structs. Nothing in `api` touches a socket. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/runtime/buffer.h"

#include <strings.h>

/* KServe's: the length of the JSON that starts a body, when binary tensors follow it. */
#define JSON_LENGTH_HEADER "Inference-Header-Content-Length"

typedef struct Field {
    const char *name;
    Text value; /* also terminated */
} Field;

typedef struct Fields {
    Field *items;
    size_t count, capacity;
} Fields;

/* It borrows all but its body. */
typedef struct Request {
    const char *method, *path;
    Fields query;   /* decoded */
    Fields headers; /* trimmed, and one for each name */
    Buffer *body;   /* NULL if there is none */
} Request;

enum { MAX_RESPONSE_HEADERS = 12 };

typedef struct Response {
    int status;
    Field headers[MAX_RESPONSE_HEADERS];
    size_t header_count;
    Rope body;
    /* If set, the server sends these requests' answers instead, now and whenever they change. The
     * list ends with one that has no path. Watches that would get the same events are equal. */
    const Request *watched;

    char *problem; /* an error's body, from malloc, since it must not depend on the budget */
    Text problem_piece;
} Response;

bool fields_add(Task *task, Fields *fields, const char *name, Text value);

uint64_t fields_digest(uint64_t digest, Fields fields);

/* In any letter case. Comparing the first letters saves most of the calls. */
static inline bool field_is_named(const Field *field, const char *name) {
    return (*field->name | 0x20) == (*name | 0x20) && strcasecmp(field->name, name) == 0;
}

/* The first of that name in any letter case, or NULL. */
const char *fields_find(Fields fields, const char *name);

/* Removes the field that fields_find would find, and gives its value. Without one, `bytes` is NULL.
 */
Text fields_take(Fields *fields, const char *name);

static inline const char *request_header(const Request *request, const char *name) {
    return fields_find(request->headers, name);
}

static inline Text request_body(const Request *request) {
    return request->body ? (Text){request->body->bytes, request->body->size} : text_of("");
}

static inline const char *response_header(Response *response, const char *name) {
    return fields_find((Fields){response->headers, response->header_count}, name);
}

/* Sets or replaces a header. Both strings must last as long as the response. */
void response_set_header(Response *response, const char *name, const char *value);

void response_remove_header(Response *response, const char *name);

/* Sets or replaces a header, with a copy of the value in the task's arena. */
bool response_copy_header(Task *task, Response *response, const char *name, Text value);
