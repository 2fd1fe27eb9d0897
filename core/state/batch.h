/* Group commit: a batch is the small writes that share one commit, and so one sync.
 *
 * A small write that finds other writers about is *batched*. It reads and computes as a reader
 * does, with no lock in the database. Then its changes are *pending*: they wait in a queue, and the
 * next batched writer of its names goes ahead, taking their records from there. One job commits
 * whatever is in the queue, and then whatever has come meanwhile. Nothing waits for company.
 *
 * All that a batched writer has read is a guess, which that job checks against the database, under
 * its locks. The guess is wrong if a write that it built on has failed, or if another replica has
 * come between. In that case, and in any other but success, the request *goes alone*: it starts
 * again once the writes before it are settled, and has a commit of its own. So only a batch that is
 * durable lets out anything that was derived from a pending write, and each error is the one that
 * its request would have had by itself. */
#pragma once

#include "core/runtime/pool.h"
#include "core/state/locks.h"
#include "core/state/variable.h"

#include <sys/queue.h>

/* A shared database has room for only so many locks. */
enum { MAX_BATCH_MEMBERS = 64, MAX_BATCH_NAMES = 256, MAX_MEMBER_NAMES = 32 };

typedef struct Transaction Transaction;

/* A transaction's part in batching. */
typedef struct BatchMember {
    bool is_batched;
    bool is_tentative; /* if it fails now, that is no verdict, and it must go alone */
    void (*on_done)(void *context);
    void *context;
    TAILQ_ENTRY(Transaction) in_queue;
} BatchMember;

typedef struct BatchQueue {
    pthread_mutex_t lock;
    TAILQ_HEAD(PendingList, Transaction) pending; /* oldest first, until their commit has ended */
    Claim turn; /* of no names: the job's share of the threads and connections that write */
    Job job;    /* is queued or runs whenever anything is pending */
    Pool *pool;
    _Atomic double committing_since; /* by clock_seconds, or 0 */
} BatchQueue;

/* Before it claims: whether it has company, and is of a kind that can be batched. */
bool batch_would_help(Transaction *transaction);

/* Before it reads the store: gives each item the record of the last pending write to it, if there
 * is one, and marks it `is_pending`. */
bool batch_read_pending(Transaction *transaction);

/* Before it loads. The store lacks the elements of pending writes, so this leaves the batch unless
 * the cache has those that are needed. */
bool batch_find_pending_elements(Transaction *transaction);

/* Fails, so that the transaction goes alone. */
bool batch_leave(Transaction *transaction);

/* Once its changes are staged: makes their records, or leaves the batch if they are large. */
bool batch_prepare(Transaction *transaction);

/* Makes the changes pending. A job on `pool` later calls `on_done(context)`, which must not block.
 * By then the task has failed, or it `is_tentative` and must go alone, or it is durable. */
void batch_join(Transaction *transaction, Pool *pool, void (*on_done)(void *), void *context);

/* batch_commit.c: settles each member in one of those three ways. It blocks on the store. */
void batch_commit(Store *store, Transaction *const *members, size_t count);

/* variable_batch.c: whether saving its change is brief enough for others to wait for. */
bool variable_change_is_small(Variable *variable);

/* variable_batch.c: variable_save for successive changes to one variable. Appends that follow each
 * other are saved as one. */
bool variable_save_all(Session *session, Item *const *changes, size_t count);
