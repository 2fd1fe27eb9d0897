/* A write is only sent: its failure comes with the next read, or with the commit. Each gives the
 * `growth` that it causes in the store's bytes. */
#include "server/store/postgresql/internal.h"

#include <assert.h>
#include <stdio.h>

/* A result holds about one piece or one page at most, as libpq's memory is outside the budget. */
#define PIECE MIB
enum { PAGE_ROWS = 2048, MAX_SPANS_AT_ONCE = 512 };

#define RECORD_COLUMNS "version, token, length(value)::bigint, substr(value, 1, $1::int)"

/* Once a session has sent a change, starting again on another connection would lose it. */
static bool send_change(Session *session, const Statement *statement) {
    PostgresConnection *connection = (PostgresConnection *)session;
    assert(connection->role == ROLE_WRITER);
    connection->progress.may_be_stale = false;
    return postgres_send(connection, statement);
}

static bool take_piece(PostgresConnection *connection, Text piece, size_t length, void *into) {
    if (piece.length != length)
        return task_fail(connection->session.task, ERROR_INTERNAL, NULL,
                         "a value in the store is cut short: restore it from a backup");
    memcpy(into, piece.bytes, length);
    return true;
}

/* The statement takes the offset and the length of a piece as its first two parameters. */
static bool read_pieces(PostgresConnection *connection, Statement *statement, size_t offset,
                        size_t size, char *into) {
    for (size_t done = 0; done < size; done += PIECE) {
        size_t length = min_size(size - done, PIECE);
        statement->parameters[0] = bigint((int64_t)(offset + done));
        statement->parameters[1] = bigint((int64_t)length);
        if (!postgres_query(connection, statement) ||
            !take_piece(connection, bytes_at(connection, 0, 0), length, into + done))
            return false;
    }
    return true;
}

/* Reads a row of RECORD_COLUMNS. The value has its full length, but at most its first piece is
 * filled in. */
static bool take_record(PostgresConnection *connection, int row, Record *record) {
    size_t length = (size_t)integer_at(connection, row, 2);
    char *value = task_allocate_raw(connection->session.task, length + 1);
    if (!value)
        return false;
    Text start = bytes_at(connection, row, 3);
    memcpy(value, start.bytes, start.length);
    value[length] = '\0';
    record->version = integer_at(connection, row, 0);
    record->token = (uint64_t)integer_at(connection, row, 1);
    record->value = (Text){value, length};
    return true;
}

static bool complete_record(PostgresConnection *connection, const Record *record) {
    return record->value.length <= PIECE ||
           read_pieces(connection,
                       SQL("SELECT substr(value, $1::int + 1, $2::int) FROM tensord_records"
                           " WHERE kind = $3 AND name = $4",
                           {[2] = bigint(record->kind), string(record->name)}),
                       PIECE, record->value.length - PIECE, (char *)record->value.bytes + PIECE);
}

static bool get_records(Session *session, const Use *uses, size_t count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    SqlParameter array;
    if (!encode_uses(session->task, uses, count, &array) ||
        !postgres_query(connection,
                        SQL("SELECT " RECORD_COLUMNS ", place"
                            " FROM unnest($2) WITH ORDINALITY AS uses (use, place),"
                            " LATERAL (SELECT * FROM tensord_records WHERE name = substr(use, 3)"
                            " AND kind = substr(use, 2, 1)::smallint LIMIT 1) AS found",
                            {bigint(PIECE), array})))
        return false;
    for (int row = 0; row < PQntuples(connection->backend.rows); row++)
        if (!take_record(connection, row, uses[integer_at(connection, row, 4) - 1].record))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!complete_record(connection, uses[i].record))
            return false;
    return true;
}

static bool get_record(Session *session, Record *record) {
    return get_records(session, &(Use){record}, 1);
}

/* Queries the records that follow `after`. Their names are in column 4. */
static bool query_page(PostgresConnection *connection, const Record *after, bool with_values,
                       int max_count) {
    return postgres_query(
        connection,
        SQL("SELECT " RECORD_COLUMNS ", name FROM (SELECT version, token, name,"
            " CASE WHEN $4 > 0 THEN value END AS value FROM tensord_records"
            " WHERE kind = $2 AND name > $3 ORDER BY name LIMIT $5) AS page ORDER BY name",
            {bigint(PIECE), bigint(after->kind), string(after->name), bigint(with_values),
             bigint(max_count)}));
}

static bool take_named_record(PostgresConnection *connection, int row, Record *record) {
    Text name = bytes_at(connection, row, 4);
    return (record->name = task_copy_string(connection->session.task, name.bytes, name.length)) &&
           take_record(connection, row, record);
}

static bool next_record(Session *session, Record *record) {
    PostgresConnection *connection = (PostgresConnection *)session;
    if (!query_page(connection, record, true, 1))
        return false;
    record->name = NULL;
    return PQntuples(connection->backend.rows) == 0 ||
           (take_named_record(connection, 0, record) && complete_record(connection, record));
}

static bool list_records(Session *session, RecordKind kind, bool with_values, Record **records,
                         size_t *count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    Record last = {kind, ""};
    size_t capacity = 0;
    *records = NULL;
    *count = 0;
    do {
        if (!task_continues(session->task) ||
            !query_page(connection, &last, with_values, PAGE_ROWS))
            return false;
        for (int row = 0; row < PQntuples(connection->backend.rows); row++) {
            *records = task_grow(session->task, *records, *count, &capacity, sizeof **records);
            if (!*records || !take_named_record(connection, row, &last))
                return false;
            (*records)[(*count)++] = last;
        }
    } while (PQntuples(connection->backend.rows) == PAGE_ROWS);
    for (size_t i = 0; i < *count; i++)
        if (!complete_record(connection, &(*records)[i]))
            return false;
    return true;
}

/* Every change starts here, so this also sends the notification, which goes out with the commit. */
static bool drop_record(Session *session, const Record *record) {
    return send_change(
        session, SQL("WITH dropped AS (DELETE FROM tensord_records WHERE kind = $1 AND name = $2"
                     " RETURNING size) " FREED ", CASE WHEN $1 <= 2 THEN pg_notify(" CHANNEL
                     ", concat_ws(' ', $1, $3, $2)) END FROM dropped",
                     {bigint(record->kind), string(record->name),
                      bigint((int64_t)store_of((PostgresConnection *)session)->sender_id)}));
}

static bool put_record(Session *session, const Record *record) {
    return drop_record(session, record) &&
           send_change(session,
                       SQL("INSERT INTO tensord_records (kind, name, version, token, size, value)"
                           " VALUES ($1, $2, $3, $4, $5, $6) RETURNING size AS growth",
                           {bigint(record->kind), string(record->name), bigint(record->version),
                            bigint((int64_t)record->token), bigint((int64_t)record_size(record)),
                            bytea(record->value)}));
}

/* Expiry is only noted here, and done at the commit, or else two writers could each drop the old
 * idempotency record that the other replaces. */
static bool expire_idempotency_records(Session *session, int64_t before, int max_count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    connection->progress.expire_before = before;
    connection->progress.max_expired = max_count;
    return true;
}

static bool list_chunks(Session *session, Stream stream, int64_t start, int64_t stop,
                        Chunk **chunks, size_t *count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    if (!postgres_query(
            connection,
            SQL("SELECT id, start, stop, size FROM tensord_chunks"
                " WHERE variable = $1 AND part = $2 AND stop > $3 AND start < $4"
                " AND stop <= coalesce((SELECT min(stop) FROM tensord_chunks"
                " WHERE variable = $1 AND part = $2 AND stop >= $4), $4) ORDER BY stop",
                {string(stream.variable), bigint(stream.part), bigint(start), bigint(stop)})))
        return false;
    *count = (size_t)PQntuples(connection->backend.rows);
    *chunks = task_allocate(session->task, *count, sizeof **chunks);
    for (int row = 0; *chunks && row < (int)*count; row++)
        (*chunks)[row] =
            (Chunk){integer_at(connection, row, 0), integer_at(connection, row, 1),
                    integer_at(connection, row, 2), (size_t)integer_at(connection, row, 3)};
    return *chunks != NULL;
}

/* Reads spans of PIECE bytes or less in all, with one statement. */
static bool read_spans_at_once(PostgresConnection *connection, const ChunkSpan *spans,
                               size_t count) {
    char list[MAX_SPANS_AT_ONCE * sizeof ",9223372036854775807,2147483647,2147483647"], *end = list;
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%c%" PRId64 ",%d,%d", i ? ',' : '{', spans[i].chunk,
                       (int)spans[i].offset, (int)spans[i].size);
    memcpy(end, "}", sizeof "}");
    if (!postgres_query(connection, SQL("SELECT i::bigint / 3, (SELECT"
                                        " substr(bytes, list[i + 1]::int + 1, list[i + 2]::int)"
                                        " FROM tensord_chunks WHERE id = list[i])"
                                        " FROM (SELECT $1::bigint[] AS list OFFSET 0) AS spans,"
                                        " generate_series(1, cardinality(list), 3) AS i",
                                        {string(list)})))
        return false;
    for (int row = 0; row < (int)count; row++) {
        const ChunkSpan *span = &spans[integer_at(connection, row, 0)];
        if (!take_piece(connection, bytes_at(connection, row, 1), span->size, span->bytes))
            return false;
    }
    return true;
}

static bool read_spans(Session *session, const ChunkSpan *spans, size_t count) {
    PostgresConnection *connection = (PostgresConnection *)session;
    for (size_t taken, size; count > 0; spans += taken, count -= taken) {
        for (taken = 1, size = spans->size; taken < min_size(count, MAX_SPANS_AT_ONCE); taken++)
            if ((size += spans[taken].size) > PIECE)
                break;
        if (!(taken > 1 ? read_spans_at_once(connection, spans, taken)
                        : read_pieces(connection,
                                      SQL("SELECT substr(bytes, $1::int + 1, $2::int)"
                                          " FROM tensord_chunks WHERE id = $3",
                                          {[2] = bigint(spans->chunk)}),
                                      spans->offset, spans->size, spans->bytes)))
            return false;
    }
    return true;
}

static bool write_span(Session *session, const ChunkSpan *span) {
    return send_change(
        session, SQL("UPDATE tensord_chunks SET bytes = overlay(bytes PLACING $1 FROM $2::int + 1)"
                     " WHERE id = $3",
                     {bytea((Text){span->bytes, span->size}), bigint((int64_t)span->offset),
                      bigint(span->chunk)}));
}

static bool put_chunk(Session *session, Stream stream, const Chunk *chunk, const void *bytes) {
    return send_change(session,
                       SQL("INSERT INTO tensord_chunks (variable, part, start, stop, size, bytes)"
                           " VALUES ($1, $2, $3, $4, $5, $6) RETURNING size AS growth",
                           {string(stream.variable), bigint(stream.part), bigint(chunk->start),
                            bigint(chunk->stop), bigint((int64_t)chunk->size),
                            bytea((Text){bytes, chunk->size})}));
}

static bool drop_chunks(Session *session, Stream stream, int64_t after, int64_t until) {
    return send_change(
        session, SQL("WITH dropped AS (DELETE FROM tensord_chunks WHERE variable = $1 AND part = $2"
                     " AND stop > $3 AND stop <= $4 RETURNING size) " FREED " FROM dropped",
                     {string(stream.variable), bigint(stream.part), bigint(after), bigint(until)}));
}

void set_postgresql_operations(Store *store) {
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
