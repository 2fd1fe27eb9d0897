/* Going back to the store while a request computes, and finding there the snapshot that it began
 * with.
 *
 * To hold a session all that time would take a connection, and keep the database from reusing
 * space. So each visit has a brief session, and first checks that the variable's elements are still
 * those of the snapshot, as they are after an append. If not, the transaction `is_outdated`, and
 * the request starts again with one that `keeps_snapshot`. A writer's locks keep its variables
 * still. */
#pragma once

#include "core/state/transaction.h"

typedef bool StoreVisitor(Session *session, void *context);

/* Calls `visit` beside the compute threads, with a session that has the variable's elements from
 * position `start` on. */
bool snapshot_visit(Variable *variable, int64_t start, StoreVisitor *visit, void *context);

/* Whether the transaction opens a lasting session, which it may do only inside snapshot_keep. A
 * store that has none leaves it to claim its names, and so to hold up their writers. */
bool snapshot_needs_session(const Transaction *transaction);

/* On a compute thread: waits until the store can spare a lasting session, and calls `open` beside
 * the compute threads. The request stays on its thread until it ends that session. */
bool snapshot_keep(Transaction *transaction, bool (*open)(void *context), void *context);

/* Once the lasting session has ended, or if there is none. */
void snapshot_let_go(Transaction *transaction);
