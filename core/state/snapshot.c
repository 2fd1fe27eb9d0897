#include "core/state/snapshot.h"

#include "core/runtime/aside.h"

#define POLL_SECONDS 0.005

/* What holds a session must not wait for memory: writers may be waiting for that session. */
static bool run_aside(Task *task, bool (*function)(void *context), void *context) {
    bool may_wait = task->may_wait;
    task->may_wait = false;
    bool done = pool_run_aside(function, context);
    task->may_wait = may_wait;
    return done;
}

typedef struct Visit {
    Variable *variable;
    int64_t start;
    StoreVisitor *visitor;
    void *context;
} Visit;

static bool check_is_current(Session *session, const Variable *variable, int64_t start) {
    Record record = {RECORD_VARIABLE,
                     variable->table_name ? variable->table_name : variable->item.before.name};
    Head head = variable->head;
    if (!session->store->get_record(session, &record) ||
        (record.version && record.token != variable->item.before.token &&
         !head_decode(session->task, &record, &head)))
        return false;
    if (record.version >= variable->item.before.version && session->epoch == variable->epoch &&
        head.generation == variable->head.generation && head.first <= start)
        return true;
    if (variable->transaction->batch.is_batched) /* so it has no lock in the database */
        return batch_leave(variable->transaction);
    variable->transaction->is_outdated = true;
    return task_fail(session->task, ERROR_OVERLOADED, NULL,
                     "\"%s\" changed while it was being read: try again", record.name);
}

static bool visit_store(void *context) {
    const Visit *visit = context;
    Transaction *transaction = visit->variable->transaction;
    if (transaction->session)
        return visit->visitor(transaction->session, visit->context);
    Session *session = storage_begin_reading(transaction->storage, transaction->task);
    if (!session)
        return false;
    bool done = check_is_current(session, visit->variable, visit->start) &&
                visit->visitor(session, visit->context);
    session->store->abort(session);
    return done;
}

bool snapshot_visit(Variable *variable, int64_t start, StoreVisitor *visit, void *context) {
    return run_aside(variable->transaction->task, visit_store,
                     &(Visit){variable, start, visit, context});
}

bool snapshot_needs_session(const Transaction *transaction) {
    return transaction->keeps_snapshot && transaction->storage->store->lasting_sessions > 0;
}

static bool take_place(Storage *storage) {
    size_t taken = storage->kept_snapshots;
    while (taken < storage->store->lasting_sessions)
        if (atomic_compare_exchange_weak(&storage->kept_snapshots, &taken, taken + 1))
            return true;
    return false;
}

bool snapshot_keep(Transaction *transaction, bool (*open)(void *context), void *context) {
    while (!(transaction->is_among_keepers = take_place(transaction->storage))) {
        pool_sleep(POLL_SECONDS);
        if (!task_continues(transaction->task))
            return false;
    }
    return run_aside(transaction->task, open, context);
}

void snapshot_let_go(Transaction *transaction) {
    if (transaction->is_among_keepers)
        transaction->storage->kept_snapshots--;
    transaction->is_among_keepers = false;
}
