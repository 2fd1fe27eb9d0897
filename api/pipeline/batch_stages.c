/* The stages of a small write that shares its commit with others (core/state/batch.h). */
#include "api/pipeline/stages.h"

/* A write that leaves its batch is done again, so one past these leaves before it runs. */
#define MAX_BATCHED_MEMORY MIB
enum { MAX_BATCHED_COST = 2000000 }; /* as Op.cost */

static bool holds_little(const Exchange *exchange) {
    return exchange->task.held <= MAX_BATCHED_MEMORY;
}

/* A source may take any time to answer. */
bool choose_batching(Exchange *exchange) {
    Transaction *transaction = &exchange->transaction;
    transaction->batch.is_batched =
        holds_little(exchange) && exchange->mount_use.count == 0 && batch_would_help(transaction);
    return true;
}

Lane if_batched(Exchange *exchange) {
    return lane_if(exchange->transaction.batch.is_batched, LANE_ANY);
}

/* Text has no known cost, however short it is. */
bool check_is_brief(Exchange *exchange) {
    size_t cost = exchange->plan ? exchange->plan->cost : 0;
    return exchange->is_answered ||
           (holds_little(exchange) && (cost <= MAX_BATCHED_COST || cost == SIZE_MAX)) ||
           batch_leave(&exchange->transaction);
}

/* A replay has nothing to commit, but its record may still be pending. */
bool prepare_for_batch(Exchange *exchange) {
    Transaction *transaction = &exchange->transaction;
    if (!exchange->is_answered)
        return batch_prepare(transaction);
    if (transaction->batch.is_tentative)
        return batch_leave(transaction);
    transaction->batch.is_batched = false;
    return true;
}

static void resume(void *exchange) {
    exchange_submit(exchange, LANE_STORE_READ);
}

bool wait_for_batch(Exchange *exchange) {
    exchange_offer_thread(exchange);
    batch_join(&exchange->transaction, exchange->service->pools[LANE_STORE_WRITE], resume,
               exchange);
    return true;
}

bool check_batch(Exchange *exchange) {
    return !exchange->transaction.batch.is_tentative || batch_leave(&exchange->transaction);
}

bool retry_alone(Exchange *exchange) {
    Transaction *transaction = &exchange->transaction;
    if (!transaction->batch.is_tentative)
        return false;
    undo_attempt(exchange);
    transaction_end(transaction);
    transaction->batch = (BatchMember){0};
    return true;
}
