/* What the files of the SQLite store share. */
#pragma once

#include "core/state/store.h"
#include "server/store/sqlite.h"
#include "server/store/sqlite/record_cache.h"

#include <pthread.h>
#include <sqlite3.h>

#define PAGE_SIZE 8192
#define SQL_NUMBER(macro) SQL_DIGITS(macro)
#define SQL_DIGITS(digits) #digits

enum { MAX_STATEMENTS = 24, BUSY_MILLISECONDS = 2000 };

/* A connection, and the session that has borrowed it. */
typedef struct Connection {
    Session session; /* first, so that a Session * is a Connection * */
    sqlite3 *db;
    bool is_busy;      /* under the store's lock */
    uint64_t returned; /* how often it has been given back, under the store's lock */
    bool writes, found_disk_full;
    uint64_t snapshot; /* of `recent`, when the session began */
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MAX_STATEMENTS];
} Connection;

/* The write-ahead log. It belongs to whoever has borrowed the writer. */
typedef struct Log {
    int file;      /* or -1 */
    int frames;    /* its length in pages, as of the last commit */
    int pinned_at; /* how many had been copied when a reader last kept it from starting again */
} Log;

typedef struct SqliteStore {
    Store store; /* first, so that a Store * is a SqliteStore * */
    size_t max_bytes;
    int file; /* holds the flock; -1 in memory */
    Log log;
    RecordCache *record_cache;

    pthread_mutex_t lock;
    pthread_cond_t connection_freed;
    Connection connections[1 + SQLITE_READERS]; /* the first alone writes, and alone is in memory */
} SqliteStore;

/* sessions.c: until each reading session that is open now has ended. New ones may begin meanwhile.
 */
void outwait_readers(SqliteStore *store);

/* query.c. `sql` is a string literal, whose statement is kept. Each letter of `types` takes
 * an argument: i an int64_t, t a string, b a Text. */
sqlite3_stmt *query_start(Connection *connection, const char *sql, const char *types, ...);

/* query.c: whether there is another row. Ask the task whether it ended or failed. Accepts
 * NULL. */
bool query_next(Connection *connection, sqlite3_stmt *statement);

/* query.c: runs a statement to its end. `*result`, unless NULL, is its last row's first
 * column. */
bool query_finish(Connection *connection, sqlite3_stmt *statement, int64_t *result);

/* query.c: runs any number of statements, and keeps none. */
bool query_script(Connection *connection, const char *sql);

/* query.c: runs a statement even if the task has failed, and records no failure. */
void query_regardless(Connection *connection, const char *sql);

/* query.c: records the connection's last error in its task. */
bool query_fail(Connection *connection);
bool query_fail_disk_full(Connection *connection);

/* tables.c: sets the operations on records and chunks. */
void set_table_operations(Store *store);

/* tables.c: the bytes of all records and chunks, as the connection sees them. */
bool count_stored(Connection *connection, size_t *bytes);

/* file.c: checks, locks and opens the file, and creates its tables. Prints why it fails. */
bool file_open(SqliteStore *store, const char *path);

/* file.c: only after the connections, as closing a file drops SQLite's locks on it. */
void file_close(SqliteStore *store);

/* file.c: makes the file as long as the writing session's commit will need. */
bool file_reserve(SqliteStore *store, Connection *writer);

/* wal.c: takes over the checkpoints of a file whose writer is connected. */
bool log_open(SqliteStore *store);

/* wal.c: has the disk set aside the space that a delete needs. */
void log_reserve(const Log *log);

/* wal.c: before a write, lets a long log start again. It may wait for our readers. */
void log_keep_short(SqliteStore *store);

/* wal.c: after a write that failed, gives back what it took in the log. */
void log_recover_space(SqliteStore *store);
