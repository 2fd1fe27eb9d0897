#include "server/store/postgresql/internal.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

bool is_refusal(const char *state) {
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
static bool fail_to_connect(Link *link) {
    PGconn *connection = link->wire.connection;
    Task *task = link->session.task;
    const char *message = PQerrorMessage(connection), *state = strstr(message, ":  ");
    link->progress.is_refused |=
        PQconnectionNeedsPassword(connection) || (state && is_refusal(state + 3));
    store_of(link)->asked_at = 0; /* it is not silent, so each request may try for itself */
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
static bool start_connecting_to(Link *link, char *const lists[static ADDRESS_PARTS]) {
    PostgresStore *store = store_of(link);
    /* The URL overrides what comes before it. */
    const char *const settings[][2] = {
        {"fallback_application_name", link->role == ROLE_LISTENER ? "tensord listener" : "tensord"},
        {"target_session_attrs", "primary"}, /* a standby could serve stale reads */
        {"tcp_user_timeout", "10000"},
        {"dbname", store->options.location},
        {"host", lists[ADDRESS_HOST]},
        {"hostaddr", lists[ADDRESS_NUMBER]},
        {"port", lists[ADDRESS_PORT]},
        {"client_encoding", "SQL_ASCII"}, /* so the server converts no text */
        {"connect_timeout", "2"},         /* which only the ping heeds */
    };
    const char *names[COUNT_OF(settings) + 1] = {0}, *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        names[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    PGconn *connection = link->wire.connection = PQconnectStartParams(names, values, true);
    if (!connection)
        return fail_out_of_memory(link->session.task);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    bool is_first = link->role == ROLE_LISTENER && !store->settings;
    if (is_first && (store->settings = PQconninfo(connection)))
        addresses_refresh(store);
    if (PQstatus(connection) != CONNECTION_BAD)
        return true;
    link->progress.is_refused = is_first && PQpingParams(names, values, true) == PQPING_NO_ATTEMPT;
    return fail_to_connect(link);
}

static bool start_connecting(Link *link) {
    PostgresStore *store = store_of(link);
    if (link->role == ROLE_LISTENER && store->settings)
        addresses_refresh(store);
    char *lists[ADDRESS_PARTS];
    bool done = addresses_join(store, lists) ? start_connecting_to(link, lists)
                                             : fail_out_of_memory(link->session.task);
    for (size_t part = 0; part < ADDRESS_PARTS; part++)
        free(lists[part]);
    return done;
}

static bool give_up_address(Link *link) {
    if (link->role == ROLE_LISTENER) {
        addresses_move(store_of(link), link->wire.connection, TO_BACK);
        store_of(link)->outages++;
    }
    return false;
}

static bool finish_connecting(Link *link) {
    PGconn *connection = link->wire.connection;
    for (PostgresPollingStatusType status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;
         status = PQconnectPoll(connection)) {
        if (status == PGRES_POLLING_FAILED)
            return fail_to_connect(link);
        if (!link_wait(link, status == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            return give_up_address(link);
    }
    if (link->role == ROLE_LISTENER)
        addresses_move(store_of(link), connection, TO_FRONT);
    return (PQsetnonblocking(connection, true) == 0 && PQenterPipelineMode(connection)) ||
           fail_to_connect(link);
}

bool link_connect(Link *link) {
    link->wire.outages = store_of(link)->outages;
    link->wire.is_set_up = start_connecting(link) && finish_connecting(link) && link_set_up(link);
    if (!link->wire.is_set_up)
        link_drop(link);
    return link->wire.is_set_up;
}
