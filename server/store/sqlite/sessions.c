/* Sessions: the pool of connections, and beginning and ending their transactions. */
#include "server/store/sqlite/internal.h"

#include <assert.h>
#include <stdlib.h>

/* One of `count` connections, from the `first` on. */
static SqliteConnection *acquire(SqliteStore *store, size_t first, size_t count) {
    size_t last = first + count - 1;
    pthread_mutex_lock(&store->lock);
    size_t at = first;
    while (store->connections[at].is_busy) {
        if (at++ == last) {
            pthread_cond_wait(&store->connection_freed, &store->lock);
            at = first;
        }
    }
    store->connections[at].is_busy = true;
    pthread_mutex_unlock(&store->lock);
    return &store->connections[at];
}

void wait_for_readers(SqliteStore *store) {
    const SqliteConnection *readers = store->connections + 1;
    uint64_t awaited[SQLITE_READERS];
    pthread_mutex_lock(&store->lock);
    for (size_t i = 0; i < SQLITE_READERS; i++)
        awaited[i] = readers[i].release_count + readers[i].is_busy;
    for (size_t i = 0; i < SQLITE_READERS; i++)
        while (readers[i].release_count < awaited[i])
            pthread_cond_wait(&store->connection_freed, &store->lock);
    pthread_mutex_unlock(&store->lock);
}

/* A rollback may need memory. If it fails, the connection's next session tries again first. */
static bool roll_back(SqliteConnection *connection) {
    if (!sqlite3_get_autocommit(connection->db))
        query_unchecked(connection, "ROLLBACK");
    return sqlite3_get_autocommit(connection->db);
}

static void end_session(Session *session) {
    SqliteStore *store = (SqliteStore *)session->store;
    SqliteConnection *connection = (SqliteConnection *)session;
    roll_back(connection);
    if (connection->writes && session->task->failed && store->file >= 0)
        wal_recover_space(store);
    pthread_mutex_lock(&store->lock);
    assert(connection->is_busy);
    connection->is_busy = false;
    connection->release_count++;
    pthread_cond_broadcast(&store->connection_freed);
    pthread_mutex_unlock(&store->lock);
}

static Session *begin_on(SqliteStore *store, size_t first, size_t count, Task *task, bool writes) {
    if (!task_continues(task))
        return NULL;
    SqliteConnection *connection = acquire(store, first, count);
    connection->session = (Session){&store->store, task};
    connection->snapshot = record_cache_snapshot(store->record_cache);
    connection->writes = writes;
    connection->found_disk_full = false;
    if (writes)
        wal_keep_short(store);
    if ((roll_back(connection) || query_fail(connection)) &&
        query_finish(connection, query_start(connection, writes ? "BEGIN IMMEDIATE" : "BEGIN", ""),
                     NULL))
        return &connection->session;
    end_session(&connection->session);
    return NULL;
}

static Session *begin(Store *base, Task *task, bool writes) {
    SqliteStore *store = (SqliteStore *)base;
    return writes || store->file < 0 ? begin_on(store, 0, 1, task, writes)
                                     : begin_on(store, 1, SQLITE_READERS, task, false);
}

static Session *begin_lasting(Store *base, Task *task) {
    return begin_on((SqliteStore *)base, 1 + SQLITE_READERS, base->lasting_sessions, task, false);
}

static bool look_up_cached(Store *base, Task *task, const Use *uses, size_t count) {
    return record_cache_look_up(((SqliteStore *)base)->record_cache, task, uses, count);
}

static bool commit(Session *session) {
    SqliteStore *store = (SqliteStore *)session->store;
    SqliteConnection *connection = (SqliteConnection *)session;
    Task *task = session->task;
    assert(connection->writes && connection == store->connections);
    size_t bytes;
    bool done = count_stored(connection, &bytes) &&
                check_store_limit(session, store->max_bytes, store->store.stored_bytes, bytes) &&
                (store->file < 0 || file_reserve(store, connection));
    record_cache_advance(store->record_cache);
    if (done && !query_finish(connection, query_start(connection, "COMMIT", ""), NULL)) {
        done = false;
        /* The log may hold the whole transaction, and the next start would then find it. */
        if (sqlite3_extended_errcode(connection->db) == SQLITE_IOERR_FSYNC) {
            task_clear_error(task);
            task_record_error(
                task, ERROR_OUTCOME_UNKNOWN, NULL,
                "the disk failed during the commit, so the write may or may not last: "
                "read it back, or repeat it with the same Idempotency-Key");
        }
    }
    record_cache_advance(store->record_cache);
    if (done)
        store->store.stored_bytes = bytes;
    end_session(session);
    return done;
}

static void close_store(Store *base) {
    SqliteStore *store = (SqliteStore *)base;
    for (size_t i = COUNT_OF(store->connections); i-- > 0;) { /* the writer last, to checkpoint */
        for (size_t j = 0; j < MAX_STATEMENTS; j++)
            sqlite3_finalize(store->connections[i].prepared[j].statement);
        sqlite3_close(store->connections[i].db);
    }
    file_close(store);
    free(store->record_cache);
    free(store);
}

Store *sqlite_store_open(const StoreOptions *options) {
    SqliteStore *store = malloc(sizeof *store);
    if (!store)
        return NULL;
    *store = (SqliteStore){
        .store = {.begin = begin,
                  .begin_lasting = begin_lasting,
                  .look_up_cached = look_up_cached,
                  .commit = commit,
                  .abort = end_session,
                  .close = close_store},
        .max_bytes = options->max_bytes,
        .file = -1,
        .wal = {.file = -1},
        .record_cache = record_cache_create(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .connection_freed = PTHREAD_COND_INITIALIZER,
    };
    set_sqlite_operations(&store->store);
    if (store->record_cache && file_open(store, options))
        return &store->store;
    close_store(&store->store);
    return NULL;
}
