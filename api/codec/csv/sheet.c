#include "api/codec/csv/sheet.h"

#include "core/number/read.h"
#include "core/runtime/pool.h"

#define CHUNK_BYTES (64 * KIB)
#define LAST_CHUNK_BYTES (2 * KIB)

/* Moves past the rows that cover `least` bytes. With no quote among them, any line end ends one. */
static void pass_rows(Rows *rows, size_t least) {
    const char *start = rows->rest.bytes, *line_end = NULL;
    if (!memchr(start, '"', least) && !(line_end = memrchr(start, '\n', least)))
        line_end = memrchr(start, '\r', least - 1);
    if (line_end)
        rows->rest = (Text){line_end + 1, rows->rest.length - (size_t)(line_end + 1 - start)};
    while (rows->rest.bytes < start + least && rows_next(rows))
        continue;
}

bool sheet_cut(Sheet *sheet) {
    Rows rows;
    sheet_open_rows(sheet, &rows, sheet->data);
    sheet->chunk_count = 0;
    sheet->chunks = task_allocate(sheet->task, rows.rest.length / CHUNK_BYTES + 2, sizeof(Chunk));
    while (rows.rest.length > 0 && task_continues(sheet->task)) {
        Text text = rows.rest;
        if (text.length > 2 * LAST_CHUNK_BYTES)
            pass_rows(&rows, min_size(CHUNK_BYTES, text.length - LAST_CHUNK_BYTES));
        else
            rows.rest.length = 0;
        text.length -= rows.rest.length;
        sheet->chunks[sheet->chunk_count++].range = (RowRange){text, sheet->data.rows_above};
    }
    return rows_close(&rows);
}

typedef struct Visit {
    Chunk *chunks;
    ChunkVisitor *visit;
    void *context;
} Visit;

static bool visit_chunks(void *context, size_t begin, size_t end) {
    const Visit *visit = context;
    for (Chunk *at = visit->chunks + begin; at < visit->chunks + end; at++) {
        if (at > visit->chunks + begin)
            at->range.rows_above = at[-1].range.rows_above + at[-1].all_rows;
        if (!visit->visit(visit->context, at))
            return false;
    }
    return true;
}

bool sheet_visit(const Sheet *sheet, ChunkVisitor *visitor, void *context) {
    Task *task = sheet->task;
    Visit visit = {sheet->chunks, visitor, context};
    if (parallel_for(task, sheet->chunk_count, 1, visit_chunks, &visit))
        return true;
    if (task->error.code != ERROR_BAD_FORMAT && task->error.code != ERROR_BAD_VALUE)
        return false;
    task_clear_error(task); /* any thread may have been first, and need not have known its row */
    return visit_chunks(&visit, 0, sheet->chunk_count);
}

bool looks_like_comment(const Sheet *sheet, const Rows *rows) {
    Text row = text_trimmed(rows->text);
    return !sheet->options.comment.bytes && row.length > 0 && *row.bytes == '#' &&
           cell_kind(rows_value(rows, 0)) == CELL_TEXT && !cell_is_error(row);
}

bool sheet_split_comment(const Sheet *sheet, Rows *rows) {
    bool is_stated = rows->is_comment, has_hash = looks_like_comment(sheet, rows);
    if (is_stated || (has_hash && rows->dialect->delimiter == ' '))
        rows_split_past(rows, is_stated ? sheet->dialect.comment.length : 1);
    return is_stated || has_hash;
}

bool is_position(Text name, size_t width, size_t *position) {
    uint32_t value = 0;
    bool fits = number_read(&value, DTYPE_UINT32, name, false) == FITS && value < width;
    *position = value;
    return fits;
}

Text bare_name(Text name) {
    size_t hash = name.length > 1 && *name.bytes == '#';
    return text_trimmed((Text){name.bytes + hash, name.length - hash});
}

bool names_match_loosely(Text a, Text b) {
    return text_equals_in_any_case(bare_name(a), bare_name(b));
}
