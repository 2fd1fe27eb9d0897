/* Committing one transaction by itself. batch_commit.c commits several together. */
#include "core/state/transaction.h"

#include <time.h>

enum { EXPIRED_PER_WRITE = 8 }; /* more than are added, and too few to delay a write */

bool expire_idempotency_records_for(Session *session, size_t writes) {
    return session->store->expire_idempotency_records(session, time(NULL) - IDEMPOTENCY_SECONDS,
                                                      (int)writes * EXPIRED_PER_WRITE);
}

bool transaction_encode_records(Transaction *transaction) {
    for (Item *item = transaction->items; item; item = item->next)
        if (as_variable(item) && item->change != UNCHANGED && item->change != DELETED &&
            !variable_encode_record(transaction->task, as_variable(item)))
            return false;
    return true;
}

static bool delete_record(Session *session, const Record *record) {
    const Store *store = session->store;
    Record highest = DELETED_VERSION;
    if (!store->drop_record(session, record) || !store->get_record(session, &highest))
        return false;
    if (highest.version >= record->version)
        return true;
    highest.version = record->version;
    return store->put_record(session, &highest);
}

static bool save_item(Session *session, Item *item) {
    const Store *store = session->store;
    if (as_variable(item) && !variable_save(session, as_variable(item)))
        return false;
    return item->change == DELETED ? delete_record(session, &item->before)
                                   : store->put_record(session, &item->after);
}

/* A delete finishes even past the deadline, or a vast variable could never be deleted. */
static bool save_items(Session *session, Item *items) {
    for (Item *item = items; item; item = item->next)
        session->only_deletes |= item->change == DELETED; /* a request that deletes does no more */
    for (Item *item = items; item; item = item->next)
        if (item->change != UNCHANGED &&
            !(save_item(session, item) && (session->only_deletes || task_continues(session->task))))
            return false;
    return true;
}

static bool save_and_commit(Transaction *transaction) {
    Task *task = transaction->task;
    Store *store = transaction->storage->store;
    Session *session = transaction_locks_store(transaction) ? transaction->session
                                                            : store->begin(store, task, true);
    transaction->session = NULL;
    if (!session)
        return false;
    if (task_continues(task) && expire_idempotency_records_for(session, 1) &&
        save_items(session, transaction->items))
        return store->commit(session);
    store->abort(session);
    return false;
}

static void publish(Storage *storage, Item *item) {
    if (as_variable(item))
        variable_publish(storage->cache, as_variable(item));
    if (item->before.kind != RECORD_IDEMPOTENCY)
        store_notify(storage->store, item->before.kind, item->before.name);
}

bool transaction_commit(Transaction *transaction) {
    Task *task = transaction->task;
    if (!transaction_encode_records(transaction))
        return false;
    if (!save_and_commit(transaction)) {
        if (task->error.code != ERROR_STORE_FULL || transaction_locks_store(transaction))
            return false; /* its locks went with its session */
        /* Finding itself full, a store gives up its scratch space, which may be enough. */
        task_clear_error(task);
        if (!save_and_commit(transaction))
            return false;
    }
    for (Item *item = transaction->items; item; item = item->next)
        if (item->change != UNCHANGED)
            publish(transaction->storage, item);
    return true;
}
