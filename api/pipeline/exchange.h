/* A request in and a response out, both plain structs. This is all that a server needs of the API.
 *
 * An exchange is a chain of steps, and each step names the lane, or kind of thread, that it needs.
 * The server calls exchange_advance, and moves the exchange to whichever lane that returns. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/runtime/buffer.h"

#include <strings.h>

typedef struct Field {
    const char *name;
    Text value; /* also terminated */
} Field;

typedef struct Fields {
    Field *items;
    size_t count, capacity;
} Fields;

/* All borrowed, until exchange_finish. */
typedef struct Request {
    const char *method, *path;
    Fields query;   /* decoded */
    Fields headers; /* trimmed, and one for each name */
    Buffer *body;   /* owned; NULL if there is none */
} Request;

enum { MAX_RESPONSE_HEADERS = 12 };

typedef struct Response {
    int status;
    Field headers[MAX_RESPONSE_HEADERS];
    size_t header_count;
    Rope body;
    /* If set, the server sends this request's answers instead, as events, now and whenever they
     * change (api/pipeline/watch.h). Watches that would get the same events have equal requests. */
    const Request *watched;
} Response;

typedef enum Lane {
    LANE_DONE,        /* the response is ready */
    LANE_ANY,         /* brief work, which may hold up an I/O thread */
    LANE_PARKED,      /* it waits, on no thread, until `resume` is called */
    LANE_COMPUTE,     /* long work */
    LANE_STORE_READ,  /* blocks on the store */
    LANE_STORE_WRITE, /* the same, to commit or to wait for another replica's writer */
    LANE_COUNT
} Lane;

typedef enum Compression { COMPRESSION_AUTO, COMPRESSION_ALWAYS, COMPRESSION_NEVER } Compression;

/* What the server says of itself. */
typedef struct Service {
    atomic_bool is_draining;
    size_t max_body; /* which also bounds what a body expands to */
    Compression compression;
    bool (*print_metrics)(struct Service *service, Task *task, Rope *rope);
    const struct WebFile *web_files; /* the playground's, ended by one with no name */
} Service;

typedef struct Exchange Exchange;

/* False fails the exchange. A step that names no successor is the last. */
typedef bool Step(Exchange *exchange);

struct Exchange {
    Task task;
    Request request;
    Response response;

    /* The server's. Without the first two, the routes that need them fail. */
    Service *service;
    struct Storage *storage;
    void (*resume)(Exchange *exchange);       /* moves a parked exchange to its `lane` */
    bool (*is_peer_near)(Exchange *exchange); /* on this machine or a fast network; may be NULL */
    bool is_read_only;

    /* The API's own. */
    Step *next;
    Step *closing; /* follows the route's last step */
    Lane lane;
    bool is_parking;
    atomic_int holds;    /* on a parked exchange: the parker's and the waker's */
    const char *route;   /* an op's name or the route's pattern: a constant, once it is routed */
    const char *name;    /* what the route's wildcard matched */
    const struct Op *op; /* that the path names */
    void *state;         /* the route's */
    void (*on_end)(Exchange *exchange); /* runs once, before a failure is reported */
    char *problem;                      /* an error's body, which must not depend on the budget */
    Text problem_piece;
};

/* Then fill in the request. To refuse it early, fail the task, and advance as usual. */
void exchange_start(Exchange *exchange, Pool *pool);

/* Runs the steps that suit the calling thread, and says where to call next. */
Lane exchange_advance(Exchange *exchange, Lane here);

/* Frees the request, the response and the task. */
void exchange_finish(Exchange *exchange);

bool fields_add(Task *task, Fields *fields, const char *name, Text value);

uint64_t fields_digest(uint64_t digest, Fields fields);

/* In any letter case. Comparing the first letters saves most of the calls. */
static inline bool field_is_named(const Field *field, const char *name) {
    return (*field->name | 0x20) == (*name | 0x20) && strcasecmp(field->name, name) == 0;
}

/* The first of that name in any letter case, or NULL. */
const char *fields_find(Fields fields, const char *name);

static inline const char *request_header(const Request *request, const char *name) {
    return fields_find(request->headers, name);
}

static inline const char *response_header(Response *response, const char *name) {
    return fields_find((Fields){response->headers, response->header_count}, name);
}

/* For steps. */

static inline bool exchange_then(Exchange *exchange, Lane lane, Step *step) {
    exchange->lane = lane;
    exchange->next = step;
    return true;
}

/* Fails with forbidden if it is read-only. */
bool exchange_may_write(Exchange *exchange);

/* Scanning this much takes an I/O thread about as long as handing it over would. */
static inline Lane lane_for_bytes(size_t bytes) {
    return bytes > 128 * KIB ? LANE_COMPUTE : LANE_ANY;
}

/* Holds back the next step until exchange_wake, which any thread may call from here on. The step
 * that parks must not be on LANE_ANY. */
void exchange_park(Exchange *exchange);
void exchange_wake(void *parked);

static inline Text request_body(const Request *request) {
    return request->body ? (Text){request->body->bytes, request->body->size} : text_of("");
}

/* Sets or replaces a header. Both strings must last as long as the task. */
void response_set_header(Response *response, const char *name, const char *value);

/* The same, with a copy of the value. */
bool response_copy_header(Exchange *exchange, const char *name, Text value);
