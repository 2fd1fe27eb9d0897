/* The thread that hears of other replicas' commits, and finds out whether the database is there.
 *
 * A piece of news is "KIND SIGNATURE NAME" for a record, or "0 BYTES" for the store's new size. */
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

static void begin_errand(Link *link, double limit) {
    task_start(link->session.task, NULL, limit);
    link->progress = (struct Progress){0};
}

static bool subscribe(Link *link) {
    begin_errand(link, CONNECT_LIMIT);
    if (!link_connect(link) ||
        !link_send(link, SQL("DO $$ BEGIN EXECUTE 'LISTEN ' || " CHANNEL "; END $$")) ||
        !link_query(link, SQL("SELECT bytes FROM tensord_totals")))
        return false;
    link->session.store->stored_bytes = (size_t)integer_at(link, 0, 0);
    return true;
}

static void pass_on(PostgresStore *store, char *news) {
    long kind = strtol(news, &news, 10);
    uint64_t number = (uint64_t)strtoll(news, &news, 10);
    if (kind == 0)
        store->store.stored_bytes = number;
    else if ((kind == RECORD_VARIABLE || kind == RECORD_GRAPH) && number != store->signature &&
             *news == ' ')
        store_notify(&store->store, (RecordKind)kind, news + 1);
}

/* A bare Sync, which runs no statement. */
static bool ping(Link *link) {
    begin_errand(link, PING_LIMIT);
    return atomic_exchange(&store_of(link)->is_blocked, false)
               ? end_stuck_turns(link)
               : link_push(link) && link_settle(link);
}

/* With no connection, this only pauses. */
static void await_news(PostgresStore *store) {
    struct pollfd events[] = {{store->closing_event, POLLIN, 0},
                              {PQsocket(store->listener.wire.connection), POLLIN, 0}};
    poll(events, COUNT_OF(events), (int)(1000 * PING_INTERVAL));
}

static void listen_until_lost(PostgresStore *store) {
    Link *link = &store->listener;
    PGconn *connection = link->wire.connection;
    for (double pinged_at = 0; !store->is_closing && PQconsumeInput(connection);
         await_news(store)) {
        if (clock_seconds() - pinged_at >= PING_INTERVAL) {
            pinged_at = clock_seconds();
            if (!ping(link))
                break;
        }
        for (PGnotify *news; (news = PQnotifies(connection)); PQfreemem(news))
            pass_on(store, news->extra);
    }
    link_drop(link);
    store->outages++;
}

static void *keep_listening(void *argument) {
    PostgresStore *store = argument;
    Link *link = &store->listener;
    Task task;
    link->session.task = &task;
    while (!store->is_closing) {
        if (link->wire.connection)
            listen_until_lost(store);
        else if (subscribe(link))
            store_notify(&store->store, RECORD_VARIABLE, NULL);
        else
            await_news(store);
    }
    link->session.task = NULL;
    return NULL;
}

/* Each silent address counts as an outage, and the next try starts with another. */
static bool subscribe_anywhere(PostgresStore *store) {
    for (unsigned tries = 1; !subscribe(&store->listener); tries++)
        if (store->outages < tries || tries >= store->addresses.count)
            return false;
    return true;
}

static bool try_first(PostgresStore *store) {
    Link *link = &store->listener;
    Task task;
    link->session.task = &task;
    bool is_connected = subscribe_anywhere(store);
    link->session.task = NULL;
    if (is_connected)
        return true;
    bool goes_on = !store->options.must_answer && !link->progress.is_refused;
    fprintf(stderr, "tensord: %s: %s\n",
            goes_on ? "starting without the store, until it answers" : "cannot use the store",
            task.error.detail);
    return goes_on;
}

bool listener_start(PostgresStore *store) {
    store->listener = (Link){{&store->store}, ROLE_LISTENER};
    if (!try_first(store))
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
    link_drop(&store->listener);
}
