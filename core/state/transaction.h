/* All that one request reads from the store and writes to it.
 *
 *     declare -> claim -> open -> load -> run the graph -> commit -> end
 *
 * Names are literals, so every record is read in one snapshot before any computing, and everything
 * is written in one commit after it. Elements that are left for later are those of the same
 * snapshot (snapshot.h). Open, load and commit block on the store.
 *
 * The claim orders this process's writers. If others share the store, a writer also locks its names
 * there, and keeps that session from open until commit. A small write may instead commit in a batch
 * (batch.h). */
#pragma once

#include "core/runtime/name_map.h"
#include "core/runtime/object_cache.h"
#include "core/state/batch.h"
#include "core/state/reading.h"

/* What the process keeps between requests. */
typedef struct Storage {
    Store *store;
    Cache *cache;
    ObjectCache *graphs; /* definitions, orders and plans */
    Locks locks;
    BatchQueue batch_queue;
    atomic_size_t kept_snapshots;
} Storage;

/* Takes over the store. On failure too, call storage_close. */
bool storage_open(Storage *storage, Store *store);
void storage_close(Storage *storage);

/* The budget's reclaimer, once a storage is open. The context is that Storage. */
bool storage_evict(void *context);

/* Fails with store_unavailable if it is NULL. */
bool storage_check(const Storage *storage, Task *task);

/* A session of its own, for what no transaction covers. The storage may be NULL. NULL on failure.
 */
Session *storage_begin_reading(Storage *storage, Task *task);

/* Starts as {task, storage}. */
struct Transaction {
    Task *task;
    Storage *storage;
    NameMap variables;
    Item *items; /* newest first */
    Reading *readings, *last_reading;
    bool reads, writes; /* anything at all */
    bool deletes;
    Claim claim;
    BatchMember batch;
    Session *session; /* from open until load; or on, if it holds locks or keeps the snapshot */

    /* Set before it is opened. The load may find that it `streams`, as Graph.streams has it. */
    bool takes_lazy_inputs, streams, keeps_snapshot;
    bool avoids_pinning; /* it takes nothing large from the cache before an op needs all of it */

    /* Since it was opened. */
    bool has_lazy_input, has_pinned;
    bool could_stream;                  /* it has read something that is not small */
    bool is_outdated, is_among_keepers; /* see snapshot.h */
};

static inline bool transaction_locks_store(const Transaction *transaction) {
    return transaction->writes && !transaction->batch.is_batched &&
           transaction->storage->store->begin_locking;
}

static inline bool transaction_may_pin(const Transaction *transaction) {
    return !transaction->streams && !transaction->avoids_pinning;
}

/* These give NULL on failure. A variable's or a graph's name has been checked, and is borrowed. */
Item *transaction_item(Transaction *transaction, RecordKind kind, const char *name,
                       const Location *location);
Variable *transaction_variable(Transaction *transaction, const char *name,
                               const Location *location);

/* Adds a copy of a reading whose variable will be read. They are loaded in the order added. */
Reading *transaction_add_reading(Transaction *transaction, const Reading *model);

static inline void transaction_will_read(Transaction *transaction, Item *item) {
    item->is_read = transaction->reads = true;
}

static inline void transaction_will_write(Transaction *transaction, Item *item) {
    item->is_written = transaction->writes = true;
}

/* For one that writes. True if it may go ahead; if not, `on_grant(context)` is called when it may.
 */
bool transaction_claim(Transaction *transaction, void (*on_grant)(void *), void *context);

/* Reads the record of each item that is read or written. */
bool transaction_open(Transaction *transaction);

/* The same for one that only reads, if the process has in memory those records, and the whole of
 * each variable whose elements are needed. Then neither this nor the load blocks. If not, it is
 * false, and unless the task has failed, transaction_open may follow. */
bool transaction_open_from_memory(Transaction *transaction);

/* transaction_load.c: reads the elements that are needed, or makes them lazy, and lets the snapshot
 * go. */
bool transaction_load(Transaction *transaction);

/* Ends its session without a commit, if it has one. */
void transaction_close_session(Transaction *transaction);

/* Lets go of all that opening and loading took, so that they can be tried again. The claim stays.
 */
void transaction_unload(Transaction *transaction);

/* commit.c: gives each changed variable's record `after` its value. */
bool transaction_encode_records(Transaction *transaction);

/* commit.c: drops some idempotency records that are too old, and more than that many writes add. */
bool expire_idempotency_records_for(Session *session, size_t writes);

/* commit.c: saves every item that has a change, in a commit of its own. */
bool transaction_commit(Transaction *transaction);

/* Releases everything. Call it whatever happened, and as often as is convenient. */
void transaction_end(Transaction *transaction);

/* The counter that holds the highest version ever deleted. A new record starts above it, so that
 * a name's versions rise even across its deletion. */
#define DELETED_VERSION ((Record){RECORD_COUNTER, "deleted", .value = {"", 0}})

enum { IDEMPOTENCY_SECONDS = 24 * 60 * 60 }; /* for which a RECORD_IDEMPOTENCY is kept */

/* transaction_load.c: fails with not_found unless the item was there before. */
bool item_check_exists(Task *task, const Item *item);

/* transaction_load.c: fails unless a table of that name was there before. */
bool table_check_exists(Task *task, const Variable *table);
