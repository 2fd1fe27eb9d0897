#include "api/store_steps.h"

#include "api/computation.h"
#include "api/conditions.h"
#include "api/receipts.h"

static bool check_storage(Exchange *exchange) {
    return exchange->storage ||
           task_fail(&exchange->task, ERROR_STORE_UNAVAILABLE, NULL, "there is no store");
}

Session *begin_reading(Exchange *exchange) {
    if (!check_storage(exchange))
        return NULL;
    return exchange->storage->store->begin(exchange->storage->store, &exchange->task, false);
}

static bool tag_answer(Exchange *exchange, Computation *computation) {
    const Transaction *transaction = &computation->transaction;
    for (const Item *item = transaction->items; item; item = item->next)
        if (item->is_read && !item->before.version)
            return true; /* it will be not_found */
    return set_etag_or_not_modified(
        exchange, computation->tagging == TAG_BY_SUBJECT
                      ? record_token(&computation->subject->before, computation->negotiation.answer)
                      : answer_token(exchange, transaction, computation->negotiation.answer));
}

static bool load(Exchange *exchange) {
    Computation *computation = exchange->state;
    Transaction *transaction = &computation->transaction;
    bool is_repeat = false;
    if ((computation->receipt && !receipt_replay(exchange, computation->receipt, &is_repeat)) ||
        (computation->tagging != TAG_NOTHING && !tag_answer(exchange, computation)))
        return false;
    if (is_repeat || exchange->response.status == 304)
        return true;
    return check_write_conditions(exchange, transaction) && transaction_load(transaction) &&
           exchange_then(exchange, lane_for_bytes(exchange->task.held), computation->after_load);
}

static bool open_and_load(Exchange *exchange) {
    return transaction_open(&((Computation *)exchange->state)->transaction) && load(exchange);
}

static bool take_turn(Exchange *exchange) {
    Computation *computation = exchange->state;
    /* To wait for other processes on a reader's thread would hold up the readers. */
    exchange_then(exchange,
                  transaction_takes_turn(&computation->transaction) ? LANE_STORE_WRITE
                                                                    : LANE_STORE_READ,
                  open_and_load);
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
               receipt_declare(exchange, transaction, &computation->receipt) &&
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
    return (!computation->receipt ||
            receipt_stage(exchange, &computation->transaction, computation->receipt)) &&
           exchange_then(exchange, LANE_STORE_WRITE, commit);
}
