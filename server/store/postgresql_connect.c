#include "server/store/postgresql_internal.h"

#include <poll.h>
#include <stdio.h>

/* libpq quotes a URL that it cannot parse. And it would take a piece of a password that is not
 * encoded for the host, the port or the database, which its errors quote. */
static bool is_sound(const char *url) {
    if (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0)
        return false;
    const char *rest = strchr(url, '/') + 2, *at = strrchr(rest, '@');
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_fit = options && (!at || at == rest + strcspn(rest, "@/?"));
    for (const PQconninfoOption *option = options; is_fit && option->keyword; option++)
        if (option->val && strcmp(option->keyword, "port") == 0)
            is_fit = !option->val[strspn(option->val, "0123456789,")];
    PQconninfoFree(options);
    return is_fit;
}

bool check_url(const char *url) {
    if (is_sound(url))
        return true;
    fputs("tensord: cannot read the store's URL: expected "
          "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with libpq's parameters, and "
          "any @ / ? & = or % inside a part written as %40 %2F %3F %26 %3D or %25\n",
          stderr);
    return false;
}

bool is_refusal(const char *state) {
    /* A bad value, login, database, schema, and privilege or name. */
    static const char *const classes[] = {"22", "28", "3D", "3F", "42"};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (strncmp(state, classes[i], 2) == 0)
            return true;
    return false;
}

/* libpq gives a login's SQLSTATE only within a verbose message, as in "FATAL:  28P01: ...". */
static bool fail_to_connect(Link *link) {
    PGconn *connection = link->wire.connection;
    const char *message = PQerrorMessage(connection), *state = strstr(message, ":  ");
    link->progress.is_refused |=
        PQconnectionNeedsPassword(connection) || (state && is_refusal(state + 3));
    store_of(link)->asked_at = 0; /* it is not silent, so each request may try for itself */
    return task_fail(link->session.task, ERROR_STORE_UNAVAILABLE, NULL,
                     "cannot connect to PostgreSQL: %.*s", (int)strcspn(message, "\n"), message);
}

static void ignore_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

static bool start_connecting(Link *link) {
    /* The URL overrides what comes before it. A standby could serve stale reads, and SQL_ASCII has
     * the server convert no text. Only the ping heeds the last. */
    const char *const names[] = {"fallback_application_name",
                                 "target_session_attrs",
                                 "tcp_user_timeout",
                                 "dbname",
                                 "client_encoding",
                                 "connect_timeout",
                                 NULL};
    const char *const values[] = {link->role == ROLE_LISTENER ? "tensord listener" : "tensord",
                                  "primary",
                                  "10000",
                                  store_of(link)->options.location,
                                  "SQL_ASCII",
                                  "2",
                                  NULL};
    PGconn *connection = link->wire.connection = PQconnectStartParams(names, values, true);
    if (!connection)
        return fail_out_of_memory(link->session.task);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    if (PQstatus(connection) != CONNECTION_BAD)
        return true;
    bool is_start_up = link->role == ROLE_LISTENER && store_of(link)->closing_event < 0;
    link->progress.is_refused =
        is_start_up && PQpingParams(names, values, true) == PQPING_NO_ATTEMPT;
    return fail_to_connect(link);
}

static bool finish_connecting(Link *link) {
    PGconn *connection = link->wire.connection;
    for (PostgresPollingStatusType status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;
         status = PQconnectPoll(connection)) {
        if (status == PGRES_POLLING_FAILED)
            return fail_to_connect(link);
        if (!link_wait(link, status == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            return false;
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
