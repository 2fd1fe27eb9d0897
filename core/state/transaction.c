#include "core/state/transaction.h"

#include "core/base/digest.h"
#include "core/drivers/signal/fft_cache.h"
#include "core/runtime/budget.h"
#include "core/state/snapshot.h"

/* Tables and graphs are cheaper to make again than a variable is to read. */
bool storage_evict(void *context) {
    Storage *storage = context;
    return fft_cache_evict() || object_cache_evict(storage->graphs) || cache_evict(storage->cache);
}

bool storage_open(Storage *storage, Store *store) {
    /* With a thread for each writer, one that holds locks never queues behind one that waits. */
    size_t at_once = store && store->begin_locking ? store->writers : SIZE_MAX;
    *storage = (Storage){
        store, cache_create(), object_cache_create(), {PTHREAD_MUTEX_INITIALIZER, at_once}};
    storage->batch_queue = (BatchQueue){PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&storage->batch_queue.pending);
    if (!store || !storage->cache || !storage->graphs || !fft_cache_open())
        return false;
    budget_set_reclaimer(storage_evict, storage);
    return true;
}

void storage_close(Storage *storage) {
    budget_set_reclaimer(NULL, NULL);
    fft_cache_close();
    object_cache_destroy(storage->graphs);
    cache_destroy(storage->cache);
    if (storage->store)
        storage->store->close(storage->store);
}

bool storage_check(const Storage *storage, Task *task) {
    return storage || task_fail(task, ERROR_STORE_UNAVAILABLE, NULL, "there is no store");
}

Session *storage_begin_reading(Storage *storage, Task *task) {
    return storage_check(storage, task) ? storage->store->begin(storage->store, task, false) : NULL;
}

Item *transaction_item(Transaction *transaction, RecordKind kind, const char *name,
                       const Location *location) {
    Item *item = task_allocate(transaction->task, 1,
                               kind == RECORD_VARIABLE ? sizeof(Variable) : sizeof(Item));
    if (item) {
        *item = (Item){{kind, name}, {kind, name}, location, .next = transaction->items};
        transaction->items = item;
        if (as_variable(item))
            as_variable(item)->transaction = transaction;
    }
    return item;
}

Variable *transaction_variable(Transaction *transaction, const char *name,
                               const Location *location) {
    Variable *variable = name_map_find(&transaction->variables, name);
    if (variable)
        return variable;
    variable = (Variable *)transaction_item(transaction, RECORD_VARIABLE, name, location);
    if (!variable || !name_map_add(transaction->task, &transaction->variables, name, variable))
        return NULL;
    return variable;
}

Reading *transaction_add_reading(Transaction *transaction, const Reading *model) {
    Reading *reading = task_allocate_raw(transaction->task, sizeof *reading);
    if (!reading)
        return NULL;
    *reading = *model;
    reading->source = UNKNOWN_SOURCE;
    *(transaction->readings ? &transaction->last_reading->next : &transaction->readings) = reading;
    return transaction->last_reading = reading;
}

bool transaction_claim(Transaction *transaction, void (*on_grant)(void *), void *context) {
    Claim *claim = &transaction->claim;
    *claim = (Claim){
        .is_batched = transaction->batch.is_batched, .on_grant = on_grant, .context = context};
    for (const Item *item = transaction->items; item; item = item->next)
        if (item_is_used(item))
            name_set_add(item->is_written ? &claim->writes : &claim->reads, item->before.kind,
                         item->before.name);
    return locks_claim(&transaction->storage->locks, claim);
}

static bool open_variable(Transaction *transaction, Variable *variable) {
    if (variable->mounted)
        return mounted_open(transaction->task, variable);
    return head_decode(transaction->task, &variable->item.before, &variable->head) &&
           table_open_columns(transaction->task, variable);
}

static bool open_item(Transaction *transaction, Item *item, const Record *deleted) {
    if (item->is_written) {
        item->after.version = (item->before.version ? &item->before : deleted)->version + 1;
        item->after.token = random_token();
    }
    Variable *variable = as_variable(item);
    if (!variable)
        return true;
    variable->epoch = transaction->session->epoch;
    return (!item->before.version && !variable->mounted) || open_variable(transaction, variable);
}

/* Leaves room for one more. */
static Use *list_uses(const Transaction *transaction, size_t *count) {
    size_t most = 1;
    for (const Item *item = transaction->items; item; item = item->next)
        most++;
    Use *uses = task_allocate(transaction->task, most, sizeof *uses);
    *count = 0;
    for (Item *item = transaction->items; uses && item; item = item->next)
        if (item_is_used(item) && !item->is_pending)
            uses[(*count)++] = (Use){&item->before, item->is_written};
    return uses;
}

bool transaction_open(Transaction *transaction) {
    Task *task = transaction->task;
    Store *store = transaction->storage->store;
    Record deleted = DELETED_VERSION;
    /* In this order, a write that ends its wait meanwhile is in the snapshot. */
    if (transaction->batch.is_batched && !batch_read_pending(transaction))
        return false;
    size_t count;
    Use *uses = list_uses(transaction, &count);
    if (!uses)
        return false;
    /* Only a delete locks the counter. It never falls, and any other writer needs it only to cover
     * the deletes of its own names, which their locks keep in the past. */
    uses[count] = (Use){&deleted, true};
    Session *session = transaction->session =
        transaction_locks_store(transaction)
            ? store->begin_locking(store, task, uses, count + transaction->deletes)
        : snapshot_needs_session(transaction) ? store->begin_lasting(store, task)
                                              : store->begin(store, task, false);
    if (!session || !store->get_records(session, uses, count + transaction->writes))
        return false;
    for (Item *item = transaction->items; item; item = item->next)
        if (item_is_used(item) && !open_item(transaction, item, &deleted))
            return false;
    return true;
}

static bool has_all_in_memory(Transaction *transaction, const Use *uses, size_t count) {
    Storage *storage = transaction->storage;
    if (!store_look_up_cached(storage->store, transaction->task, uses, count))
        return false;
    for (Item *item = transaction->items; item; item = item->next)
        if (item->is_read && as_variable(item) && !open_variable(transaction, as_variable(item)))
            return false;
    for (Reading *reading = transaction->readings; reading; reading = reading->next)
        if (reading_may_take_vast_column(reading) ||
            !reading_find_in_memory(storage->cache, reading))
            return false;
    return true;
}

bool transaction_open_from_memory(Transaction *transaction) {
    size_t count;
    const Use *uses = list_uses(transaction, &count);
    if (uses && has_all_in_memory(transaction, uses, count))
        return true;
    transaction_unload(transaction);
    return false;
}

void transaction_close_session(Transaction *transaction) {
    if (transaction->session)
        transaction->storage->store->abort(transaction->session);
    transaction->session = NULL;
    snapshot_let_go(transaction);
}

static void release_tensors(Transaction *transaction) {
    for (Reading *reading = transaction->readings; reading; reading = reading->next)
        reading_release(reading);
    for (Item *item = transaction->items; item; item = item->next)
        if (as_variable(item))
            variable_release(transaction->task, as_variable(item));
}

void transaction_unload(Transaction *transaction) {
    transaction_close_session(transaction);
    release_tensors(transaction);
    transaction->has_lazy_input = transaction->has_pinned = false;
    transaction->could_stream = transaction->is_outdated = false;
    for (Item *item = transaction->items; item; item = item->next) {
        if (item_is_used(item))
            item->before = (Record){item->before.kind, item->before.name};
        item->is_pending = false;
        item->change = UNCHANGED;
        Variable *variable = as_variable(item);
        if (variable)
            *variable = (Variable){
                *item, .transaction = transaction, .needs_value = variable->needs_value,
                .mounted = variable->mounted, .is_written_as_table = variable->is_written_as_table};
    }
}

void transaction_end(Transaction *transaction) {
    transaction_close_session(transaction);
    release_tensors(transaction);
    if (transaction->storage)
        locks_release(&transaction->storage->locks, &transaction->claim);
}
