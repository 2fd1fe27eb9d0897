/* The write-ahead log: keeping it short, and giving back its space.
 *
 * SQLite starts the log again only when all of it has been copied to the main file and no reader
 * uses it, which under overlapping readers never happens by chance. But a reader that begins after
 * the last commit does not hinder the copying, and one that begins after the copying does not use
 * the log. So the writer need only wait twice for our open readers, and no reader ever waits.
 *
 * A lasting session of ours, or another program's reader such as a backup, may stay for hours, and
 * is never waited for. */
#include "server/store/sqlite/internal.h"

#include <fcntl.h>

#define WAL_RESERVE 1048576 /* bytes: enough to delete a variable of several gigabytes */
#define WAL_KEPT 8388608    /* bytes: a longer file is cut to this when the log starts again */
#define TRUNCATE_WAL_TO(bytes) "PRAGMA journal_size_limit = " SQL_NUMBER(bytes) ";"

/* A frame is one page of the log. */
enum {
    CHECKPOINT_FRAMES = 500,               /* from here on, each commit copies what it can */
    RESTART_FRAMES = 16 * MIB / PAGE_SIZE, /* from here on, a write first waits for readers */
    NOT_PINNED = -1,
};

static int after_commit(void *context, sqlite3 *writer, const char *database, int frames) {
    Wal *wal = context;
    int copied = 0;
    wal->frames = frames;
    if (frames >= CHECKPOINT_FRAMES)
        sqlite3_wal_checkpoint_v2(writer, database, SQLITE_CHECKPOINT_PASSIVE, NULL, &copied);
    if (copied == frames)
        wal->pinned_at = NOT_PINNED;
    return SQLITE_OK;
}

/* Copies what it can, without waiting. Gives SQLITE_OK if the next commit will start the log again,
 * and SQLITE_BUSY if a reader is in the way. */
static int try_restart(SqliteStore *store, int *copied) {
    sqlite3 *writer = store->connections->db;
    sqlite3_busy_timeout(writer, 0);
    int status = sqlite3_wal_checkpoint_v2(writer, NULL, SQLITE_CHECKPOINT_RESTART, NULL, copied);
    sqlite3_busy_timeout(writer, BUSY_MILLISECONDS);
    if (status == SQLITE_OK)
        store->wal.pinned_at = NOT_PINNED;
    return status;
}

/* If waiting for our readers lets no more be copied, the reader in the way is such a one.
 * Then later calls do not wait either, until the copying moves on. */
static bool restart(SqliteStore *store) {
    int status, copied;
    while ((status = try_restart(store, &copied)) == SQLITE_BUSY &&
           copied != store->wal.pinned_at) {
        store->wal.pinned_at = copied;
        wait_for_readers(store);
    }
    return status == SQLITE_OK;
}

bool wal_open(SqliteStore *store) {
    SqliteConnection *writer = store->connections;
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(writer->db, "main"));
    store->wal = (Wal){.file = open(path, O_RDWR | O_CLOEXEC), .pinned_at = NOT_PINNED};
    wal_reserve(&store->wal);
    sqlite3_wal_hook(writer->db, after_commit, &store->wal);
    return query_script(writer, TRUNCATE_WAL_TO(WAL_KEPT));
}

/* Zeros after the last frame mean nothing to SQLite. A full disk is no reason to stop. */
void wal_reserve(const Wal *wal) {
    if (wal->file >= 0)
        posix_fallocate(wal->file, 0, WAL_RESERVE);
}

void wal_keep_short(SqliteStore *store) {
    if (store->wal.frames >= RESTART_FRAMES)
        restart(store);
}

/* Only a full disk is worth a wait. It takes a commit to start the log again and cut its file. */
void wal_recover_space(SqliteStore *store) {
    const SqliteConnection *writer = store->connections;
    if (writer->found_disk_full ? !restart(store) : try_restart(store, NULL) != SQLITE_OK)
        return;
    sqlite3_exec(writer->db,
                 TRUNCATE_WAL_TO(WAL_RESERVE) "UPDATE totals SET recoveries = recoveries + 1", NULL,
                 NULL, NULL);
    sqlite3_exec(writer->db, TRUNCATE_WAL_TO(WAL_KEPT), NULL, NULL, NULL);
}
