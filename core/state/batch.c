/* The queue of pending writes: joining it, reading from it, and the job that empties it. */
#include "core/state/transaction.h"

#include "core/base/clock.h"

#include <assert.h>

#define MAX_BATCHED_RECORD (64 * KIB)
#define STALLED_SECONDS 1.0

/* One connection may hang while the others still work. */
static bool can_overtake_stalled_batch(const Storage *storage) {
    double since = storage->batch_queue.committing_since;
    return storage->store->writers > 1 && since > 0 && clock_seconds() - since > STALLED_SECONDS;
}

static size_t count_names(const Transaction *transaction) {
    size_t count = 0;
    for (const Item *item = transaction->items; item; item = item->next)
        count += item_is_used(item);
    return count;
}

bool batch_would_help(Transaction *transaction) {
    return !transaction->deletes && count_names(transaction) <= MAX_MEMBER_NAMES &&
           locks_are_in_use(&transaction->storage->locks) &&
           !can_overtake_stalled_batch(transaction->storage);
}

/* The caller holds the lock. */
static const Record *find_pending(BatchQueue *queue, const Record *wanted) {
    const Transaction *writer;
    TAILQ_FOREACH_REVERSE(writer, &queue->pending, PendingList, batch.in_queue) {
        for (const Item *item = writer->items; item; item = item->next)
            if (item->change != UNCHANGED && item->after.kind == wanted->kind &&
                strcmp(item->after.name, wanted->name) == 0)
                return &item->after;
    }
    return NULL;
}

bool batch_read_pending(Transaction *transaction) {
    Task *task = transaction->task;
    BatchQueue *queue = &transaction->storage->batch_queue;
    pthread_mutex_lock(&queue->lock);
    for (Item *item = transaction->items; item; item = item->next) {
        Record *record = &item->before;
        const Record *found = item_is_used(item) ? find_pending(queue, record) : NULL;
        if (!found)
            continue;
        Text value = {task_copy_string(task, found->value.bytes, found->value.length),
                      found->value.length};
        *record = (Record){record->kind, record->name, found->version, found->token, value};
        item->is_pending = transaction->batch.is_tentative = true;
    }
    pthread_mutex_unlock(&queue->lock);
    return !task->failed;
}

bool batch_find_pending_elements(Transaction *transaction) {
    Cache *cache = transaction->storage->cache;
    for (Item *item = transaction->items; item; item = item->next)
        if (item->is_pending && as_variable(item) && as_variable(item)->needs_value &&
            !variable_find_in_memory(cache, as_variable(item)))
            return batch_leave(transaction);
    for (const Reading *reading = transaction->readings; reading; reading = reading->next)
        if (reading->variable->item.is_pending && !reading_find_in_memory(cache, reading))
            return batch_leave(transaction);
    return true;
}

bool batch_leave(Transaction *transaction) {
    assert(transaction->batch.is_batched);
    transaction->batch.is_tentative = true;
    return task_fail(transaction->task, ERROR_INTERNAL, NULL, "the write left its batch");
}

bool batch_prepare(Transaction *transaction) {
    if (!transaction_encode_records(transaction))
        return false;
    for (Item *item = transaction->items; item; item = item->next)
        if (item->change != UNCHANGED &&
            (item->after.value.length > MAX_BATCHED_RECORD ||
             (as_variable(item) && !variable_change_is_small(as_variable(item)))))
            return batch_leave(transaction);
    return true;
}

/* The next writer may need the new elements. No reader takes them before the commit, since no
 * record in the store has their generation. */
static void cache_elements(Transaction *transaction) {
    for (Item *item = transaction->items; item; item = item->next)
        if (item->change != UNCHANGED && as_variable(item))
            variable_publish(transaction->storage->cache, as_variable(item));
}

static void announce(Transaction *member) {
    bool is_durable = !member->task->failed && !member->batch.is_tentative;
    for (Item *item = member->items; item; item = item->next) {
        if (item->change == UNCHANGED)
            continue;
        if (is_durable && item->before.kind != RECORD_IDEMPOTENCY)
            store_notify(member->storage->store, item->before.kind, item->before.name);
        if (!is_durable && as_variable(item))
            variable_retract(member->storage->cache, as_variable(item));
    }
    member->batch.on_done(member->batch.context);
}

static void submit_job(void *context) {
    BatchQueue *queue = context;
    pool_submit(queue->pool, &queue->job);
}

/* The caller holds the lock. */
static void schedule_job(Storage *storage) {
    BatchQueue *queue = &storage->batch_queue;
    queue->turn = (Claim){.on_grant = submit_job, .context = queue};
    if (locks_claim(&storage->locks, &queue->turn))
        submit_job(queue);
}

/* As many as make one batch. They stay in the queue. */
static size_t list_oldest(BatchQueue *queue, Transaction *members[static MAX_BATCH_MEMBERS]) {
    size_t count = 0, names = 0;
    Transaction *next;
    pthread_mutex_lock(&queue->lock);
    TAILQ_FOREACH(next, &queue->pending, batch.in_queue) {
        names += count_names(next);
        if (count == MAX_BATCH_MEMBERS || names > MAX_BATCH_NAMES)
            break;
        members[count++] = next;
    }
    pthread_mutex_unlock(&queue->lock);
    return count;
}

static void commit_oldest(Job *job) {
    Storage *storage = (Storage *)((char *)job - offsetof(Storage, batch_queue.job));
    BatchQueue *queue = &storage->batch_queue;
    Transaction *members[MAX_BATCH_MEMBERS];
    size_t count = list_oldest(queue, members);
    queue->committing_since = clock_seconds();
    batch_commit(storage->store, members, count);
    queue->committing_since = 0;
    locks_release(&storage->locks, &queue->turn);

    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < count; i++)
        TAILQ_REMOVE(&queue->pending, members[i], batch.in_queue);
    if (!TAILQ_EMPTY(&queue->pending))
        schedule_job(storage);
    pthread_mutex_unlock(&queue->lock);
    for (size_t i = 0; i < count; i++)
        announce(members[i]);
}

void batch_join(Transaction *transaction, Pool *pool, void (*on_done)(void *), void *context) {
    Storage *storage = transaction->storage;
    BatchQueue *queue = &storage->batch_queue;
    assert(transaction->batch.is_batched && !transaction->session);
    transaction->batch.on_done = on_done;
    transaction->batch.context = context;
    cache_elements(transaction);
    pthread_mutex_lock(&queue->lock); /* which keeps the job from ending the transaction */
    bool is_first = TAILQ_EMPTY(&queue->pending);
    TAILQ_INSERT_TAIL(&queue->pending, transaction, batch.in_queue);
    locks_mark_pending(&storage->locks, &transaction->claim);
    if (is_first) {
        queue->job.run = commit_oldest;
        queue->pool = pool;
        schedule_job(storage);
    }
    pthread_mutex_unlock(&queue->lock);
    locks_grant(&storage->locks);
}
