/* How long to wait for the database.
 *
 * A request cannot tell a slow statement from a frozen server, but the listener can: it asks for
 * nothing, several times a second. Once that goes unanswered, every request gives up at once. */
#include "core/base/clock.h"
#include "server/store/postgresql/internal.h"

#include <math.h>
#include <poll.h>

/* In seconds. */
#define SLICE 0.02
#define MAX_SILENCE 5.0
#define LONG_LOCK_WAIT 1.0

static bool fail_silent(Task *task, double seconds) {
    return task_fail(task, ERROR_STORE_UNAVAILABLE, NULL,
                     "PostgreSQL has not answered for %.1f seconds: nothing was changed", seconds);
}

/* Its task's timeout bounds each silence. */
static bool listener_continues(Link *link, double waited) {
    PostgresStore *store = store_of(link);
    Task *task = link->session.task;
    atomic_compare_exchange_strong(&store->asked_at, &(double){0}, clock_seconds());
    return (!store->is_closing && waited < task->timeout) || fail_silent(task, waited);
}

static bool continues_after(Link *link, double waited) {
    if (link->role == ROLE_LISTENER)
        return listener_continues(link, waited);
    PostgresStore *store = store_of(link);
    Task *task = link->session.task;
    double timeout = task->timeout > 0 ? task->timeout : INFINITY;
    double patience = fmin(MAX_SILENCE, timeout / 2);
    double asked_at = store->asked_at, now = clock_seconds();
    if (asked_at > 0 && now - asked_at > patience)
        return fail_silent(task, now - asked_at);
    if (waited > patience && link->wire.outages != store->outages)
        return fail_silent(task, waited); /* the listener may now be hearing another server */

    bool awaits_locks = link->progress.awaits == AWAITS_LOCKS;
    if (awaits_locks && waited > LONG_LOCK_WAIT)
        store->is_blocked = true;
    bool is_stalled = !awaits_locks && waited > patience;
    bool outlasts_deadline =
        link->session.only_deletes || (link->progress.awaits == AWAITS_COMMIT && !is_stalled);
    if (outlasts_deadline && !task->is_abandoned)
        return true;

    /* Only some connections may hang. Those queued behind them are then no more to blame. */
    if (now + 2 * SLICE > task->started + timeout) {
        if (is_stalled)
            store->stalled_at = now;
        if (now - store->stalled_at < patience)
            return fail_silent(task, fmax(waited, patience));
    }
    return task_continues(task);
}

bool link_continues(Link *link) {
    return continues_after(link, 0);
}

bool link_wait(Link *link, short events) {
    struct pollfd socket = {PQsocket(link->wire.connection), events, 0};
    for (double start = clock_seconds(); poll(&socket, 1, (int)(1000 * SLICE)) <= 0;)
        if (!continues_after(link, clock_seconds() - start))
            return false;
    if (socket.revents & POLLIN)
        store_of(link)->asked_at = 0;
    return true;
}
