/* The thread that hears of other replicas' commits, and finds out whether the database is there.
 *
 * A notification is "KIND SENDER_ID NAME" for a record, or "0 BYTES" for the store's new size. */
#include "core/base/clock.h"
#include "server/store/postgresql/internal.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* In seconds. The limits are on one silence. */
#define PING_INTERVAL 0.2
#define PING_LIMIT 2.0
#define CONNECT_LIMIT 5.0

static void start_timed_step(PostgresConnection *connection, double limit) {
    task_start(connection->session.task, NULL, limit);
    connection->progress = (struct Progress){0};
}

static bool subscribe(PostgresConnection *connection) {
    start_timed_step(connection, CONNECT_LIMIT);
    if (!postgres_connect(connection) ||
        !postgres_send(connection, SQL("DO $$ BEGIN EXECUTE 'LISTEN ' || " CHANNEL "; END $$")) ||
        !postgres_query(connection, SQL("SELECT bytes FROM tensord_totals")))
        return false;
    connection->session.store->stored_bytes = (size_t)integer_at(connection, 0, 0);
    return true;
}

static void handle_notification(PostgresStore *store, char *notification) {
    long kind = strtol(notification, &notification, 10);
    uint64_t number = (uint64_t)strtoll(notification, &notification, 10);
    if (kind == 0)
        store->store.stored_bytes = number;
    else if ((kind == RECORD_VARIABLE || kind == RECORD_GRAPH) && number != store->sender_id &&
             *notification == ' ')
        store_notify(&store->store, (RecordKind)kind, notification + 1);
}

/* Sends a bare Sync, which runs no statement, unless a writer may be behind a stuck lock. */
static bool ping(PostgresConnection *connection) {
    start_timed_step(connection, PING_LIMIT);
    return atomic_exchange(&store_of(connection)->is_blocked, false)
               ? terminate_stuck_lock_holders(connection)
               : postgres_end_batch(connection) && postgres_collect(connection);
}

/* Waits for at most one ping's interval. With no connection, it only pauses. */
static void await_notification(PostgresStore *store) {
    struct pollfd events[] = {{store->closing_event, POLLIN, 0},
                              {PQsocket(store->listener.backend.pg), POLLIN, 0}};
    poll(events, COUNT_OF(events), (int)(1000 * PING_INTERVAL));
}

static void listen_until_lost(PostgresStore *store) {
    PostgresConnection *connection = &store->listener;
    PGconn *pg = connection->backend.pg;
    for (double last_ping = 0; !store->is_closing && PQconsumeInput(pg);
         await_notification(store)) {
        if (clock_seconds() - last_ping >= PING_INTERVAL) {
            last_ping = clock_seconds();
            if (!ping(connection))
                break;
        }
        for (PGnotify *notification; (notification = PQnotifies(pg)); PQfreemem(notification))
            handle_notification(store, notification->extra);
    }
    postgres_disconnect(connection);
    store->outages++;
}

static void *keep_listening(void *argument) {
    PostgresStore *store = argument;
    PostgresConnection *connection = &store->listener;
    Task task;
    connection->session.task = &task;
    while (!store->is_closing) {
        if (connection->backend.pg)
            listen_until_lost(store);
        else if (subscribe(connection))
            store_notify(&store->store, RECORD_VARIABLE, NULL);
        else
            await_notification(store);
    }
    connection->session.task = NULL;
    return NULL;
}

/* Each silent address counts as an outage, and the next try starts with another. */
static bool subscribe_anywhere(PostgresStore *store) {
    for (unsigned tries = 1; !subscribe(&store->listener); tries++)
        if (store->outages < tries || tries >= store->addresses.count)
            return false;
    return true;
}

static bool connect_at_start(PostgresStore *store) {
    PostgresConnection *connection = &store->listener;
    Task task;
    connection->session.task = &task;
    bool is_connected = subscribe_anywhere(store);
    connection->session.task = NULL;
    if (is_connected)
        return true;
    bool may_start = !store->options.must_answer && !connection->progress.failed_permanently;
    fprintf(stderr, "tensord: %s: %s\n",
            may_start ? "starting without the store, until it answers" : "cannot use the store",
            task.error.detail);
    return may_start;
}

bool listener_start(PostgresStore *store) {
    store->listener = (PostgresConnection){{&store->store}, ROLE_LISTENER};
    if (!connect_at_start(store))
        return false;
    store->closing_event = eventfd(0, EFD_CLOEXEC);
    if (store->closing_event >= 0) {
        if (pthread_create(&store->thread, NULL, keep_listening, store) == 0)
            return true;
        close(store->closing_event);
        store->closing_event = -1;
    }
    fputs("tensord: the system refused to start the store's thread\n", stderr);
    return false;
}

void listener_stop(PostgresStore *store) {
    if (store->closing_event >= 0) {
        store->is_closing = true;
        eventfd_write(store->closing_event, 1);
        pthread_join(store->thread, NULL);
        close(store->closing_event);
    }
    postgres_disconnect(&store->listener);
}
