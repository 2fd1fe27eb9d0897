/* A route is a method and a path, and what is particular to them at each stage of the pipeline. */
#pragma once

#include "api/http/message.h"

typedef struct Exchange Exchange;

/* A kind of thread. */
typedef enum Lane {
    LANE_ANY,         /* brief work, which may hold up an I/O thread */
    LANE_COMPUTE,     /* long work */
    LANE_STORE_READ,  /* blocks on the store */
    LANE_STORE_WRITE, /* blocks to commit, or to wait for another replica's writer */
    LANE_COUNT,
    LANE_NONE = LANE_COUNT, /* of a stage that does not apply, or an exchange that is done */
    LANE_PARKED,            /* of an exchange that waits on no thread */
} Lane;

/* What the server must check before it lets a request in. */
typedef enum Guard {
    GUARD_KEY,          /* Host, Origin and a key */
    GUARD_KEY_OR_TOKEN, /* those, but a read key may be the query's access_token */
    GUARD_KEYLESS,      /* Host and Origin */
    GUARD_NONE,         /* a probe, which anyone may send */
} Guard;

/* What a route takes as a body. With none of these, it reads the body itself or not at all. */
enum {
    BODY_ONE = 1,  /* JSON or a file */
    BODY_FORM = 2, /* a form of those */
    BODY_FEED = 4, /* a file for a graph or a program, which the route opens itself */
    BODY_CODE = 8, /* a program's text */
};

/* False fails the exchange. */
typedef bool Handler(Exchange *exchange);

/* It stands for a path for each op, which the catalogue describes. */
#define OP_PATTERN "/*"

typedef struct Route {
    const char *method;
    const char *pattern;   /* a * matches one segment */
    const char *operation; /* its description's key in api/openapi/fixed/, and its operationId */
    Guard guard;
    bool is_open_to_scopes; /* it does nothing but run or watch stored graphs (scope.h) */

    /* In the order in which pipeline.c uses them. Only `answer` is needed. */
    Handler *open; /* finds what the path names, and says whether it needs a stored graph */
    unsigned body;
    Handler *bind; /* makes the graph, or declares the record that it reads or writes */
    Lane bind_lane;
    Handler *check; /* may refuse the ordered graph, before the store is used */
    Handler *answer;
    Lane answer_lane;
} Route;

/* Lists of routes, each ended by one with no pattern, and then NULL. The first pattern that matches
 * a path is the only one that can. */
typedef const Route *const *Routes;

typedef struct Match {
    const Route *route;
    const char *name;    /* what the first * matched */
    const struct Op *op; /* that the path names, for OP_PATTERN */
    const char *label;   /* for metrics: the op's name or the pattern. It is a constant. */
} Match;

/* Fails with not_found, or with bad_method and an Allow header. */
bool find_route(Task *task, Routes routes, const Request *request, Response *response,
                Match *match);

/* What find_route would find, or else NULL. */
const Route *request_route(Routes routes, const Request *request);

Guard request_guard(Routes routes, const Request *request);
