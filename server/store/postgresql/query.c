#include "core/runtime/budget.h"
#include "server/store/postgresql/internal.h"

#include <assert.h>
#include <endian.h>
#include <poll.h>

#define LONG_PARAMETER (2 * MIB) /* libpq's copy of a longer one counts against the budget */
#define BATCH_SIZE (4 * KIB)     /* below that at which libpq would send a part by itself */

/* SQLSTATEs. */
#define NOT_NULL_VIOLATION "23502"
#define DISK_FULL "53100"

enum { MAX_PENDING = 256, STATEMENT_SIZE = 128 };

void postgres_disconnect(PostgresConnection *connection) {
    PQclear(connection->backend.rows);
    PQfinish(connection->backend.pg);
    connection->backend = (struct Backend){0};
}

/* Closes the connection, after a failure that the task already holds. */
static bool give_up(PostgresConnection *connection) {
    connection->progress.is_lost = true;
    connection->progress.may_be_stale = false;
    postgres_disconnect(connection);
    return false;
}

/* Records the error of `result`, or a lost connection for NULL, and closes the connection. */
static bool fail(PostgresConnection *connection, const PGresult *result) {
    Task *task = connection->session.task;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = state ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    connection->progress.is_lost = !severity || strcmp(severity, "ERROR") != 0;
    connection->progress.failed_permanently = state && is_permanent_error(state);
    if (!message)
        task_record_error(task, ERROR_STORE_UNAVAILABLE, NULL,
                          "the connection to PostgreSQL was lost: nothing was changed");
    else if (strcmp(state, DISK_FULL) == 0)
        fail_disk_full(task);
    else if (strcmp(state, NOT_NULL_VIOLATION) == 0) /* see add_to_total */
        task_record_error(task, ERROR_STORE_FULL, NULL,
                          "other writes have just taken the room, and the limit is %s "
                          "(--max-store): nothing was changed",
                          size_label(store_of(connection)->options.max_bytes).text);
    else
        task_record_error(task, *state == 'X' ? ERROR_INTERNAL : ERROR_STORE_UNAVAILABLE, NULL,
                          "PostgreSQL says: %s (SQLSTATE %s)", message, state);
    postgres_disconnect(connection);
    return false;
}

/* A broken connection may still hold the server's last message, so it has not failed yet. */
static bool receive(PostgresConnection *connection, short events) {
    PGconn *pg = connection->backend.pg;
    if (!postgres_wait(connection, events))
        return give_up(connection);
    return PQconsumeInput(pg) || PQstatus(pg) == CONNECTION_BAD || fail(connection, NULL);
}

static bool flush(PostgresConnection *connection) {
    PGconn *pg = connection->backend.pg;
    while (PQflush(pg) == 1 && PQstatus(pg) != CONNECTION_BAD)
        if (!receive(connection, POLLIN | POLLOUT))
            return false;
    return true;
}

static bool expect_result(PostgresConnection *connection, int is_sent) {
    connection->backend.pending++;
    return is_sent || fail(connection, NULL);
}

static bool enqueue(PostgresConnection *connection, const Statement *statement) {
    uint64_t words[MAX_PARAMETERS];
    const char *values[MAX_PARAMETERS];
    Oid types[MAX_PARAMETERS];
    int lengths[MAX_PARAMETERS], are_binary[MAX_PARAMETERS], count = 0;
    for (; count < MAX_PARAMETERS && statement->parameters[count].type; count++) {
        const SqlParameter *parameter = &statement->parameters[count];
        words[count] = htobe64((uint64_t)parameter->number);
        Text value = parameter->type == TYPE_BIGINT
                         ? (Text){(const char *)&words[count], sizeof *words}
                         : parameter->bytes;
        types[count] = parameter->type;
        values[count] = value.length ? value.bytes : "";
        lengths[count] = (int)value.length;
        are_binary[count] = true;
    }
    struct Backend *backend = &connection->backend;
    size_t at = 0;
    while (backend->prepared[at] && backend->prepared[at] != statement->sql)
        at++;
    assert(at + 1 < MAX_PREPARED);
    const char name[] = {(char)('A' + at), '\0'};
    if (!backend->prepared[at] &&
        !expect_result(connection, PQsendPrepare(backend->pg, name, statement->sql, count, types)))
        return false;
    backend->prepared[at] = statement->sql;
    return expect_result(connection, PQsendQueryPrepared(backend->pg, name, count, values, lengths,
                                                         are_binary, true));
}

/* Statements with no Sync between them are one transaction, so a reader has its snapshot with no
 * BEGIN. Other roles sync after each batch, as only then does the server time their idleness. */
bool postgres_end_batch(PostgresConnection *connection) {
    PGconn *pg = connection->backend.pg;
    bool keeps_snapshot = connection->role == ROLE_READER && connection->backend.is_set_up;
    connection->backend.batched = 0;
    return (keeps_snapshot ? PQsendFlushRequest(pg) || fail(connection, NULL)
                           : expect_result(connection, PQpipelineSync(pg))) &&
           flush(connection);
}

static bool check_length(Task *task, size_t length) {
    return length < GIB - MIB ||
           task_fail(task, ERROR_TOO_LARGE, NULL,
                     "%s passes PostgreSQL's limit of 1G for one value", size_label(length).text);
}

bool postgres_send(PostgresConnection *connection, const Statement *statement) {
    Task *task = connection->session.task;
    size_t length = STATEMENT_SIZE;
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        length += statement->parameters[i].bytes.length;
    bool is_long = length > LONG_PARAMETER;
    if (is_long && !(check_length(task, length) && budget_charge(task, length)))
        return give_up(connection);
    connection->backend.has_large_buffer |= is_long;
    connection->backend.batched += length;
    bool done = enqueue(connection, statement) &&
                (connection->backend.batched < BATCH_SIZE || postgres_end_batch(connection));
    if (is_long)
        budget_refund(task, length);
    return done && (connection->backend.pending < MAX_PENDING || postgres_collect(connection));
}

/* Takes ownership of `result`. */
static bool take_result(PostgresConnection *connection, PGresult *result) {
    ExecStatusType status = PQresultStatus(result);
    assert(connection->backend.pending > 0);
    connection->backend.pending--;
    if (status != PGRES_TUPLES_OK) {
        bool done =
            status == PGRES_COMMAND_OK || status == PGRES_PIPELINE_SYNC || fail(connection, result);
        PQclear(result);
        return done;
    }
    PQclear(connection->backend.rows);
    connection->backend.rows = result;
    if (PQfnumber(result, "growth") == 0)
        connection->progress.growth += integer_at(connection, 0, 0);
    return true;
}

bool postgres_collect(PostgresConnection *connection) {
    PGconn *pg = connection->backend.pg;
    if (connection->backend.batched > 0 && !postgres_end_batch(connection))
        return false;
    while (connection->backend.pending > 0) {
        while (PQisBusy(pg))
            if (!receive(connection, POLLIN))
                return false;
        PGresult *result = PQgetResult(pg); /* NULL between statements */
        if (result ? !take_result(connection, result)
                   : PQstatus(pg) == CONNECTION_BAD && !fail(connection, NULL))
            return false;
    }
    connection->progress.may_be_stale = false;
    connection->progress.awaits = AWAITS_ROWS;
    return true;
}

/* A connection that died while it lay idle fails its first query, which is safe to repeat. */
static bool reconnect_if_stale(PostgresConnection *connection) {
    if (!connection->progress.may_be_stale || !connection->progress.is_lost)
        return false;
    connection->progress = (struct Progress){.locks = connection->progress.locks};
    task_clear_error(connection->session.task);
    return postgres_connect(connection) &&
           (connection->role != ROLE_WRITER || locking_begin(connection));
}

bool postgres_query(PostgresConnection *connection, const Statement *statement) {
    do {
        if (postgres_send(connection, statement) && postgres_collect(connection))
            return true;
    } while (reconnect_if_stale(connection));
    return false;
}

/* Nobody waits for the rollback: the next session collects its results along with its own. */
void postgres_reset(PostgresConnection *connection) {
    struct Backend *backend = &connection->backend;
    PGconn *pg = backend->pg;
    bool is_kept = pg && backend->pending == 0 && !backend->has_large_buffer;
    if (is_kept && (connection->role == ROLE_READER || PQtransactionStatus(pg) != PQTRANS_IDLE)) {
        bool rolls_back = connection->role == ROLE_WRITER;
        backend->pending = 1 + rolls_back;
        is_kept =
            (!rolls_back || PQsendQueryParams(pg, "ROLLBACK", 0, NULL, NULL, NULL, NULL, true)) &&
            PQpipelineSync(pg) && PQflush(pg) == 0;
    }
    PQclear(backend->rows);
    backend->rows = NULL;
    if (!is_kept)
        postgres_disconnect(connection);
}
