/* A locking transaction is how every write is made. It starts by taking advisory locks: the whole
 * store's, shared, and then its names' in the order of their hashes. So writers cannot deadlock,
 * what they read cannot change, and a commit cannot outlive its locks. A batch only tries
 * its names' locks, so their order does not matter. */
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "server/store/postgresql/internal.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

/* The longest that a live replica could leave the transaction idle. */
static int64_t idle_milliseconds(const Task *task) {
    double left = task->timeout > 0 ? task->started + task->timeout - clock_seconds() : 60;
    return (int64_t)fmin(1000 * (fmax(left, 0) + 1), INT_MAX);
}

static bool lock_store(PostgresConnection *connection, bool is_exclusive) {
    return postgres_send(
        connection,
        SQL("SELECT set_config('idle_in_transaction_session_timeout', $1::text, true),"
            " set_config('synchronous_commit',"
            "  replace(current_setting('synchronous_commit'), 'off', 'on'), true),"
            " CASE WHEN $2 > 0 THEN pg_advisory_xact_lock(key)"
            "  ELSE pg_advisory_xact_lock_shared(key) END"
            " FROM (SELECT " STORE_ID "::bigint << 32) AS store (key)",
            {bigint(idle_milliseconds(connection->session.task)), bigint(is_exclusive)}));
}

static bool lock_names(PostgresConnection *connection, SqlParameter uses) {
    return postgres_send(
        connection,
        SQL("SELECT CASE WHEN is_written THEN pg_advisory_xact_lock(" STORE_ID "::int, key)"
            " ELSE pg_advisory_xact_lock_shared(" STORE_ID "::int, key) END"
            " FROM (SELECT hashtext(substr(use, 2)), bool_or(use LIKE 'w%')"
            "  FROM unnest($1) AS use GROUP BY 1 ORDER BY 1) AS locks (key, is_written)",
            {uses}));
}

bool locking_begin(PostgresConnection *connection) {
    assert(connection->role == ROLE_WRITER);
    SqlParameter uses = connection->progress.locks;
    connection->progress.awaits = AWAITS_LOCKS;
    return postgres_send(connection, SQL("BEGIN ISOLATION LEVEL READ COMMITTED")) &&
           lock_store(connection, !uses.type) && (!uses.type || lock_names(connection, uses));
}

bool locking_try(Session *session, Use *uses, size_t count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    SqlParameter array;
    if (!encode_uses(session->task, uses, count, &array) ||
        !postgres_query(connection,
                        SQL("SELECT place FROM unnest($1) WITH ORDINALITY AS uses (use, place),"
                            " hashtext(substr(use, 2)) AS key WHERE NOT CASE WHEN use LIKE 'w%'"
                            " THEN pg_try_advisory_xact_lock(" STORE_ID "::int, key)"
                            " ELSE pg_try_advisory_xact_lock_shared(" STORE_ID "::int, key) END",
                            {array})))
        return false;
    for (int row = 0; row < PQntuples(connection->backend.rows); row++)
        uses[integer_at(connection, row, 0) - 1].is_busy = true;
    return true;
}

/* The server times a transaction that is idle, but not one whose client froze with a statement half
 * sent or half read. No statement moves so much that it should take this long. */
bool terminate_stuck_lock_holders(PostgresConnection *connection) {
    return postgres_query(
        connection,
        SQL("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE usename = session_user AND datname = current_database()"
            " AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')"
            " AND state_change < now() - interval '5 s' AND pid IN (SELECT pid FROM pg_locks"
            "  WHERE locktype = 'advisory' AND classid = " STORE_ID ")"));
}

/* Drops old idempotency records, collects the results of the session's changes, and gives the
 * store's size without those changes. */
static bool expire_idempotency_records(PostgresConnection *connection, size_t *total) {
    bool done = postgres_query(
        connection, SQL("WITH dropped AS (DELETE FROM tensord_records WHERE ctid = ANY (ARRAY("
                        " SELECT ctid FROM tensord_records WHERE kind = 3 AND version < $1"
                        " ORDER BY version LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING size) " FREED
                        ", (SELECT bytes FROM tensord_totals) FROM dropped",
                        {bigint(connection->progress.expire_before),
                         bigint(connection->progress.max_expired)}));
    *total = (size_t)integer_at(connection, 0, 1);
    return done;
}

/* Every writer needs the totals' row, so the statement goes out with the COMMIT, and no replica can
 * stall between them. If others have taken the room meanwhile, a NULL fails both. */
static bool add_to_total(PostgresConnection *connection, size_t limit) {
    int64_t growth = connection->progress.growth;
    bool is_limited = limit && growth > 0 && !connection->session.only_deletes;
    int64_t max_bytes = is_limited ? (int64_t)min_size(limit, INT64_MAX) : INT64_MAX;
    return postgres_send(
        connection,
        SQL("UPDATE tensord_totals SET bytes = CASE WHEN bytes + $1 <= $2 THEN bytes + $1 END"
            " RETURNING bytes, pg_notify(" CHANNEL ", '0 ' || bytes)",
            {bigint(growth), bigint(max_bytes)}));
}

/* Nobody here will announce this commit, so its notifications must pass for another replica's. */
static bool fail_unknown(PostgresConnection *connection) {
    Task *task = connection->session.task;
    store_of(connection)->sender_id = random_token();
    store_notify(connection->session.store, RECORD_VARIABLE, NULL);
    task_clear_error(task);
    return task_fail(task, ERROR_OUTCOME_UNKNOWN, NULL,
                     "PostgreSQL was lost during the commit, so the write may or may not have "
                     "happened: read it back, or repeat it with the same Idempotency-Key");
}

bool locking_commit(PostgresConnection *connection) {
    assert(connection->role == ROLE_WRITER);
    atomic_size_t *stored_bytes = &connection->session.store->stored_bytes;
    size_t known = *stored_bytes, limit = store_of(connection)->options.max_bytes, total;
    if (!expire_idempotency_records(connection, &total))
        return false;
    int64_t growth = connection->progress.growth;
    if (!check_store_limit(&connection->session, limit, total, total + (size_t)growth) ||
        (growth != 0 && !add_to_total(connection, limit)))
        return false;
    connection->progress.awaits = AWAITS_COMMIT;
    if (!postgres_query(connection, SQL("COMMIT")))
        return connection->progress.is_lost && fail_unknown(connection);
    if (growth != 0) /* unless a notification has overtaken it */
        atomic_compare_exchange_strong(stored_bytes, &known, (size_t)integer_at(connection, 0, 0));
    return true;
}
