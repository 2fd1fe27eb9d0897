/* A call belongs to its I/O thread, except while its connection is suspended: then it belongs to
 * the admission queue or to a pool, until `come_back`. */
#include "server/call.h"

#include "core/clock.h"
#include "server/cors.h"
#include "server/log.h"
#include "server/metrics.h"
#include "server/reply.h"
#include "server/server.h"
#include "server/upload.h"
#include "server/watch/watcher.h"

#include <stdlib.h>

typedef enum Stage { STAGE_ADMITTED, STAGE_UPLOADING, STAGE_ANSWERED } Stage;

typedef struct HttpCall {
    Server *server;
    struct MHD_Connection *connection;
    Peer *peer;
    _Atomic(Stage) stage; /* setting it also hands the call back to the I/O thread */
    bool has_cut_name;
    Upload upload;
    Reply reply;
    Watcher watcher;
    Ticket ticket;
    Job job;
    Outcome outcome;
    Exchange exchange;
} HttpCall;

#define CALL_OF(pointer, member) ((HttpCall *)((char *)(pointer)-offsetof(HttpCall, member)))

/* False if the server is stopping, and the connection should be dropped. */
static bool go_away(HttpCall *call) {
    Server *server = call->server;
    server->away++;
    if (server->is_stopping) {
        server->away--;
        return false;
    }
    peer_set(call->peer, PHASE_WORK, &call->exchange.task, 0);
    MHD_suspend_connection(call->connection); /* before any other thread can resume it */
    return true;
}

static void come_back(HttpCall *call, Stage stage) {
    Server *server = call->server;
    struct MHD_Connection *connection = call->connection;
    call->stage = stage;
    MHD_resume_connection(connection); /* after which the call may be gone */
    server->away--;
}

static void move_to_lane(Exchange *exchange) {
    HttpCall *call = CALL_OF(exchange, exchange);
    exchange->task.may_wait = exchange->lane == LANE_COMPUTE;
    pool_submit(call->server->pools[exchange->lane], &call->job);
}

static void run_on_pool(Job *job) {
    HttpCall *call = CALL_OF(job, job);
    Lane next = exchange_advance(&call->exchange, call->exchange.lane);
    if (next == LANE_DONE)
        come_back(call, STAGE_ANSWERED);
    else if (next != LANE_PARKED)
        move_to_lane(&call->exchange);
}

/* Takes over the body, which may be NULL. */
static enum MHD_Result send_response(HttpCall *call, struct MHD_Response *body, bool closes) {
    const Response *response = &call->exchange.response;
    if (!body)
        return MHD_NO;
    closes |= call->server->service.is_draining;
    bool is_queued = reply_add_headers(body, response, call->outcome.id, closes) &&
                     cors_add_headers(&call->server->access, call->connection, body) &&
                     MHD_queue_response(call->connection, (unsigned)response->status, body);
    MHD_destroy_response(body);
    return is_queued ? MHD_YES : MHD_NO;
}

static enum MHD_Result reply(HttpCall *call, bool closes) {
    const Exchange *exchange = &call->exchange;
    Server *server = call->server;
    if (exchange->task.error.code == ERROR_ABANDONED)
        return MHD_NO;
    if (exchange->task.error.code == ERROR_OVERLOADED && !server->service.is_draining)
        server->was_overloaded = true;
    size_t length = call->outcome.bytes_out = rope_length(&exchange->response.body);
    admission_settle(&server->admission, &call->ticket, length);
    peer_set(call->peer, PHASE_TRANSFER, NULL, length);
    return send_response(call, reply_wrap_body(&call->reply, &exchange->response.body), closes);
}

static enum MHD_Result reply_with_events(HttpCall *call) {
    Exchange *exchange = &call->exchange;
    call->watcher = (Watcher){call->connection, call->peer, &exchange->task};
    if (!watcher_open(&call->watcher, &call->server->hub, exchange->response.watched)) {
        exchange_advance(exchange, LANE_ANY);
        return reply(call, true);
    }
    peer_set(call->peer, PHASE_STREAM, &exchange->task, 1); /* the headers */
    enum MHD_Result result = send_response(call, watcher_body(&call->watcher), false);
    exchange_finish(exchange); /* so that an open stream holds none of the budget */
    return result;
}

static enum MHD_Result reply_in_kind(HttpCall *call) {
    return call->exchange.response.watched ? reply_with_events(call) : reply(call, false);
}

static enum MHD_Result answer(HttpCall *call) {
    Task *task = &call->exchange.task;
    task->started = clock_seconds();
    task->timeout = call->server->settings->timeout;
    if (exchange_advance(&call->exchange, LANE_ANY) == LANE_DONE)
        return reply_in_kind(call);
    if (!go_away(call))
        return MHD_NO;
    move_to_lane(&call->exchange);
    return MHD_YES;
}

static enum MHD_Result begin_upload(HttpCall *call) {
    Exchange *exchange = &call->exchange;
    if (exchange->task.failed && (exchange->task.is_abandoned ||
                                  !upload_can_be_dropped(&call->upload, &exchange->request))) {
        exchange_advance(exchange, LANE_ANY);
        return reply(call, true);
    }
    call->stage = STAGE_UPLOADING;
    peer_set(call->peer, PHASE_TRANSFER, &exchange->task,
             call->ticket.claim ? call->ticket.length : 0);
    return MHD_YES;
}

static void leave_queue(Ticket *ticket) {
    come_back(CALL_OF(ticket, ticket), STAGE_ADMITTED);
}

/* Names travel as C strings, so /variables/a%00b would be taken for /variables/a. */
static bool check_names_are_whole(HttpCall *call) {
    return !call->has_cut_name ||
           task_fail(&call->exchange.task, ERROR_BAD_VALUE, NULL,
                     "the path or a key of the query holds %%00, which no name may");
}

static enum MHD_Result admit(HttpCall *call) {
    Server *server = call->server;
    Exchange *exchange = &call->exchange;
    bool is_welcome = upload_open(&call->upload, exchange, server->settings->max_body) &&
                      access_check(&server->access, exchange) && check_names_are_whole(call) &&
                      upload_check_length(&call->upload, &exchange->task);
    if (is_preflight(&exchange->request))
        exchange_then(exchange, LANE_ANY, cors_answer_preflight);
    call->ticket = (Ticket){exchange, call->upload.declared, leave_queue};
    if (!is_welcome || admission_try(&server->admission, &call->ticket))
        return begin_upload(call);
    if (!go_away(call))
        return MHD_NO;
    admission_wait(&server->admission, &call->ticket);
    return MHD_YES;
}

static enum MHD_Result collect_field(void *context, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t value_length) {
    Exchange *exchange = context;
    CALL_OF(exchange, exchange)->has_cut_name |= strlen(name) != name_length;
    Fields *fields =
        kind == MHD_HEADER_KIND ? &exchange->request.headers : &exchange->request.query;
    bool is_stray = name_length == 0 && value_length == 0; /* as after a final & */
    return is_stray || fields_add(&exchange->task, fields, name,
                                  (Text){value ? value : "", value_length})
               ? MHD_YES
               : MHD_NO;
}

static HttpCall *open_call(Server *server, struct MHD_Connection *connection, const char *method,
                           const char *path) {
    Peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    HttpCall *call = peer ? calloc(1, sizeof *call) : NULL;
    if (!call)
        return NULL;
    server->requests++;
    call->server = server;
    call->connection = connection;
    call->peer = peer;
    call->job.run = run_on_pool;

    Exchange *exchange = &call->exchange;
    server_start_exchange(server, exchange);
    exchange->resume = move_to_lane;
    exchange->request = (Request){.method = method, .path = path};
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND, collect_field,
                                exchange);
    outcome_open(
        &call->outcome, exchange,
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    return call;
}

/* The state of a request that has no call yet, and %00 in its path. */
static char cut_path;

void *call_inspect_target(void *context, const char *target, struct MHD_Connection *connection) {
    (void)context;
    (void)connection;
    return memmem(target, strcspn(target, "?"), "%00", 3) ? &cut_path : NULL;
}

enum MHD_Result call_handle(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **state) {
    (void)version;
    bool has_cut_path = *state == &cut_path;
    HttpCall *call = has_cut_path ? NULL : *state;
    if (!call) {
        if (!(*state = call = open_call(context, connection, method, path)))
            return MHD_NO;
        call->has_cut_name |= has_cut_path;
        return admit(call);
    }
    Stage stage = call->stage;
    if (stage == STAGE_ADMITTED) /* the first call, made again after a wait */
        return begin_upload(call);
    if (stage == STAGE_ANSWERED)
        return reply_in_kind(call);
    if (*upload_size == 0)
        return answer(call);
    Text piece = {upload, *upload_size};
    *upload_size = 0;
    admission_extend(&call->server->admission, &call->ticket, call->upload.received + piece.length);
    bool goes_on = upload_take(&call->upload, &call->exchange, piece);
    upload_batch(&call->upload, connection);
    return goes_on ? MHD_YES : MHD_NO;
}

void call_complete(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)connection;
    Server *server = context;
    HttpCall *call = *state == &cut_path ? NULL : *state;
    if (!call)
        return;
    (void)atomic_load(&call->stage);
    peer_set(call->peer, PHASE_IDLE, NULL, 0);
    call->outcome.bytes_in = call->upload.received;
    bool is_stream = call->watcher.topic != NULL; /* whose usual end is that its client leaves */
    if (is_stream) {
        watcher_close(&call->watcher);
        call->outcome.bytes_out = call->watcher.sent;
    }
    outcome_close(&call->outcome, &call->exchange,
                  is_stream || reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    metrics_count(&call->outcome);
    log_request(&call->outcome);
    if (!is_stream)
        exchange_finish(&call->exchange);
    admission_settle(&server->admission, &call->ticket, 0);
    free(call);
    *state = NULL;
    server->requests--;
}
