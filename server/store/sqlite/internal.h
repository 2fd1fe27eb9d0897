/* What the files of the SQLite store share. */
#pragma once

#include "core/state/store.h"
#include "server/store/sqlite.h"
#include "server/store/sqlite/record_cache.h"

#include <pthread.h>
#include <sqlite3.h>

#define PAGE_SIZE 8192

enum { MAX_STATEMENTS = 24, BUSY_MILLISECONDS = 2000 };

/* A connection, and the session that has acquired it. */
typedef struct SqliteConnection {
    Session session; /* first, so that a Session * is a Connection * */
    sqlite3 *db;
    bool is_busy;           /* under the store's lock */
    uint64_t release_count; /* under the store's lock */
    bool writes, found_disk_full;
    uint64_t snapshot; /* the record cache's number when the session began */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_STATEMENTS];
} SqliteConnection;

/* The write-ahead log. It belongs to whoever has acquired the writer. */
typedef struct Wal {
    int file;      /* or -1 */
    int frames;    /* its length in pages, as of the last commit */
    int pinned_at; /* how many had been copied when a reader last kept it from starting again */
} Wal;

typedef struct SqliteStore {
    Store store; /* first, so that a Store * is a SqliteStore * */
    size_t max_bytes;
    int file; /* holds the flock; -1 in memory */
    Wal wal;
    RecordCache *record_cache;

    pthread_mutex_t lock;
    pthread_cond_t connection_freed;

    /* The first alone writes, and alone is in memory. */
    SqliteConnection connections[1 + SQLITE_READERS + SQLITE_LASTING_READERS];
} SqliteStore;

/* sessions.c: waits for each reader that is open now to end, but for the lasting ones. New ones may
 * begin meanwhile. */
void wait_for_readers(SqliteStore *store);

/* query.c. `sql` is a string literal, whose statement is kept. Each letter of `types` takes
 * an argument: i an int64_t, t a string, b a Text. */
sqlite3_stmt *query_start(SqliteConnection *connection, const char *sql, const char *types, ...);

/* query.c: whether there is another row. Ask the task whether it ended or failed. Accepts
 * NULL. */
bool query_next(SqliteConnection *connection, sqlite3_stmt *statement);

/* query.c: runs a statement to its end. `*result`, unless NULL, is its last row's first
 * column. */
bool query_finish(SqliteConnection *connection, sqlite3_stmt *statement, int64_t *result);

/* query.c: runs any number of statements, and keeps none. */
bool query_script(SqliteConnection *connection, const char *sql);

/* query.c: runs a statement even if the task has failed, and records no failure. */
void query_unchecked(SqliteConnection *connection, const char *sql);

/* query.c: records the connection's last error in its task. */
bool query_fail(SqliteConnection *connection);
bool query_fail_disk_full(SqliteConnection *connection);

/* tables.c: sets the operations on records and chunks. */
void set_sqlite_operations(Store *store);

/* tables.c: the bytes of all records and chunks, as the connection sees them. */
bool count_stored(SqliteConnection *connection, size_t *bytes);

/* file.c: checks, locks and opens the file, and creates or migrates its tables. Prints why it
 * fails. */
bool file_open(SqliteStore *store, const StoreOptions *options);

/* file.c: call it after closing the connections, as closing a file drops SQLite's locks on it. */
void file_close(SqliteStore *store);

/* file.c: makes the file as long as the writing session's commit will need. */
bool file_reserve(SqliteStore *store, SqliteConnection *writer);

/* wal.c: takes over the checkpoints of a file whose writer is connected. */
bool wal_open(SqliteStore *store);

/* wal.c: has the disk set aside the space that a delete needs. */
void wal_reserve(const Wal *wal);

/* wal.c: before a write, lets a long log start again. It may wait for our readers. */
void wal_keep_short(SqliteStore *store);

/* wal.c: after a write that failed, gives back what it took in the log. */
void wal_recover_space(SqliteStore *store);
