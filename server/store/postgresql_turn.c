/* A turn is one transaction, which starts by taking advisory locks: the whole store's, shared, and
 * then its names' in the order of their hashes. So turns cannot deadlock, what they read cannot
 * change, and a commit cannot outlive its locks. */
#include "core/clock.h"
#include "core/digest.h"
#include "server/store/postgresql_internal.h"

#include <limits.h>
#include <math.h>

/* The longest that a live replica could leave the transaction idle. */
static int64_t idle_milliseconds(const Task *task) {
    double left = task->timeout > 0 ? task->started + task->timeout - clock_seconds() : 60;
    return (int64_t)fmin(1000 * (fmax(left, 0) + 1), INT_MAX);
}

static bool lock_store(Link *link, bool is_exclusive) {
    return link_send(link,
                     SQL("SELECT set_config('idle_in_transaction_session_timeout', $1::text, true),"
                         " set_config('synchronous_commit',"
                         "  replace(current_setting('synchronous_commit'), 'off', 'on'), true),"
                         " CASE WHEN $2 > 0 THEN pg_advisory_xact_lock(key)"
                         "  ELSE pg_advisory_xact_lock_shared(key) END"
                         " FROM (SELECT " STORE_ID "::bigint << 32) AS store (key)",
                         {bigint(idle_milliseconds(link->session.task)), bigint(is_exclusive)}));
}

static bool lock_names(Link *link, Parameter uses) {
    return link_send(
        link, SQL("SELECT CASE WHEN is_written THEN pg_advisory_xact_lock(" STORE_ID "::int, key)"
                  " ELSE pg_advisory_xact_lock_shared(" STORE_ID "::int, key) END"
                  " FROM (SELECT hashtext(substr(use, 2)), bool_or(use LIKE 'w%')"
                  "  FROM unnest($1) AS use GROUP BY 1 ORDER BY 1) AS locks (key, is_written)",
                  {uses}));
}

bool turn_begin(Link *link) {
    Parameter uses = link->progress.locks;
    link->progress.awaits = AWAITS_LOCKS;
    return link_send(link, SQL("BEGIN ISOLATION LEVEL READ COMMITTED")) &&
           lock_store(link, !uses.type) && (!uses.type || lock_names(link, uses));
}

/* The server times a transaction that is idle, but not one whose client froze with a statement half
 * sent or half read. No statement moves so much that it should take this long. */
bool end_stuck_turns(Link *link) {
    return link_query(
        link, SQL("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                  " WHERE usename = session_user AND datname = current_database()"
                  " AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')"
                  " AND state_change < now() - interval '5 s' AND pid IN (SELECT pid FROM pg_locks"
                  "  WHERE locktype = 'advisory' AND classid = " STORE_ID ")"));
}

static bool drop_old_receipts(Link *link) {
    return link_query(
        link, SQL("WITH dropped AS (DELETE FROM tensord_records WHERE ctid = ANY (ARRAY("
                  " SELECT ctid FROM tensord_records WHERE kind = 3 AND version < $1"
                  " ORDER BY version LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING size) " FREED
                  " FROM dropped",
                  {bigint(link->progress.receipts_before), bigint(link->progress.most_receipts)}));
}

/* Its row stays locked until the commit, so the limit is exact. Nothing waits while it holds that.
 */
static bool add_to_total(Link *link, size_t *total) {
    int64_t growth = link->progress.growth;
    if (growth == 0)
        return true;
    if (!link_query(link, SQL("UPDATE tensord_totals SET bytes = bytes + $1"
                              " RETURNING bytes, pg_notify(" CHANNEL ", '0 ' || bytes)",
                              {bigint(growth)})))
        return false;
    *total = (size_t)integer_at(link, 0, 0);
    return check_store_limit(&link->session, store_of(link)->options.max_bytes,
                             *total - (size_t)growth, *total);
}

/* Nobody here will announce this commit, so its news must pass for another replica's. */
static bool fail_unknown(Link *link) {
    Task *task = link->session.task;
    store_of(link)->signature = random_token();
    store_notify(link->session.store, RECORD_VARIABLE, NULL);
    task_clear_error(task);
    return task_fail(task, ERROR_OUTCOME_UNKNOWN, NULL,
                     "PostgreSQL was lost during the commit, so the write may or may not have "
                     "happened: read it back, or repeat it with the same Idempotency-Key");
}

bool turn_commit(Link *link) {
    atomic_size_t *stored_bytes = &link->session.store->stored_bytes;
    size_t known = *stored_bytes, total = known;
    if (!drop_old_receipts(link) || !add_to_total(link, &total))
        return false;
    link->progress.awaits = AWAITS_COMMIT;
    if (!link_query(link, SQL("COMMIT")))
        return link->progress.is_lost && fail_unknown(link);
    atomic_compare_exchange_strong(stored_bytes, &known, total); /* unless news has overtaken it */
    return true;
}
