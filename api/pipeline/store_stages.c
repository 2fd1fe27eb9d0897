/* The stages that use the store. */
#include "api/http/conditions.h"
#include "api/pipeline/idempotency.h"
#include "api/pipeline/stages.h"
#include "core/state/snapshot.h"

Lane if_stored_graph(Exchange *exchange) {
    return lane_if(exchange->needs_stored_graph, LANE_ANY);
}

/* It is not among what the transaction reads: which variables those are depends on it. */
static bool check_graph_exists(Exchange *exchange) {
    exchange->needs_stored_graph = false;
    return item_check_exists(&exchange->task, exchange->subject);
}

bool look_up_graph(Exchange *exchange) {
    const Storage *storage = exchange->service->storage;
    Use graph = {&exchange->subject->before};
    if (storage && store_look_up_cached(storage->store, &exchange->task, &graph, 1))
        return check_graph_exists(exchange);
    return !exchange->task.failed;
}

Lane if_graph_is_unread(Exchange *exchange) {
    return lane_if(exchange->needs_stored_graph, LANE_STORE_READ);
}

bool read_graph(Exchange *exchange) {
    Session *session = storage_begin_reading(exchange->service->storage, &exchange->task);
    if (!session)
        return false;
    bool done = session->store->get_record(session, &exchange->subject->before);
    session->store->abort(session);
    return done && check_graph_exists(exchange);
}

/* Waiting for the locks needs a thread of a pool, as an I/O thread could not let go of it. */
Lane if_writing(Exchange *exchange) {
    return lane_if(exchange->transaction.writes,
                   exchange->service->storage ? LANE_STORE_READ : LANE_ANY);
}

bool prepare_write(Exchange *exchange) {
    return storage_check(exchange->service->storage, &exchange->task) &&
           exchange_may_write(exchange) &&
           idempotency_declare(&exchange->request, &exchange->transaction,
                               &exchange->idempotency_record);
}

static void resume(void *exchange) {
    exchange_submit(exchange, if_unloaded(exchange));
}

bool wait_for_locks(Exchange *exchange) {
    return !transaction_claim(&exchange->transaction, resume, exchange);
}

Lane if_keeping_by_claim(Exchange *exchange) {
    const Transaction *transaction = &exchange->transaction;
    return lane_if(transaction->keeps_snapshot && !snapshot_needs_session(transaction) &&
                       !transaction->claim.on_grant,
                   LANE_STORE_READ);
}

static bool uses_store(const Exchange *exchange) {
    const Transaction *transaction = &exchange->transaction;
    return transaction->reads || transaction->writes || exchange->tagging != TAG_NOTHING;
}

static bool check_and_tag_read(Exchange *exchange) {
    Task *task = &exchange->task;
    const Request *request = &exchange->request;
    const Transaction *transaction = &exchange->transaction;
    if (exchange->tagging == TAG_NOTHING)
        return check_read_conditions(request, transaction, NULL);
    for (const Item *item = transaction->items; item; item = item->next)
        if (item->is_read && !item->before.version && !exchange->program.program)
            return true; /* it will be not_found, whereas a program may not need it */
    uint64_t token = exchange->tagging == TAG_BY_SUBJECT ? exchange->subject->before.token
                                                         : answer_token(request, transaction);
    return check_read_conditions(request, transaction, &token) &&
           set_etag_or_not_modified(task, request, &exchange->response, token,
                                    exchange->input.negotiation.answer);
}

/* Once the records are read. The elements are loaded only if those do not settle the answer. */
static bool use_records(Exchange *exchange) {
    Transaction *transaction = &exchange->transaction;
    exchange->is_loaded = true;
    transaction->takes_lazy_inputs = exchange->order || exchange->program.program;
    if ((exchange->idempotency_record &&
         !idempotency_replay(&exchange->task, &exchange->request, &exchange->response,
                             exchange->idempotency_record, &exchange->is_answered)) ||
        (!transaction->writes && !check_and_tag_read(exchange)))
        return false;
    exchange->is_answered |= exchange->response.status == 304;
    return exchange->is_answered || (check_write_conditions(&exchange->request, transaction) &&
                                     transaction_load(transaction));
}

Lane if_only_reading(Exchange *exchange) {
    const Transaction *transaction = &exchange->transaction;
    return lane_if(uses_store(exchange) && !transaction->writes &&
                       transaction_may_pin(transaction) && !transaction->keeps_snapshot,
                   LANE_ANY);
}

bool look_up_variables(Exchange *exchange) {
    if (storage_check(exchange->service->storage, &exchange->task) &&
        transaction_open_from_memory(&exchange->transaction))
        return use_records(exchange);
    return !exchange->task.failed;
}

/* To wait for other processes on a reader's thread would hold up the readers. */
Lane if_unloaded(Exchange *exchange) {
    if (!uses_store(exchange) || exchange->is_loaded)
        return LANE_NONE;
    if (snapshot_needs_session(&exchange->transaction))
        return LANE_COMPUTE;
    return transaction_locks_store(&exchange->transaction) ? LANE_STORE_WRITE : LANE_STORE_READ;
}

static bool open_and_load(void *context) {
    Exchange *exchange = context;
    return transaction_open(&exchange->transaction) && use_records(exchange);
}

bool load(Exchange *exchange) {
    return snapshot_needs_session(&exchange->transaction)
               ? snapshot_keep(&exchange->transaction, open_and_load, exchange)
               : open_and_load(exchange);
}

Lane if_committing(Exchange *exchange) {
    const Transaction *transaction = &exchange->transaction;
    return lane_if(transaction->writes && !transaction->batch.is_batched && !exchange->is_answered,
                   LANE_STORE_WRITE);
}

bool commit(Exchange *exchange) {
    return transaction_commit(&exchange->transaction);
}
