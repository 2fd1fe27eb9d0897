/* All that one request reads from the store and writes to it.
 *
 *     name things -> declare -> claim -> open -> load -> run the graph -> commit -> end
 *
 * Names are literals, so everything is read in one snapshot before any computing, and written in
 * one commit after it. Open, load and commit block on the store.
 *
 * The claim orders this process's writers. If others share the store, a writer also takes a turn
 * there, and keeps that session from open until commit. */
#pragma once

#include "core/runtime/table.h"
#include "core/state/locks.h"
#include "core/state/reading.h"

/* What the process keeps between requests. */
typedef struct Storage {
    Store *store;
    Cache *cache;
    Locks locks;
} Storage;

/* Takes over the store. On failure too, call storage_close. */
bool storage_open(Storage *storage, Store *store);
void storage_close(Storage *storage);

/* Starts as {task, storage}. */
typedef struct Transaction {
    Task *task;
    Storage *storage;
    Table variables;
    Item *items; /* newest first */
    Reading *readings;
    bool reads, writes; /* anything at all */
    bool deletes;
    Claim claim;
    Session *session; /* from open until load, or a turn's until commit */
} Transaction;

static inline bool transaction_takes_turn(const Transaction *transaction) {
    return transaction->writes && transaction->storage->store->begin_turn;
}

/* These give NULL on failure. A variable's or a graph's name has been checked, and is borrowed. */
Item *transaction_item(Transaction *transaction, RecordKind kind, const char *name,
                       const Location *location);
Variable *transaction_variable(Transaction *transaction, const char *name,
                               const Location *location);
Node *transaction_reading(Transaction *transaction, Variable *variable, Text slice,
                          const Location *slice_location, const Location *location);

/* declare.c: marks what the nodes of an ordered graph read and write. Fails with bad_graph if two
 * writes to one variable are in no order. */
bool transaction_declare(Transaction *transaction, const Graph *graph);

/* For a graph that was only checked: the request uses none of its variables after all. */
void transaction_forget_variables(Transaction *transaction);

/* For one that writes. True if it may go ahead; if not, `on_grant(context)` is called when it may.
 */
bool transaction_claim(Transaction *transaction, void (*on_grant)(void *), void *context);

/* Reads the record of each item that is read or written. */
bool transaction_open(Transaction *transaction);

/* The same for one that only reads, if the process has in memory those records, and the whole of
 * each variable whose elements are needed. Then neither this nor the load blocks. If not, it is
 * false, and unless the task has failed, transaction_open may follow. */
bool transaction_open_from_memory(Transaction *transaction);

/* Reads the elements that are needed, and lets the snapshot go. */
bool transaction_load(Transaction *transaction);

/* Lets go of all that opening and loading took, so that they can be tried again. The claim stays.
 */
void transaction_unload(Transaction *transaction);

/* Forgets what inference did to the variables, so that the run can do it in earnest. */
void transaction_rewind(Transaction *transaction);

/* commit.c: saves every item that has a change. */
bool transaction_commit(Transaction *transaction);

/* Releases everything. Call it whatever happened. */
void transaction_end(Transaction *transaction);

/* The counter that holds the highest version ever deleted. A new record starts above it, so that
 * a name's versions rise even across its deletion. */
#define DELETED_VERSION ((Record){RECORD_COUNTER, "deleted", .value = {"", 0}})

enum { IDEMPOTENCY_SECONDS = 24 * 60 * 60 }; /* for which a RECORD_IDEMPOTENCY is kept */

/* Fails with not_found unless the item was there before. */
bool item_check_exists(Task *task, const Item *item);
