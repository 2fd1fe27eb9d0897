/* Sessions: lending out the connections. Readers and writers each have their own, and there is one
 * for each thread, so neither waits for the other. */
#include "core/base/digest.h"
#include "server/store/postgresql/internal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Link *borrow(PostgresStore *store, Role role) {
    Link *first = store->links + (role == ROLE_READER ? 0 : store->store.readers), *link = first;
    Link *end = first + (role == ROLE_READER ? store->store.readers : store->store.writers);
    pthread_mutex_lock(&store->lock);
    while (link->is_busy) {
        if (++link == end) {
            pthread_cond_wait(&store->link_freed, &store->lock);
            link = first;
        }
    }
    link->is_busy = true;
    pthread_mutex_unlock(&store->lock);
    return link;
}

static void give_back(Link *link) {
    PostgresStore *store = store_of(link);
    pthread_mutex_lock(&store->lock);
    link->is_busy = false;
    pthread_cond_broadcast(&store->link_freed);
    pthread_mutex_unlock(&store->lock);
}

static void end_session(Session *session) {
    link_reset((Link *)session);
    give_back((Link *)session);
}

static Link *begin_as(PostgresStore *store, Task *task, Role role) {
    Link *link = borrow(store, role);
    /* What cut the listener off may have cut this too, and left no sign. */
    if (link->wire.outages != store->outages)
        link_drop(link);
    link->session.task = task;
    link->session.only_deletes = false;
    link->progress = (struct Progress){.may_be_stale = link->wire.connection != NULL};
    if (link_continues(link) && (link->wire.connection || link_connect(link)))
        return link;
    give_back(link);
    return NULL;
}

static Session *begin_locked(Store *base, Task *task, Parameter locks) {
    Link *link = begin_as((PostgresStore *)base, task, ROLE_WRITER);
    if (!link)
        return NULL;
    link->progress.locks = locks;
    if (turn_begin(link))
        return &link->session;
    end_session(&link->session);
    return NULL;
}

static Session *begin_turn(Store *base, Task *task, const Use *uses, size_t count) {
    Parameter locks = {TYPE_NONE};
    return count > MAX_LOCKS || encode_uses(task, uses, count, &locks)
               ? begin_locked(base, task, locks)
               : NULL;
}

static Session *begin(Store *base, Task *task, bool writes) {
    return writes ? begin_locked(base, task, (Parameter){TYPE_NONE})
                  : (Session *)begin_as((PostgresStore *)base, task, ROLE_READER);
}

static bool commit(Session *session) {
    bool done = turn_commit((Link *)session);
    end_session(session);
    return done;
}

static void close_store(Store *base) {
    PostgresStore *store = (PostgresStore *)base;
    listener_stop(store);
    for (size_t i = 0; i < base->readers + base->writers; i++)
        link_drop(&store->links[i]);
    PQconninfoFree(store->settings);
    free(store->addresses.items);
    free(store);
}

Store *postgresql_store_open(const StoreOptions *options) {
    if (options->connections < POSTGRESQL_FEWEST_CONNECTIONS) {
        fprintf(stderr,
                "tensord: --store-connections is %zu: expected at least %d, which is one each to "
                "read, to write and to listen\n",
                options->connections, POSTGRESQL_FEWEST_CONNECTIONS);
        return NULL;
    }
    size_t count = options->connections - 1, readers = count / 2;
    PostgresStore *store =
        check_url(options->location) ? malloc(sizeof *store + count * sizeof(Link)) : NULL;
    if (!store)
        return NULL;
    *store = (PostgresStore){
        .store = {.begin = begin,
                  .begin_turn = begin_turn,
                  .commit = commit,
                  .abort = end_session,
                  .close = close_store,
                  .readers = readers,
                  .writers = count - readers,
                  .observer = options->observer},
        .options = *options,
        .stalled_at = -INFINITY,
        .signature = random_token(),
        .closing_event = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .link_freed = PTHREAD_COND_INITIALIZER,
    };
    set_postgresql_operations(&store->store);
    for (size_t i = 0; i < count; i++)
        store->links[i] = (Link){{&store->store}, i < readers ? ROLE_READER : ROLE_WRITER};
    if (listener_start(store))
        return &store->store;
    close_store(&store->store);
    return NULL;
}
