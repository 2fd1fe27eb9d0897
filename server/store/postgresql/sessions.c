/* Sessions: the pool of connections. Readers and writers each have their own, and there is one
 * for each thread, so neither waits for the other. */
#include "core/base/digest.h"
#include "server/store/postgresql/internal.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static PostgresConnection *acquire(PostgresStore *store, Role role) {
    assert(role != ROLE_LISTENER);
    PostgresConnection *first = store->connections, *end = first + store->store.readers;
    if (role == ROLE_WRITER) {
        first = end;
        end += store->store.writers;
    }
    PostgresConnection *connection = first;
    pthread_mutex_lock(&store->lock);
    while (connection->is_busy) {
        if (++connection == end) {
            pthread_cond_wait(&store->connection_freed, &store->lock);
            connection = first;
        }
    }
    connection->is_busy = true;
    pthread_mutex_unlock(&store->lock);
    return connection;
}

static void release(PostgresConnection *connection) {
    PostgresStore *store = store_of(connection);
    pthread_mutex_lock(&store->lock);
    assert(connection->is_busy);
    connection->is_busy = false;
    pthread_cond_broadcast(&store->connection_freed);
    pthread_mutex_unlock(&store->lock);
}

static void end_session(Session *session) {
    postgres_reset((PostgresConnection *)session);
    release((PostgresConnection *)session);
}

static PostgresConnection *begin_as(PostgresStore *store, Task *task, Role role) {
    PostgresConnection *connection = acquire(store, role);
    /* What cut the listener off may have cut this too, and left no sign. */
    if (connection->backend.outages != store->outages)
        postgres_disconnect(connection);
    connection->session.task = task;
    connection->session.only_deletes = false;
    connection->progress = (struct Progress){.may_be_stale = connection->backend.pg != NULL};
    if (postgres_continues(connection) && (connection->backend.pg || postgres_connect(connection)))
        return connection;
    release(connection);
    return NULL;
}

static Session *begin_writer(Store *base, Task *task, SqlParameter locks) {
    PostgresConnection *connection = begin_as((PostgresStore *)base, task, ROLE_WRITER);
    if (!connection)
        return NULL;
    connection->progress.locks = locks;
    if (locking_begin(connection))
        return &connection->session;
    end_session(&connection->session);
    return NULL;
}

static Session *begin_locking(Store *base, Task *task, const Use *uses, size_t count) {
    SqlParameter locks = {TYPE_NONE};
    return count > MAX_LOCKS || encode_uses(task, uses, count, &locks)
               ? begin_writer(base, task, locks)
               : NULL;
}

static Session *begin(Store *base, Task *task, bool writes) {
    return writes ? begin_writer(base, task, (SqlParameter){TYPE_NONE})
                  : (Session *)begin_as((PostgresStore *)base, task, ROLE_READER);
}

static Session *begin_lasting(Store *base, Task *task) {
    return begin(base, task, false);
}

static bool commit(Session *session) {
    bool done = locking_commit((PostgresConnection *)session);
    end_session(session);
    return done;
}

static void close_store(Store *base) {
    PostgresStore *store = (PostgresStore *)base;
    listener_stop(store);
    for (size_t i = 0; i < base->readers + base->writers; i++)
        postgres_disconnect(&store->connections[i]);
    PQconninfoFree(store->conninfo);
    free(store->addresses.items);
    free(store);
}

Store *postgresql_store_open(const StoreOptions *options) {
    if (options->connections < POSTGRESQL_MIN_CONNECTIONS) {
        fprintf(stderr,
                "tensord: --store-connections is %zu: expected at least %d, which is one each to "
                "read, to write and to listen\n",
                options->connections, POSTGRESQL_MIN_CONNECTIONS);
        return NULL;
    }
    size_t count = options->connections - 1, readers = count / 2;
    PostgresStore *store = check_url(options->location)
                               ? malloc(sizeof *store + count * sizeof(PostgresConnection))
                               : NULL;
    if (!store)
        return NULL;
    *store = (PostgresStore){
        .store = {.begin = begin,
                  .begin_locking = begin_locking,
                  .try_locks = locking_try,
                  .begin_lasting = begin_lasting,
                  .commit = commit,
                  .abort = end_session,
                  .close = close_store,
                  .readers = readers,
                  .writers = count - readers,
                  .lasting_sessions = max_size(readers - 1, 1),
                  .observer = options->observer},
        .options = *options,
        .stalled_at = -INFINITY,
        .sender_id = random_token(),
        .closing_event = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .connection_freed = PTHREAD_COND_INITIALIZER,
    };
    set_postgresql_operations(&store->store);
    for (size_t i = 0; i < count; i++)
        store->connections[i] =
            (PostgresConnection){{&store->store}, i < readers ? ROLE_READER : ROLE_WRITER};
    if (listener_start(store))
        return &store->store;
    close_store(&store->store);
    return NULL;
}
