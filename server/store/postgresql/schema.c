/* What each new connection does first: it takes its settings, and finds, makes or migrates the
 * tables. */
#include "server/store/postgresql/internal.h"

/* Every statement goes by an index, and its plan must still do so when tables that were empty have
 * grown. The last five have the server notice a replica that has gone. */
static const char settings[] =
    "SELECT count(set_config(name, value, false)) FROM (VALUES"
    " ('default_transaction_isolation', 'repeatable read'),"
    " ('plan_cache_mode', 'force_generic_plan'), ('enable_seqscan', 'off'), ('jit', 'off'),"
    " ('enable_bitmapscan', 'off'), ('max_parallel_workers_per_gather', '0'),"
    " ('client_connection_check_interval', '200ms'), ('tcp_user_timeout', '30s'),"
    " ('tcp_keepalives_idle', '15s'), ('tcp_keepalives_interval', '5s'),"
    " ('tcp_keepalives_count', '3')) AS wanted (name, value)";

/* Whoever waited for the lock finds the tables made. Its key is "TNSD". */
static const char schema[] =
    "DO $$ BEGIN"
    " SET LOCAL idle_in_transaction_session_timeout = '10s';"
    " PERFORM pg_advisory_xact_lock(x'544E5344'::bigint);"
    " PERFORM FROM pg_tables WHERE schemaname = current_schema AND tablename = 'tensord_totals';"
    " IF FOUND THEN RETURN; END IF;"
    " CREATE TABLE tensord_records (kind smallint, name text COLLATE \"C\","
    "  version bigint NOT NULL, token bigint NOT NULL, size bigint NOT NULL,"
    "  value bytea NOT NULL, PRIMARY KEY (kind, name));"
    " CREATE INDEX tensord_receipts_by_age ON tensord_records (version) WHERE kind = 3;"
    " CREATE TABLE tensord_chunks (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
    "  variable text COLLATE \"C\" NOT NULL, part smallint NOT NULL, start bigint NOT NULL,"
    "  stop bigint NOT NULL, size bigint NOT NULL, bytes bytea NOT NULL,"
    "  UNIQUE (variable, part, stop));"
    " ALTER TABLE tensord_records ALTER value SET STORAGE EXTERNAL;"
    " ALTER TABLE tensord_chunks ALTER bytes SET STORAGE EXTERNAL;"
    " CREATE TABLE tensord_totals (format integer PRIMARY KEY, bytes bigint NOT NULL);"
    " INSERT INTO tensord_totals VALUES (" SQL_NUMBER(STORE_FORMAT) ", 0);"
                                                                    " END $$";

static bool fail_permanently(PostgresConnection *connection, const char *reason) {
    connection->progress.failed_permanently = true;
    return task_fail(connection->session.task, ERROR_STORE_UNAVAILABLE, NULL, "%s", reason);
}

static bool create_tables(PostgresConnection *connection) {
    if (store_of(connection)->options.must_exist)
        return fail_permanently(connection, "there is no store in that database's search_path");
    return postgres_send(connection, SQL("BEGIN ISOLATION LEVEL READ COMMITTED")) &&
           postgres_send(connection, SQL(schema)) && postgres_query(connection, SQL("COMMIT"));
}

/* It is one commit. Of replicas that start together, the later ones find nothing to update. */
static bool migrate(PostgresConnection *connection) {
    return postgres_send(connection, SQL("BEGIN ISOLATION LEVEL READ COMMITTED")) &&
           postgres_send(connection, SQL("UPDATE tensord_totals SET format = $1 WHERE format < $1",
                                         {bigint(STORE_FORMAT)})) &&
           postgres_query(connection, SQL("COMMIT"));
}

/* A restore, or a failover that loses the last commits, comes with another server process. */
static bool check_format(PostgresConnection *connection) {
    if (!postgres_query(connection,
                        SQL("SELECT max(format)::bigint, (extract(epoch FROM"
                            " pg_postmaster_start_time()) * 1000000)::bigint + " STORE_ID
                            "::bigint FROM tensord_totals")))
        return false;
    connection->session.epoch = (uint64_t)integer_at(connection, 0, 1);
    int64_t format = integer_at(connection, 0, 0);
    Label other = {""};
    label_append(&other, "the store has format version %" PRId64 ", and this tensord knows %d. %s",
                 format, STORE_FORMAT,
                 format > STORE_FORMAT ? "Run a newer one" : "Restore it from a backup");
    if (format < 1 || format > STORE_FORMAT)
        return fail_permanently(connection, other.text);
    return format == STORE_FORMAT || store_of(connection)->options.must_exist ||
           migrate(connection);
}

bool postgres_set_up(PostgresConnection *connection) {
    return postgres_send(connection, SQL(settings)) &&
           postgres_query(connection, SQL("SELECT count(to_regclass('tensord_totals'))")) &&
           (integer_at(connection, 0, 0) > 0 || create_tables(connection)) &&
           check_format(connection);
}
