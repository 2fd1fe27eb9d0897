/* An exchange is one request on its way through the pipeline (pipeline.c), and all that a server
 * needs of the API. The server starts one, fills in its request, and advances or submits it. */
#pragma once

#include "api/bind/input.h"
#include "api/bind/nodes.h"
#include "api/http/compression.h"
#include "api/pipeline/graph_cache.h"
#include "api/pipeline/mounts.h"
#include "api/pipeline/program_run.h"
#include "api/pipeline/route.h"
#include "core/graph/run.h"
#include "core/runtime/pool.h"

/* What all exchanges share. Only `routes` is needed: what lacks the rest fails or does without. */
typedef struct Service {
    Routes routes;
    Storage *storage;
    Mounts *mounts;          /* NULL if no source is mounted */
    Pool *pools[LANE_COUNT]; /* for each lane but LANE_ANY */
    size_t allowance;        /* as Task.allowance */
    size_t max_body;         /* which also bounds what a body expands to; 0 for no limit */
    Compression compression;
    atomic_bool is_draining;
    bool (*print_metrics)(struct Service *service, Task *task, Rope *rope);
    const struct WebFile *web_files; /* the playground's, ended by one with no name */
} Service;

/* Whoever an exchange is for: an HTTP call, or a watch. */
typedef struct Client {
    void (*on_done)(Exchange *exchange); /* of one that was submitted, on a pool's thread */

    /* These may be NULL. */
    void (*on_compute)(Exchange *exchange); /* before it joins LANE_COMPUTE; it may abandon it */
    bool (*is_near)(Exchange *exchange);    /* on this machine or a fast network */

    bool is_watch;
    bool waits_for_memory; /* in the middle of an attempt, as Task.may_wait */
    double retry_seconds;  /* for which attempts that find no memory are made again (retry.c) */
} Client;

/* Where an ETag comes from. */
typedef enum Tagging { TAG_NOTHING, TAG_BY_SUBJECT, TAG_BY_INPUTS } Tagging;

/* Where to go back to, when an attempt at a request fails. */
typedef struct Retry {
    Arena arena; /* as it was */
    size_t header_count;
    bool is_under_way;
    double first_failed; /* or 0 */
    double first_failed_as_resident;
} Retry;

struct Exchange {
    Task task;
    Request request;
    Response response;
    Service *service;
    const Client *client; /* NULL for one that is only advanced, and never submitted */
    bool is_read_only;
    const char *scope; /* all that it may reach (scope.h), or NULL for anything */

    /* Its progress. */
    size_t stage; /* the next */
    Lane lane;    /* that it was last submitted to */
    Job job;
    Retry retry;

    /* What each stage leaves for the later ones. */
    Match match;   /* set it beforehand to skip routing */
    Item *subject; /* the variable or graph that the path names */
    bool needs_stored_graph;
    Input input;
    GraphCache graph_cache;
    Binder binder;
    bool is_bound;                    /* Route.bind has succeeded */
    Graph graph;                      /* without a definition if the route computes nothing */
    ProgramRun program;               /* which gives the graph, once it is traced */
    const Program *described_program; /* if the answer only describes it, as far as can be done */
    struct Inference *inference;      /* what a KServe request asks, beside the graph */
    struct TableWrite *table_write;   /* what a write to a table brings */
    size_t extra_cost;                /* as Op.cost: what the answer takes beyond its elements */
    Tagging tagging;
    const Order *order;
    MountUse mount_use;
    Transaction transaction;
    GraphVariables variables;
    Item *idempotency_record;
    bool is_loaded, is_answered;
    Planner planner;
    const Plan *plan;
    size_t leaves; /* that the answer will print */
    Run run;
    double opened, planned, run_started, run_ended; /* by clock_seconds */
};

/* Then fill in the request. To refuse it early, fail the task, and advance as usual. */
void exchange_start(Exchange *exchange, Service *service, const Client *client);

/* pipeline.c: runs the stages that suit the calling thread, and gives the lane of the next. That is
 * LANE_NONE once the response is ready. After LANE_PARKED, which LANE_ANY never gives, the exchange
 * is no longer the caller's, and submits itself. */
Lane exchange_advance(Exchange *exchange, Lane here);

/* Has the service's pools advance it to its end, starting on `lane`. Then its client is told. */
void exchange_submit(Exchange *exchange, Lane lane);

/* Lets go of its tensors, its locks and the request's body. It may be called again. */
void exchange_release(Exchange *exchange);

/* Frees the request, the response and the task. */
void exchange_finish(Exchange *exchange);

/* For Route.bind: each starts the binder on the exchange's graph. The second extends the stored
 * graph that is its subject, and starts with that one's usual fetches. The third extends the
 * signature of a program that comes with the request, as bind_code has it. */
bool exchange_start_graph(Exchange *exchange);
bool exchange_start_stored_graph(Exchange *exchange);
bool exchange_start_code(Exchange *exchange, Text code, const Location *location);

/* For Route.bind: has the graph or the program that is started be planned, and not run. */
bool exchange_describe(Exchange *exchange);

/* Fails with overloaded once the server is shutting down. */
bool exchange_check_not_draining(Exchange *exchange);

/* Fails with forbidden if it is read-only. */
bool exchange_may_write(Exchange *exchange);

/* For one that is done: visits the records whose change could change the answer. For a graph's run
 * they are the graph's own, and those of the variables that it reads. A record that does not exist,
 * or was not reached, has the token 0. */
typedef void InputVisitor(void *context, const Record *record);
void exchange_visit_inputs(const Exchange *exchange, InputVisitor *visit, void *context);
