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

void link_drop(Link *link) {
    PQclear(link->wire.rows);
    PQfinish(link->wire.connection);
    link->wire = (struct Wire){0};
}

/* For a failure that the task already holds. */
static bool give_up(Link *link) {
    link->progress.is_lost = true;
    link->progress.may_be_stale = false;
    link_drop(link);
    return false;
}

/* `result` may be NULL. */
static bool fail(Link *link, const PGresult *result) {
    Task *task = link->session.task;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = state ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    link->progress.is_lost = !severity || strcmp(severity, "ERROR") != 0;
    link->progress.is_refused = state && is_refusal(state);
    if (!message)
        task_record_error(task, ERROR_STORE_UNAVAILABLE, NULL,
                          "the connection to PostgreSQL was lost: nothing was changed");
    else if (strcmp(state, DISK_FULL) == 0)
        fail_disk_full(task);
    else if (strcmp(state, NOT_NULL_VIOLATION) == 0) /* see add_to_total */
        task_record_error(task, ERROR_STORE_FULL, NULL,
                          "other writes have just taken the room, and the limit is %s "
                          "(--max-store): nothing was changed",
                          size_label(store_of(link)->options.max_bytes).text);
    else
        task_record_error(task, *state == 'X' ? ERROR_INTERNAL : ERROR_STORE_UNAVAILABLE, NULL,
                          "PostgreSQL says: %s (SQLSTATE %s)", message, state);
    link_drop(link);
    return false;
}

/* A connection that has broken may still hold the server's last words, so that is no failure yet.
 */
static bool receive(Link *link, short events) {
    PGconn *connection = link->wire.connection;
    if (!link_wait(link, events))
        return give_up(link);
    return PQconsumeInput(connection) || PQstatus(connection) == CONNECTION_BAD || fail(link, NULL);
}

static bool flush(Link *link) {
    PGconn *connection = link->wire.connection;
    while (PQflush(connection) == 1 && PQstatus(connection) != CONNECTION_BAD)
        if (!receive(link, POLLIN | POLLOUT))
            return false;
    return true;
}

static bool expect_result(Link *link, int is_sent) {
    link->wire.pending++;
    return is_sent || fail(link, NULL);
}

static bool enqueue(Link *link, const Statement *statement) {
    uint64_t words[MAX_PARAMETERS];
    const char *values[MAX_PARAMETERS];
    Oid types[MAX_PARAMETERS];
    int lengths[MAX_PARAMETERS], are_binary[MAX_PARAMETERS], count = 0;
    for (; count < MAX_PARAMETERS && statement->parameters[count].type; count++) {
        const Parameter *parameter = &statement->parameters[count];
        words[count] = htobe64((uint64_t)parameter->number);
        Text value = parameter->type == TYPE_BIGINT
                         ? (Text){(const char *)&words[count], sizeof *words}
                         : parameter->bytes;
        types[count] = parameter->type;
        values[count] = value.length ? value.bytes : "";
        lengths[count] = (int)value.length;
        are_binary[count] = true;
    }
    struct Wire *wire = &link->wire;
    size_t at = 0;
    while (wire->prepared[at] && wire->prepared[at] != statement->sql)
        at++;
    assert(at + 1 < MAX_PREPARED);
    const char name[] = {(char)('A' + at), '\0'};
    if (!wire->prepared[at] &&
        !expect_result(link, PQsendPrepare(wire->connection, name, statement->sql, count, types)))
        return false;
    wire->prepared[at] = statement->sql;
    return expect_result(link, PQsendQueryPrepared(wire->connection, name, count, values, lengths,
                                                   are_binary, true));
}

/* Statements with no Sync between them are one transaction, so a reader has its snapshot with no
 * BEGIN. The others sync after each batch, as only then does the server time their idleness. */
bool link_push(Link *link) {
    PGconn *connection = link->wire.connection;
    bool keeps_snapshot = link->role == ROLE_READER && link->wire.is_set_up;
    link->wire.batched = 0;
    return (keeps_snapshot ? PQsendFlushRequest(connection) || fail(link, NULL)
                           : expect_result(link, PQpipelineSync(connection))) &&
           flush(link);
}

static bool check_length(Task *task, size_t length) {
    return length < GIB - MIB ||
           task_fail(task, ERROR_TOO_LARGE, NULL,
                     "%s passes PostgreSQL's limit of 1G for one value", size_label(length).text);
}

bool link_send(Link *link, const Statement *statement) {
    Task *task = link->session.task;
    size_t length = STATEMENT_SIZE;
    for (size_t i = 0; i < MAX_PARAMETERS; i++)
        length += statement->parameters[i].bytes.length;
    bool is_long = length > LONG_PARAMETER;
    if (is_long && !(check_length(task, length) && budget_charge(task, length)))
        return give_up(link);
    link->wire.is_swollen |= is_long;
    link->wire.batched += length;
    bool done = enqueue(link, statement) && (link->wire.batched < BATCH_SIZE || link_push(link));
    if (is_long)
        budget_refund(task, length);
    return done && (link->wire.pending < MAX_PENDING || link_settle(link));
}

/* Takes over the result. */
static bool take_result(Link *link, PGresult *result) {
    ExecStatusType status = PQresultStatus(result);
    link->wire.pending--;
    if (status != PGRES_TUPLES_OK) {
        bool done =
            status == PGRES_COMMAND_OK || status == PGRES_PIPELINE_SYNC || fail(link, result);
        PQclear(result);
        return done;
    }
    PQclear(link->wire.rows);
    link->wire.rows = result;
    if (PQfnumber(result, "growth") == 0)
        link->progress.growth += integer_at(link, 0, 0);
    return true;
}

bool link_settle(Link *link) {
    PGconn *connection = link->wire.connection;
    if (link->wire.batched > 0 && !link_push(link))
        return false;
    while (link->wire.pending > 0) {
        while (PQisBusy(connection))
            if (!receive(link, POLLIN))
                return false;
        PGresult *result = PQgetResult(connection); /* NULL between statements */
        if (result ? !take_result(link, result)
                   : PQstatus(connection) == CONNECTION_BAD && !fail(link, NULL))
            return false;
    }
    link->progress.may_be_stale = false;
    link->progress.awaits = AWAITS_ROWS;
    return true;
}

/* A connection that died while it lay idle fails its first query, which is safe to repeat. */
static bool revive(Link *link) {
    if (!link->progress.may_be_stale || !link->progress.is_lost)
        return false;
    link->progress = (struct Progress){.locks = link->progress.locks};
    task_clear_error(link->session.task);
    return link_connect(link) && (link->role != ROLE_WRITER || turn_begin(link));
}

bool link_query(Link *link, const Statement *statement) {
    do {
        if (link_send(link, statement) && link_settle(link))
            return true;
    } while (revive(link));
    return false;
}

/* The next session collects the results, which come with its own. */
void link_reset(Link *link) {
    struct Wire *wire = &link->wire;
    PGconn *connection = wire->connection;
    bool is_kept = connection && wire->pending == 0 && !wire->is_swollen;
    if (is_kept && (link->role == ROLE_READER || PQtransactionStatus(connection) != PQTRANS_IDLE)) {
        bool rolls_back = link->role == ROLE_WRITER;
        wire->pending = 1 + rolls_back;
        is_kept = (!rolls_back ||
                   PQsendQueryParams(connection, "ROLLBACK", 0, NULL, NULL, NULL, NULL, true)) &&
                  PQpipelineSync(connection) && PQflush(connection) == 0;
    }
    PQclear(wire->rows);
    wire->rows = NULL;
    if (!is_kept)
        link_drop(link);
}
