#include "api/pipeline/store_steps.h"

#include "api/http/conditions.h"
#include "api/pipeline/computation.h"
#include "api/pipeline/idempotency.h"
#include "core/base/clock.h"
#include "core/runtime/pool.h"

#include <math.h>

#define MAX_MEMORY_WAIT 5.0 /* seconds */

static bool check_storage(Exchange *exchange) {
    return exchange->storage ||
           task_fail(&exchange->task, ERROR_STORE_UNAVAILABLE, NULL, "there is no store");
}

Session *begin_reading(Exchange *exchange) {
    if (!check_storage(exchange))
        return NULL;
    return exchange->storage->store->begin(exchange->storage->store, &exchange->task, false);
}

static bool check_and_tag_read(Exchange *exchange, const Computation *computation) {
    const Transaction *transaction = &computation->transaction;
    if (computation->tagging == TAG_NOTHING)
        return check_read_conditions(exchange, transaction, NULL);
    for (const Item *item = transaction->items; item; item = item->next)
        if (item->is_read && !item->before.version)
            return true; /* it will be not_found */
    uint64_t token = computation->tagging == TAG_BY_SUBJECT ? computation->subject->before.token
                                                            : answer_token(exchange, transaction);
    return check_read_conditions(exchange, transaction, &token) &&
           set_etag_or_not_modified(exchange, token, computation->negotiation.answer);
}

static bool load(Exchange *exchange) {
    Computation *computation = exchange->state;
    Transaction *transaction = &computation->transaction;
    bool is_repeat = false;
    if ((computation->idempotency_record &&
         !idempotency_replay(exchange, computation->idempotency_record, &is_repeat)) ||
        (!transaction->writes && !check_and_tag_read(exchange, computation)))
        return false;
    if (is_repeat || exchange->response.status == 304)
        return true;
    return check_write_conditions(exchange, transaction) && transaction_load(transaction) &&
           exchange_then(exchange, lane_for_bytes(exchange->task.held), computation->after_load);
}

/* To wait for other processes on a reader's thread would hold up the readers. */
static Lane lane_for_opening(const Transaction *transaction) {
    return transaction_takes_turn(transaction) ? LANE_STORE_WRITE : LANE_STORE_READ;
}

static Step open_and_load;

/* It sleeps among the compute threads, where that takes none from other requests. Each pause is a
 * part of the wait so far, so a short wait ends promptly and a long one costs few tries. */
static bool await_memory(Exchange *exchange) {
    Computation *computation = exchange->state;
    pool_sleep(fmin(fmax((clock_seconds() - computation->short_of_memory_at) / 4, 0.001), 0.1));
    return task_continues(&exchange->task) &&
           exchange_then(exchange, lane_for_opening(&computation->transaction), open_and_load);
}

/* A new version of a variable may have no room beside the one that other requests are still
 * reading. They soon let go, so the load is tried again. Nothing is held meanwhile, so any number
 * of requests can wait. */
static bool open_and_load(Exchange *exchange) {
    Task *task = &exchange->task;
    Computation *computation = exchange->state;
    if (transaction_open(&computation->transaction) && load(exchange))
        return true;
    if (task->error.code != ERROR_OVERLOADED || !task->pool)
        return false;
    if (computation->short_of_memory_at == 0)
        computation->short_of_memory_at = clock_seconds();
    if (clock_seconds() - computation->short_of_memory_at > MAX_MEMORY_WAIT)
        return false;
    transaction_unload(&computation->transaction);
    task_clear_error(task);
    return exchange_then(exchange, LANE_COMPUTE, await_memory);
}

static bool take_turn(Exchange *exchange) {
    Computation *computation = exchange->state;
    exchange_then(exchange, lane_for_opening(&computation->transaction), open_and_load);
    exchange_park(exchange);
    if (transaction_claim(&computation->transaction, exchange_wake, exchange))
        exchange_wake(exchange);
    return true;
}

bool enter_store(Exchange *exchange, Step *work) {
    Computation *computation = exchange->state;
    Transaction *transaction = &computation->transaction;
    computation->after_load = work;
    if (!check_storage(exchange))
        return false;
    if (transaction->writes)
        return exchange_may_write(exchange) &&
               idempotency_declare(exchange, transaction, &computation->idempotency_record) &&
               exchange_then(exchange, LANE_STORE_READ, take_turn);
    return transaction_open_from_memory(transaction)
               ? load(exchange)
               : exchange_then(exchange, LANE_STORE_READ, open_and_load);
}

static bool commit(Exchange *exchange) {
    Computation *computation = exchange->state;
    return transaction_commit(&computation->transaction);
}

bool leave_store(Exchange *exchange) {
    Computation *computation = exchange->state;
    if (!computation->transaction.writes)
        return true;
    return (!computation->idempotency_record ||
            idempotency_save(exchange, &computation->transaction,
                             computation->idempotency_record)) &&
           exchange_then(exchange, LANE_STORE_WRITE, commit);
}
