#include "api/codec/csv/sheet.h"

#include "core/number/read.h"
#include "core/runtime/pool.h"

#define STRETCH_BYTES (64 * KIB)
#define LAST_STRETCH_BYTES (2 * KIB)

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
    sheet->stretch_count = 0;
    sheet->stretches =
        task_allocate(sheet->task, rows.rest.length / STRETCH_BYTES + 2, sizeof(Stretch));
    while (rows.rest.length > 0 && task_continues(sheet->task)) {
        Text text = rows.rest;
        if (text.length > 2 * LAST_STRETCH_BYTES)
            pass_rows(&rows, min_size(STRETCH_BYTES, text.length - LAST_STRETCH_BYTES));
        else
            rows.rest.length = 0;
        text.length -= rows.rest.length;
        sheet->stretches[sheet->stretch_count++].excerpt = (Excerpt){text, sheet->data.rows_above};
    }
    return rows_close(&rows);
}

typedef struct Visit {
    Stretch *stretches;
    StretchVisitor *visit;
    void *context;
} Visit;

static bool visit_stretches(void *context, size_t begin, size_t end) {
    const Visit *visit = context;
    for (Stretch *at = visit->stretches + begin; at < visit->stretches + end; at++) {
        if (at > visit->stretches + begin)
            at->excerpt.rows_above = at[-1].excerpt.rows_above + at[-1].all_rows;
        if (!visit->visit(visit->context, at))
            return false;
    }
    return true;
}

bool sheet_visit(const Sheet *sheet, StretchVisitor *visitor, void *context) {
    Task *task = sheet->task;
    Visit visit = {sheet->stretches, visitor, context};
    if (parallel_for(task, sheet->stretch_count, 1, visit_stretches, &visit))
        return true;
    if (task->error.code != ERROR_BAD_FORMAT && task->error.code != ERROR_BAD_VALUE)
        return false;
    task_clear_error(task); /* any thread may have been first, and need not have known its row */
    return visit_stretches(&visit, 0, sheet->stretch_count);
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
