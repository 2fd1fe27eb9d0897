/* The file: whose it is, who may open it, and how it copes with a full disk.
 *
 * Even a delete must first be written to the log. So the log keeps some space of its own for ever,
 * and no commit goes ahead until the main file has room for it. A checkpoint then always succeeds,
 * and the log can always start again in the space that it has. */
#include "server/store/sqlite/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 0x544E5344 /* "TNSD" */

#define COUNT_BYTES(table)                                                                         \
    "CREATE TRIGGER " table "_added AFTER INSERT ON " table                                        \
    " BEGIN UPDATE totals SET bytes = bytes + new.size; END;"                                      \
    "CREATE TRIGGER " table "_dropped AFTER DELETE ON " table                                      \
    " BEGIN UPDATE totals SET bytes = bytes - old.size; END;"                                      \
    "CREATE TRIGGER " table "_changed AFTER UPDATE ON " table " WHEN new.size != old.size"         \
    " BEGIN UPDATE totals SET bytes = bytes + new.size - old.size; END;"

/* clang-format off */
static const char schema[] =
    "PRAGMA page_size = " SQL_NUMBER(PAGE_SIZE) ";"
    "BEGIN;"
    "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID) ";"
    "PRAGMA user_version = " SQL_NUMBER(STORE_FORMAT) ";"
    "CREATE TABLE records (id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, name TEXT NOT NULL,"
    "  version INTEGER NOT NULL, token INTEGER NOT NULL, size INTEGER NOT NULL,"
    "  value BLOB NOT NULL, UNIQUE (kind, name));"
    "CREATE INDEX receipts_by_age ON records (version) WHERE kind = 3;"
    "CREATE TABLE chunks (id INTEGER PRIMARY KEY, variable TEXT NOT NULL, part INTEGER NOT NULL,"
    "  start INTEGER NOT NULL, stop INTEGER NOT NULL, size INTEGER NOT NULL,"
    "  bytes BLOB NOT NULL, UNIQUE (variable, part, stop));"
    "CREATE TABLE totals (bytes INTEGER NOT NULL, recoveries INTEGER NOT NULL);"
    "INSERT INTO totals VALUES (0, 0);"
    /* Made now, so that the first delete needs no new page. */
    "INSERT INTO records (kind, name, version, token, size, value)"
    "  VALUES (4, 'deleted', 0, 0, 0, x'');"
    COUNT_BYTES("records")
    COUNT_BYTES("chunks")
    "COMMIT;";

static const char writer_settings[] =
    "PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = FULL;"
    "PRAGMA secure_delete = OFF;" /* or a delete would write as much as it frees */
    "PRAGMA temp_store = MEMORY;";
/* clang-format on */

static bool refuse(const char *path, const char *reason) {
    fprintf(stderr, "tensord: cannot use the store %s: %s (--store)\n", path, reason);
    return false;
}

static bool check_identity(const char *path, int64_t application, int64_t version) {
    Label newer = {""};
    label_append(&newer,
                 "it has format version %" PRId64 ", and this tensord knows %d. Run a newer one",
                 version, STORE_FORMAT);
    if (application != APPLICATION_ID || version < 1)
        return refuse(path,
                      "it is some other program's file. Name a new file, or one of tensord's");
    return version <= STORE_FORMAT || refuse(path, newer.text);
}

/* Reads the header by hand, because SQLite may write to a file just by opening it. */
static bool lock_and_check(SqliteStore *store, const char *path) {
    store->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    if (store->file < 0 || flock(store->file, LOCK_EX | LOCK_NB) != 0)
        return refuse(path, errno == EWOULDBLOCK ? "another tensord has it open" : strerror(errno));
    struct stat file;
    if (fstat(store->file, &file) != 0 || !S_ISREG(file.st_mode))
        return refuse(path,
                      "it is not an ordinary file. For a store that is not kept, say :memory:");
    uint32_t header[25] = {0}; /* of big-endian words */
    ssize_t length = pread(store->file, header, sizeof header, 0);
    if (length <= 0)
        return length == 0 || refuse(path, strerror(errno));
    bool is_sqlite = memcmp(header, "SQLite format 3", 16) == 0;
    return check_identity(path, is_sqlite ? __builtin_bswap32(header[17]) : 0,
                          __builtin_bswap32(header[15]));
}

static bool connect_to(SqliteConnection *connection, const char *path) {
    int keep_wal = 1;
    if (sqlite3_open_v2(path, &connection->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return query_fail(connection);
    sqlite3_busy_timeout(connection->db, BUSY_MILLISECONDS);
    sqlite3_file_control(connection->db, "main", SQLITE_FCNTL_PERSIST_WAL, &keep_wal);
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

static bool read_pragma(SqliteConnection *connection, const char *sql, int64_t *value) {
    return query_finish(connection, query_start(connection, sql, ""), value);
}

/* It is one commit, and the log's reserve has room for it. */
static bool migrate(SqliteConnection *writer) {
    return query_script(writer, "PRAGMA user_version = " SQL_NUMBER(STORE_FORMAT));
}

/* Only `check_identity` prints; the rest leave their error in the task. */
static bool open_connections(SqliteStore *store, const StoreOptions *options) {
    const char *path = options->location;
    SqliteConnection *writer = store->connections;
    int64_t pages = 0, application = 0, version = 0;
    size_t bytes;
    if (!connect_to(writer, path) || !read_pragma(writer, "PRAGMA page_count", &pages) ||
        (pages == 0 && !query_script(writer, schema)) ||
        !read_pragma(writer, "PRAGMA application_id", &application) || /* the log may know better */
        !read_pragma(writer, "PRAGMA user_version", &version) ||
        !check_identity(path, application, version) || !query_script(writer, writer_settings) ||
        !count_stored(writer, &bytes))
        return false;
    store->store.stored_bytes = bytes;
    sqlite3_db_config(writer->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (store->file < 0)
        return true;
    if (!wal_open(store) || (version < STORE_FORMAT && !options->must_exist && !migrate(writer)))
        return false;
    for (SqliteConnection *reader = writer + 1; reader < writer + COUNT_OF(store->connections);
         reader++)
        if (!connect_to(reader, path) ||
            !query_script(reader, "PRAGMA query_only = ON; SELECT bytes FROM totals"))
            return false;
    store->store.lasting_sessions = SQLITE_LASTING_READERS;
    return true;
}

bool file_open(SqliteStore *store, const StoreOptions *options) {
    const char *path = options->location;
    if (strstr(path, "://") || strncmp(path, "file:", 5) == 0)
        return refuse("at that URL",
                      "expected a file's path, or :memory:"); /* it may hold a password */
    if (strcmp(path, ":memory:") != 0 && !lock_and_check(store, path))
        return false;
    Task task = {0};
    for (size_t i = 0; i < COUNT_OF(store->connections); i++)
        store->connections[i].session.task = &task;
    bool done = open_connections(store, options);
    for (size_t i = 0; i < COUNT_OF(store->connections); i++)
        store->connections[i].session.task = NULL;
    return done || (task.failed && refuse(path, task.error.detail));
}

/* SQLite empties the log as it closes, and the disk may fill before the next start. */
void file_close(SqliteStore *store) {
    wal_reserve(&store->wal);
    if (store->wal.file >= 0)
        close(store->wal.file);
    if (store->file >= 0)
        close(store->file);
}

bool file_reserve(SqliteStore *store, SqliteConnection *writer) {
    int64_t pages = 0;
    struct stat file;
    if (!read_pragma(writer, "PRAGMA page_count", &pages))
        return false;
    if (fstat(store->file, &file) != 0 || file.st_size >= pages * PAGE_SIZE)
        return true;
    int failure = posix_fallocate(store->file, file.st_size, pages * PAGE_SIZE - file.st_size);
    if (failure && ftruncate(store->file, file.st_size) != 0) /* it may have taken a part */
        failure = errno;
    return !failure || (failure == ENOSPC || failure == EDQUOT || failure == EFBIG
                            ? query_fail_disk_full(writer)
                            : task_fail(writer->session.task, ERROR_STORE_UNAVAILABLE, NULL,
                                        "the store failed: %s", strerror(failure)));
}
