/* PostgreSQL's binary formats, which are big-endian. */
#include "server/store/postgresql/internal.h"

#include <endian.h>

static char *put_word(char *out, size_t value) {
    uint32_t word = htobe32((uint32_t)value);
    return mempcpy(out, &word, sizeof word);
}

bool encode_uses(Task *task, const Use *uses, size_t count, SqlParameter *array) {
    /* One dimension, no NULLs, the elements' type, their number, and the first index. */
    const size_t header[] = {1, 0, TYPE_TEXT, count, 1};
    size_t size = COUNT_OF(header) * sizeof(uint32_t);
    for (size_t i = 0; i < count; i++)
        size += sizeof(uint32_t) + 2 + strlen(uses[i].record->name);
    char *out = task_allocate_raw(task, size);
    if (!out)
        return false;
    *array = (SqlParameter){TYPE_TEXTS, .bytes = {out, size}};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        out = put_word(out, header[i]);
    for (size_t i = 0; i < count; i++) {
        const Use *use = &uses[i];
        Text name = text_of(use->record->name);
        out = put_word(out, 2 + name.length);
        *out++ = use->is_written ? 'w' : 'r';
        *out++ = (char)('0' + use->record->kind);
        out = mempcpy(out, name.bytes, name.length);
    }
    return true;
}

Text bytes_at(const PostgresConnection *connection, int row, int column) {
    const PGresult *rows = connection->backend.rows;
    if (row >= PQntuples(rows))
        return text_of("");
    return (Text){PQgetvalue(rows, row, column), (size_t)PQgetlength(rows, row, column)};
}

int64_t integer_at(const PostgresConnection *connection, int row, int column) {
    Text bytes = bytes_at(connection, row, column);
    uint64_t word = 0;
    memcpy(&word, bytes.bytes, min_size(bytes.length, sizeof word));
    return (int64_t)be64toh(word);
}
