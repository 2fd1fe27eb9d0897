#include "server/store/sqlite/internal.h"

#define RUN(session, ...)                                                                          \
    query_finish((SqliteConnection *)(session),                                                    \
                 query_start((SqliteConnection *)(session), __VA_ARGS__), NULL)

static Text copy_column(Task *task, sqlite3_stmt *row, int column) {
    const char *bytes = sqlite3_column_blob(row, column);
    size_t length = (size_t)sqlite3_column_bytes(row, column);
    if (!bytes && sqlite3_errcode(sqlite3_db_handle(row)) == SQLITE_NOMEM)
        fail_out_of_memory(task);
    return (Text){task_copy_string(task, bytes, bytes ? length : 0), length};
}

static void read_record(Task *task, sqlite3_stmt *row, Record *record) {
    record->version = sqlite3_column_int64(row, 0);
    record->token = (uint64_t)sqlite3_column_int64(row, 1);
    record->value = copy_column(task, row, 2);
}

static bool get_record(Session *session, Record *record) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_stmt *row = query_start(
        connection, "SELECT version, token, value FROM records WHERE kind = ? AND name = ?", "it",
        (int64_t)record->kind, record->name);
    while (query_next(connection, row))
        read_record(session->task, row, record);
    if (session->task->failed)
        return false;
    if (!connection->writes)
        record_cache_put(((SqliteStore *)session->store)->record_cache, connection->snapshot,
                         record);
    return true;
}

static bool get_records(Session *session, const Use *uses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!get_record(session, uses[i].record))
            return false;
    return true;
}

static bool next_record(Session *session, Record *record) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_stmt *row = query_start(connection,
                                    "SELECT version, token, value, name FROM records "
                                    "WHERE kind = ? AND name > ? ORDER BY name LIMIT 1",
                                    "it", (int64_t)record->kind, record->name);
    for (record->name = NULL; query_next(connection, row);) {
        read_record(session->task, row, record);
        record->name = copy_column(session->task, row, 3).bytes;
    }
    return !session->task->failed;
}

static bool list_records(Session *session, RecordKind kind, bool with_values, Record **records,
                         size_t *count) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_stmt *row = query_start(connection,
                                    "SELECT version, token, CASE WHEN ? THEN value END, name FROM "
                                    "records WHERE kind = ? ORDER BY name",
                                    "ii", (int64_t)with_values, (int64_t)kind);
    size_t capacity = 0;
    for (*records = NULL, *count = 0; query_next(connection, row); ++*count) {
        if ((*records = task_grow(session->task, *records, *count, &capacity, sizeof **records))) {
            (*records)[*count] = (Record){kind, copy_column(session->task, row, 3).bytes};
            read_record(session->task, row, &(*records)[*count]);
        }
    }
    return !session->task->failed;
}

static bool put_record(Session *session, const Record *record) {
    return RUN(
        session,
        "INSERT INTO records (kind, name, version, token, size, value) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET version = ?3, token = ?4, size = ?5, value = ?6",
        "itiiib", (int64_t)record->kind, record->name, record->version, (int64_t)record->token,
        (int64_t)record_size(record), record->value);
}

static bool drop_record(Session *session, const Record *record) {
    return RUN(session, "DELETE FROM records WHERE kind = ? AND name = ?", "it",
               (int64_t)record->kind, record->name);
}

static bool expire_idempotency_records(Session *session, int64_t before, int max_count) {
    return RUN(session,
               "DELETE FROM records WHERE id IN (SELECT id FROM records INDEXED BY receipts_by_age "
               "WHERE kind = 3 AND version < ? LIMIT ?)",
               "ii", before, (int64_t)max_count);
}

static bool list_chunks(Session *session, Stream stream, int64_t start, int64_t stop,
                        Chunk **chunks, size_t *count) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_stmt *row = query_start(connection,
                                    "SELECT id, start, stop, size FROM chunks WHERE variable = ? "
                                    "AND part = ? AND stop > ? ORDER BY stop",
                                    "tii", stream.variable, (int64_t)stream.part, start);
    size_t capacity = 0;
    for (*chunks = NULL, *count = 0;
         query_next(connection, row) && sqlite3_column_int64(row, 1) < stop; ++*count)
        if ((*chunks = task_grow(session->task, *chunks, *count, &capacity, sizeof **chunks)))
            (*chunks)[*count] =
                (Chunk){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                        sqlite3_column_int64(row, 2), (size_t)sqlite3_column_int64(row, 3)};
    sqlite3_reset(row);
    return !session->task->failed;
}

static int open_chunk(SqliteConnection *connection, int64_t id, bool writes, sqlite3_blob **blob) {
    return *blob ? sqlite3_blob_reopen(*blob, id)
                 : sqlite3_blob_open(connection->db, "main", "chunks", "bytes", id, writes, blob);
}

/* Reads straight into the caller's memory, where a SELECT would copy the whole chunk first. An open
 * blob remembers its pages, so a chunk's later spans are quick to find. */
static bool read_spans(Session *session, const ChunkSpan *spans, size_t count) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_blob *blob = NULL;
    int status = SQLITE_OK;
    for (const ChunkSpan *span = spans; status == SQLITE_OK && span < spans + count; span++) {
        if (span == spans || span->chunk != span[-1].chunk)
            status = open_chunk(connection, span->chunk, false, &blob);
        if (status == SQLITE_OK)
            status = sqlite3_blob_read(blob, span->bytes, (int)span->size, (int)span->offset);
    }
    bool done = status == SQLITE_OK || query_fail(connection);
    sqlite3_blob_close(blob);
    return done;
}

/* Only the pages that hold the span are written. */
static bool write_span(Session *session, const ChunkSpan *span) {
    SqliteConnection *connection = (SqliteConnection *)session;
    sqlite3_blob *blob = NULL;
    bool done =
        (open_chunk(connection, span->chunk, true, &blob) == SQLITE_OK &&
         sqlite3_blob_write(blob, span->bytes, (int)span->size, (int)span->offset) == SQLITE_OK) ||
        query_fail(connection);
    return (sqlite3_blob_close(blob) == SQLITE_OK || query_fail(connection)) && done;
}

static bool put_chunk(Session *session, Stream stream, const Chunk *chunk, const void *bytes) {
    return RUN(
        session,
        "INSERT INTO chunks (variable, part, start, stop, size, bytes) VALUES (?, ?, ?, ?, ?, ?)",
        "tiiiib", stream.variable, (int64_t)stream.part, chunk->start, chunk->stop,
        (int64_t)chunk->size, (Text){bytes, chunk->size});
}

static bool drop_chunks(Session *session, Stream stream, int64_t after, int64_t until) {
    return RUN(session,
               "DELETE FROM chunks WHERE variable = ? AND part = ? AND stop > ? AND stop <= ?",
               "tiii", stream.variable, (int64_t)stream.part, after, until);
}

bool count_stored(SqliteConnection *connection, size_t *bytes) {
    int64_t total = 0;
    bool done =
        query_finish(connection, query_start(connection, "SELECT bytes FROM totals", ""), &total);
    *bytes = (size_t)total;
    return done;
}

void set_sqlite_operations(Store *store) {
    store->get_record = get_record;
    store->get_records = get_records;
    store->next_record = next_record;
    store->list_records = list_records;
    store->put_record = put_record;
    store->drop_record = drop_record;
    store->expire_idempotency_records = expire_idempotency_records;
    store->list_chunks = list_chunks;
    store->read_spans = read_spans;
    store->write_span = write_span;
    store->put_chunk = put_chunk;
    store->drop_chunks = drop_chunks;
}
