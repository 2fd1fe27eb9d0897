#include "server/store/postgresql/internal.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

bool is_permanent_error(const char *state) {
    /* A bad value, login, database, schema, and privilege or name. */
    static const char *const classes[] = {"22", "28", "3D", "3F", "42"};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strncmp(state, classes[i], 2) == 0)
            return true;
    return false;
}

/* libpq's message has a line for each host that it tried, among hints and source positions. */
static void join_reasons(const char *message, char *reasons, size_t size) {
    size_t used = 0;
    for (const char *line = message; *line && used < size; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        if (*line != '\t' && strncmp(line, "LOCATION:", 9) != 0)
            used += (size_t)snprintf(reasons + used, size - used, "%s%.*s", used ? "; " : "",
                                     length, line);
        line += length;
    }
}

/* libpq gives a login's SQLSTATE only within a verbose message, as in "FATAL:  28P01: ...". */
static bool fail_to_connect(PostgresConnection *connection) {
    PGconn *pg = connection->backend.pg;
    Task *task = connection->session.task;
    const char *message = PQerrorMessage(pg), *state = strstr(message, ":  ");
    connection->progress.failed_permanently |=
        PQconnectionNeedsPassword(pg) || (state && is_permanent_error(state + 3));
    store_of(connection)->pinged_at = 0; /* it is not silent, so each request may try for itself */
    char reasons[sizeof task->error.detail] = "";
    join_reasons(message, reasons, sizeof reasons);
    return task_fail(task, ERROR_STORE_UNAVAILABLE, NULL, "cannot connect to PostgreSQL: %s",
                     reasons);
}

static void ignore_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

/* Empty lists leave it to the URL. */
static bool start_connecting_to(PostgresConnection *connection,
                                char *const lists[static ADDRESS_PARTS]) {
    PostgresStore *store = store_of(connection);
    /* The URL overrides what comes before it. */
    const char *const settings[][2] = {
        {"fallback_application_name",
         connection->role == ROLE_LISTENER ? "tensord listener" : "tensord"},
        {"target_session_attrs", "primary"}, /* a standby could serve stale reads */
        {"tcp_user_timeout", "10000"},
        {"dbname", store->options.location},
        {"host", lists[ADDRESS_HOST]},
        {"hostaddr", lists[ADDRESS_IP]},
        {"port", lists[ADDRESS_PORT]},
        {"client_encoding", "SQL_ASCII"}, /* so the server converts no text */
        {"connect_timeout", "2"},         /* which only the ping heeds */
    };
    const char *names[COUNT_OF(settings) + 1] = {0}, *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        names[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    PGconn *pg = connection->backend.pg = PQconnectStartParams(names, values, true);
    if (!pg)
        return fail_out_of_memory(connection->session.task);
    PQsetNoticeProcessor(pg, ignore_notice, NULL);
    PQsetErrorVerbosity(pg, PQERRORS_VERBOSE);
    bool is_first = connection->role == ROLE_LISTENER && !store->conninfo;
    if (is_first && (store->conninfo = PQconninfo(pg)))
        addresses_refresh(store);
    if (PQstatus(pg) != CONNECTION_BAD)
        return true;
    connection->progress.failed_permanently =
        is_first && PQpingParams(names, values, true) == PQPING_NO_ATTEMPT;
    return fail_to_connect(connection);
}

static bool start_connecting(PostgresConnection *connection) {
    PostgresStore *store = store_of(connection);
    if (connection->role == ROLE_LISTENER && store->conninfo)
        addresses_refresh(store);
    char *lists[ADDRESS_PARTS];
    bool done = addresses_join(store, lists) ? start_connecting_to(connection, lists)
                                             : fail_out_of_memory(connection->session.task);
    for (size_t part = 0; part < ADDRESS_PARTS; part++)
        free(lists[part]);
    return done;
}

static bool give_up_address(PostgresConnection *connection) {
    if (connection->role == ROLE_LISTENER) {
        addresses_move(store_of(connection), connection->backend.pg, TO_BACK);
        store_of(connection)->outages++;
    }
    return false;
}

static bool finish_connecting(PostgresConnection *connection) {
    PGconn *pg = connection->backend.pg;
    for (PostgresPollingStatusType status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;
         status = PQconnectPoll(pg)) {
        if (status == PGRES_POLLING_FAILED)
            return fail_to_connect(connection);
        if (!postgres_wait(connection, status == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            return give_up_address(connection);
    }
    if (connection->role == ROLE_LISTENER)
        addresses_move(store_of(connection), pg, TO_FRONT);
    return (PQsetnonblocking(pg, true) == 0 && PQenterPipelineMode(pg)) ||
           fail_to_connect(connection);
}

bool postgres_connect(PostgresConnection *connection) {
    connection->backend.outages = store_of(connection)->outages;
    connection->backend.is_set_up = start_connecting(connection) && finish_connecting(connection) &&
                                    postgres_set_up(connection);
    if (!connection->backend.is_set_up)
        postgres_disconnect(connection);
    return connection->backend.is_set_up;
}
