/* A call is one HTTP request, from its request line to the last byte of its answer. Between the end
 * of its body and the start of its answer, it is an exchange in the pipeline (api/pipeline).
 *
 * A call belongs to its I/O thread, except while its connection is suspended: then it belongs to
 * the admission queue or to a pool, until `resume`. */
#include "server/http/call.h"

#include "core/base/clock.h"
#include "server/http/cors.h"
#include "server/http/reply.h"
#include "server/http/request_head.h"
#include "server/http/server.h"
#include "server/http/upload.h"
#include "server/net/connection.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"
#include "server/watch/watcher.h"

#include <stdlib.h>

typedef enum Progress {
    CALL_HEADERS, /* only the request line has come, and there is no exchange yet */
    CALL_ADMITTED,
    CALL_UPLOADING,
    CALL_UPLOADED, /* and admitted again, if it had to be */
    CALL_ANSWERED,
} Progress;

typedef struct HttpCall {
    Server *server;
    struct MHD_Connection *connection;
    Peer *peer;
    _Atomic(Progress) progress; /* setting it also hands the call back to the I/O thread */
    bool was_sent_directly;
    RequestLine line;
    KeyUse key_use;
    Upload upload;
    RopeReader unsent;
    Watcher watcher;
    Ticket ticket;
    Outcome outcome;
    Exchange exchange;
} HttpCall;

#define CALL_OF(pointer, member) ((HttpCall *)((char *)(pointer)-offsetof(HttpCall, member)))

/* False if the server is stopping, and the connection should be dropped. */
static bool suspend(HttpCall *call) {
    Server *server = call->server;
    server->suspended++;
    if (server->is_stopping) {
        server->suspended--;
        return false;
    }
    peer_set(call->peer, PHASE_WORK, &call->exchange.task, 0);
    MHD_suspend_connection(call->connection); /* before any other thread can resume it */
    return true;
}

static void resume(HttpCall *call, Progress progress) {
    Server *server = call->server;
    struct MHD_Connection *connection = call->connection;
    call->progress = progress;
    MHD_resume_connection(connection); /* after which the call may be gone */
    server->suspended--;
}

static void resume_answered(Exchange *exchange) {
    resume(CALL_OF(exchange, exchange), CALL_ANSWERED);
}

static bool is_peer_near(Exchange *exchange) {
    return connection_is_near(CALL_OF(exchange, exchange)->connection);
}

static const Client http_client = {resume_answered, .is_near = is_peer_near,
                                   .waits_for_memory = true, .retry_seconds = 5};

/* Takes over the body, which may be NULL. */
static enum MHD_Result send_response(HttpCall *call, struct MHD_Response *body, bool closes) {
    Server *server = call->server;
    Exchange *exchange = &call->exchange;
    if (!body)
        return MHD_NO;
    bool is_direct = request_head_is_too_large(&exchange->task);
    closes |= is_direct || server->service.is_draining;
    bool is_sent =
        reply_add_headers(body, &exchange->response, call->outcome.id, closes) &&
        cors_add_headers(&server->access, &exchange->request, body) &&
        (is_direct ? reply_directly(call->connection, &exchange->request, &exchange->response, body)
                   : reply_queue(call->connection, exchange->response.status, body));
    MHD_destroy_response(body);
    if ((call->was_sent_directly = is_sent && is_direct))
        linger_add(&server->linger, connection_socket(call->connection));
    return is_sent && !is_direct ? MHD_YES : MHD_NO;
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
    if (call->ticket.held == 0) /* now, as the client may ask again before this call is closed */
        key_end_use(&call->key_use);
    peer_set(call->peer, PHASE_TRANSFER, NULL, length);
    return send_response(call, reply_wrap_body(&call->unsent, &exchange->response.body), closes);
}

static enum MHD_Result reply_with_events(HttpCall *call) {
    Exchange *exchange = &call->exchange;
    call->watcher = (Watcher){call->connection, call->peer, &exchange->task, call->key_use.key,
                              .is_multiplexed = strcmp(exchange->request.method, "POST") == 0};
    if (!key_begin_watch(&call->key_use, &exchange->task) ||
        !watcher_open(&call->watcher, &call->server->hub, exchange->response.watched)) {
        exchange_advance(exchange, LANE_ANY);
        return reply(call, true);
    }
    peer_set(call->peer, PHASE_STREAM, &exchange->task, 1); /* the headers */
    enum MHD_Result result = send_response(call, watcher_body(&call->watcher), false);
    exchange_finish(exchange); /* so that an open stream holds none of the budget */
    admission_settle(&call->server->admission, &call->ticket, 0);
    return result;
}

static enum MHD_Result reply_in_kind(HttpCall *call) {
    return call->exchange.response.watched ? reply_with_events(call) : reply(call, false);
}

static enum MHD_Result answer(HttpCall *call) {
    Lane next = exchange_advance(&call->exchange, LANE_ANY);
    if (next == LANE_NONE)
        return reply_in_kind(call);
    if (!suspend(call))
        return MHD_NO;
    exchange_submit(&call->exchange, next);
    return MHD_YES;
}

static enum MHD_Result begin_upload(HttpCall *call) {
    Exchange *exchange = &call->exchange;
    if (exchange->task.failed && (exchange->task.is_abandoned ||
                                  !upload_can_be_dropped(&call->upload, &exchange->request))) {
        exchange_advance(exchange, LANE_ANY);
        return reply(call, true);
    }
    call->progress = CALL_UPLOADING;
    peer_set(call->peer, PHASE_TRANSFER, &exchange->task, call->ticket.held);
    return MHD_YES;
}

static void leave_queue(Ticket *ticket) {
    resume(CALL_OF(ticket, ticket), ticket->is_uploaded ? CALL_UPLOADED : CALL_ADMITTED);
}

static enum MHD_Result wait_in_queue(HttpCall *call) {
    if (!suspend(call))
        return MHD_NO;
    admission_wait(&call->server->admission, &call->ticket);
    return MHD_YES;
}

static enum MHD_Result take_piece(HttpCall *call, Text piece) {
    admission_receive(&call->server->admission, &call->ticket,
                      call->upload.received + piece.length);
    bool goes_on = upload_take(&call->upload, &call->exchange, piece);
    if (call->exchange.task.failed) /* so the body has been freed */
        admission_settle(&call->server->admission, &call->ticket, 0);
    upload_batch(&call->upload, call->connection);
    return goes_on ? MHD_YES : MHD_NO;
}

static enum MHD_Result end_upload(HttpCall *call) {
    Task *task = &call->exchange.task;
    task->started = clock_seconds();
    task->timeout = call->server->settings->timeout;
    if (call->upload.declared == 0)
        request_head_check_size(task, call->connection);
    return admission_try_work(&call->server->admission, &call->ticket) ? answer(call)
                                                                       : wait_in_queue(call);
}

static void open_exchange(HttpCall *call, const char *method, const char *path) {
    Exchange *exchange = &call->exchange;
    call->progress = CALL_ADMITTED;
    call->server->requests++;
    exchange_start(exchange, &call->server->service, &http_client);
    exchange->request = (Request){.method = method, .path = path};
    request_head_read(&exchange->task, call->connection, call->line, &exchange->request);
    outcome_open(&call->outcome, exchange, connection_address(call->connection));
}

static enum MHD_Result admit(HttpCall *call) {
    Server *server = call->server;
    Exchange *exchange = &call->exchange;
    bool is_welcome = upload_open(&call->upload, exchange, server->settings->max_body) &&
                      access_check(&server->access, exchange, &call->key_use.key) &&
                      key_begin_request(&call->key_use, &exchange->task) &&
                      upload_check_length(&call->upload, &exchange->task);
    if (is_preflight(&exchange->request))
        exchange->match = cors_preflight;
    call->ticket = (Ticket){exchange, call->upload.declared, leave_queue};
    return !is_welcome || admission_try(&server->admission, &call->ticket) ? begin_upload(call)
                                                                           : wait_in_queue(call);
}

void *call_begin(void *context, const char *target, struct MHD_Connection *connection) {
    RequestLine line = request_head_begin(connection, target);
    Peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    HttpCall *call = peer ? calloc(1, sizeof *call) : NULL;
    if (!call)
        return NULL;
    call->server = context;
    call->connection = connection;
    call->peer = peer;
    call->line = line;
    return call;
}

enum MHD_Result call_handle(void *context, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **state) {
    (void)context;
    (void)connection;
    (void)version;
    HttpCall *call = *state;
    if (!call)
        return MHD_NO;
    Text piece = {upload, *upload_size};
    switch (atomic_load(&call->progress)) {
    case CALL_HEADERS:
        open_exchange(call, method, path);
        return admit(call);
    case CALL_ADMITTED: /* the same call, made again after a wait */
        return begin_upload(call);
    case CALL_UPLOADING:
        *upload_size = 0;
        return piece.length > 0 ? take_piece(call, piece) : end_upload(call);
    case CALL_UPLOADED:
        return answer(call);
    case CALL_ANSWERED:
        break;
    }
    return reply_in_kind(call);
}

static void close_exchange(HttpCall *call, bool was_sent) {
    Server *server = call->server;
    peer_set(call->peer, PHASE_IDLE, NULL, 0);
    call->outcome.bytes_in = call->upload.received;
    bool is_stream = call->watcher.hub != NULL; /* whose usual end is that its client leaves */
    if (is_stream) {
        watcher_close(&call->watcher);
        call->outcome.bytes_out = call->watcher.sent;
    }
    outcome_close(&call->outcome, &call->exchange, was_sent || is_stream);
    metrics_count(&call->outcome);
    log_request(&call->outcome);
    if (!is_stream)
        exchange_finish(&call->exchange);
    admission_settle(&server->admission, &call->ticket, 0);
    key_end_use(&call->key_use);
    key_release(call->key_use.key);
    server->requests--;
}

void call_complete(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode reason) {
    (void)context;
    (void)connection;
    HttpCall *call = *state;
    if (call && call->progress != CALL_HEADERS)
        close_exchange(call,
                       reason == MHD_REQUEST_TERMINATED_COMPLETED_OK || call->was_sent_directly);
    free(call);
    *state = NULL;
}
