#include "server/store/postgresql_internal.h"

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

/* Where to connect: lists of one length, or empty for what the URL says. */
typedef struct Hosts {
    char *names, *addresses, *ports;
} Hosts;

static bool start_connecting_to(Link *link, Hosts hosts) {
    PostgresStore *store = store_of(link);
    /* The URL overrides what comes before it. */
    const char *const settings[][2] = {
        {"fallback_application_name", link->role == ROLE_LISTENER ? "tensord listener" : "tensord"},
        {"target_session_attrs", "primary"}, /* a standby could serve stale reads */
        {"tcp_user_timeout", "10000"},
        {"dbname", store->options.location},
        {"host", hosts.names},
        {"hostaddr", hosts.addresses},
        {"port", hosts.ports},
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
    bool is_start_up = link->role == ROLE_LISTENER && store->closing_event < 0;
    if (is_start_up)
        store->settings = PQconninfo(connection);
    if (PQstatus(connection) != CONNECTION_BAD)
        return true;
    link->progress.is_refused =
        is_start_up && PQpingParams(names, values, true) == PQPING_NO_ATTEMPT;
    return fail_to_connect(link);
}

/* libpq tries the next host when one refuses, but would wait for ever for one that is frozen. So
 * each time that the listener gives up, every connection starts one further down the list. */
static bool start_connecting(Link *link) {
    const PostgresStore *store = store_of(link);
    size_t steps = store->silent_hosts;
    Hosts hosts = {rotated_setting(store->settings, "host", steps),
                   rotated_setting(store->settings, "hostaddr", steps),
                   rotated_setting(store->settings, "port", steps)};
    bool done = hosts.names && hosts.addresses && hosts.ports
                    ? start_connecting_to(link, hosts)
                    : fail_out_of_memory(link->session.task);
    free(hosts.names);
    free(hosts.addresses);
    free(hosts.ports);
    return done;
}

static bool give_up_host(Link *link) {
    if (link->role == ROLE_LISTENER) {
        store_of(link)->silent_hosts++;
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
            return give_up_host(link);
    }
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
