/* How long to wait for the database.
 *
 * A request cannot tell a slow statement from a frozen server, but the listener can: it pings
 * several times a second. Once a ping goes unanswered, every request gives up at once. */
#include "core/base/clock.h"
#include "server/store/postgresql/internal.h"

#include <math.h>
#include <poll.h>

/* In seconds. */
#define POLL_INTERVAL 0.02
#define MAX_SILENCE 5.0
#define LONG_LOCK_WAIT 1.0

static bool fail_silent(Task *task, double seconds) {
    return task_fail(task, ERROR_STORE_UNAVAILABLE, NULL,
                     "PostgreSQL has not answered for %.1f seconds: nothing was changed", seconds);
}

/* The timeout of the listener's task bounds each silence. */
static bool listener_continues(PostgresConnection *connection, double waited) {
    PostgresStore *store = store_of(connection);
    Task *task = connection->session.task;
    atomic_compare_exchange_strong(&store->pinged_at, &(double){0}, clock_seconds());
    return (!store->is_closing && waited < task->timeout) || fail_silent(task, waited);
}

static bool continues_after(PostgresConnection *connection, double waited) {
    if (connection->role == ROLE_LISTENER)
        return listener_continues(connection, waited);
    PostgresStore *store = store_of(connection);
    Task *task = connection->session.task;
    double timeout = task->timeout > 0 ? task->timeout : INFINITY;
    double max_wait = fmin(MAX_SILENCE, timeout / 2);
    double pinged_at = store->pinged_at, now = clock_seconds();
    if (pinged_at > 0 && now - pinged_at > max_wait)
        return fail_silent(task, now - pinged_at);
    if (waited > max_wait && connection->backend.outages != store->outages)
        return fail_silent(task, waited); /* the listener may now be hearing another server */

    bool awaits_locks = connection->progress.awaits == AWAITS_LOCKS;
    if (awaits_locks && waited > LONG_LOCK_WAIT)
        store->is_blocked = true;
    bool is_stalled = !awaits_locks && waited > max_wait;
    bool outlasts_deadline = connection->session.only_deletes ||
                             (connection->progress.awaits == AWAITS_COMMIT && !is_stalled);
    if (outlasts_deadline && !task->is_abandoned)
        return true;

    /* Only some connections may hang. Those queued behind them are then no more to blame. */
    if (now + 2 * POLL_INTERVAL > task->started + timeout) {
        if (is_stalled)
            store->stalled_at = now;
        if (now - store->stalled_at < max_wait)
            return fail_silent(task, fmax(waited, max_wait));
    }
    return task_continues(task);
}

bool postgres_continues(PostgresConnection *connection) {
    return continues_after(connection, 0);
}

bool postgres_wait(PostgresConnection *connection, short events) {
    struct pollfd socket = {PQsocket(connection->backend.pg), events, 0};
    for (double start = clock_seconds(); poll(&socket, 1, (int)(1000 * POLL_INTERVAL)) <= 0;)
        if (!continues_after(connection, clock_seconds() - start))
            return false;
    if (socket.revents & POLLIN)
        store_of(connection)->pinged_at = 0;
    return true;
}
