#include "server/call.h"

#include "core/clock.h"
#include "server/reply.h"
#include "server/server.h"
#include "server/upload.h"

#include <stdlib.h>

typedef struct HttpCall {
    Job job; /* first, so that a Job * is an HttpCall * */
    Server *server;
    struct MHD_Connection *connection;
    Upload upload;
    atomic_bool is_answered; /* also passes the exchange back to the I/O thread */
    Exchange exchange;
} HttpCall;

static enum MHD_Result collect_field(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t value_length) {
    Exchange *exchange = context;
    Fields *fields =
        kind == MHD_HEADER_KIND ? &exchange->request.headers : &exchange->request.query;
    bool is_stray = name_length == 0 && value_length == 0; /* as after a final & */
    return is_stray || fields_add(&exchange->task, fields, name,
                                  (Text){value ? value : "", value_length})
               ? MHD_YES
               : MHD_NO;
}

static void move_to_lane(Exchange *exchange) {
    HttpCall *call = (HttpCall *)((char *)exchange - offsetof(HttpCall, exchange));
    pool_submit(call->server->pools[exchange->lane], &call->job);
}

static void run_on_pool(Job *job) {
    HttpCall *call = (HttpCall *)job;
    Server *server = call->server;
    struct MHD_Connection *connection = call->connection;
    Lane next = exchange_advance(&call->exchange, call->exchange.lane);
    if (next != LANE_DONE) {
        if (next != LANE_PARKED)
            move_to_lane(&call->exchange);
        return;
    }
    call->is_answered = true;
    MHD_resume_connection(connection); /* after which the call may be gone */
    server->away--;
}

static enum MHD_Result reply(HttpCall *call, bool closes) {
    return reply_send(call->connection, &call->exchange, closes || call->server->is_draining);
}

static enum MHD_Result answer(HttpCall *call) {
    Server *server = call->server;
    Task *task = &call->exchange.task;
    task->started = clock_seconds();
    task->timeout = server->settings->timeout;
    if (exchange_advance(&call->exchange, LANE_ANY) == LANE_DONE)
        return reply(call, false);
    server->away++;
    if (server->is_stopping) {
        server->away--;
        return MHD_NO;
    }
    MHD_suspend_connection(call->connection); /* before any other thread can resume it */
    move_to_lane(&call->exchange);
    return MHD_YES;
}

static enum MHD_Result open_call(Server *server, struct MHD_Connection *connection,
                                 const char *method, const char *path, void **state) {
    HttpCall *call = *state = malloc(sizeof *call);
    if (!call)
        return MHD_NO;
    *call = (HttpCall){.job.run = run_on_pool, .server = server, .connection = connection};
    server->requests++;
    Exchange *exchange = &call->exchange;
    exchange_start(exchange, server->pools[LANE_COMPUTE]);
    exchange->storage = &server->storage;
    exchange->resume = move_to_lane;
    exchange->request = (Request){.method = method, .path = path};
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND, collect_field,
                                exchange);
    if (upload_open(&call->upload, exchange, server->settings->max_body) != UPLOAD_REFUSE_NOW)
        return MHD_YES;
    exchange_advance(exchange, LANE_ANY);
    return reply(call, true);
}

enum MHD_Result call_handle(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **state) {
    (void)version;
    HttpCall *call = *state;
    if (!call)
        return open_call(context, connection, method, path, state);
    if (call->is_answered)
        return reply(call, false);
    if (*upload_size == 0)
        return answer(call);
    Text piece = {upload, *upload_size};
    *upload_size = 0;
    return upload_take(&call->upload, &call->exchange, piece) ? MHD_YES : MHD_NO;
}

void call_complete(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)connection, (void)reason;
    Server *server = context;
    HttpCall *call = *state;
    if (!call)
        return;
    (void)atomic_load(&call->is_answered);
    exchange_finish(&call->exchange);
    free(call);
    *state = NULL;
    server->requests--;
}
