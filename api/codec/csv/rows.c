#include "api/codec/csv/rows.h"

enum { CHECKED_BYTES = 1 << 16 };

void rows_open(Rows *rows, Task *task, RowRange range, const Dialect *dialect) {
    *rows = (Rows){.number = range.rows_above,
                   .rest = range.text,
                   .task = task,
                   .dialect = dialect,
                   .cells = buffer_new(task, 256)};
}

bool rows_close(Rows *rows) {
    buffer_release(rows->cells);
    return !rows->task->failed;
}

static ALWAYS_INLINE bool add_cell(Rows *rows, Text cell) {
    size_t size = (rows->count + 1) * sizeof cell;
    if (size > rows->cells->size && !buffer_grow(rows->cells, size + size / 2))
        return false;
    ((Text *)rows->cells->bytes)[rows->count++] = cell;
    rows->extent = cell.length ? rows->count : rows->extent;
    if ((rows->unchecked += cell.length + 1) < CHECKED_BYTES)
        return true;
    rows->unchecked = 0;
    return task_continues(rows->task);
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* The first delimiter or line end, or else `end`. */
static ALWAYS_INLINE const char *next_mark(const char *at, const char *end, char delimiter) {
    typedef char Bytes __attribute__((vector_size(8)));
    char twin = (char)(delimiter == ' ' ? '\t' : delimiter);
    for (Bytes bytes; (size_t)(end - at) >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        uint64_t marks =
            (uint64_t)((bytes == delimiter) | (bytes == twin) | (bytes == '\n') | (bytes == '\r'));
        if (marks)
            return at + __builtin_ctzll(marks) / 8; /* little-endian */
    }
    while (at < end && *at != delimiter && *at != twin && !is_line_end(*at))
        at++;
    return at;
}

static ALWAYS_INLINE const char *past_spaces(const char *at, const char *end, char delimiter) {
    while (at < end && (*at == ' ' || (*at == '\t' && delimiter != '\t')))
        at++;
    return at;
}

/* The first quote that is not doubled, or else `end`. */
static const char *closing_quote(const char *at, const char *end) {
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at ? at : end;
}

/* Where a comment starts, from `at` up to and with `mark`, or NULL. */
static const char *find_comment(const char *at, const char *mark, const char *end, Text comment) {
    size_t length = min_size((size_t)(mark - at) + comment.length, (size_t)(end - at));
    return comment.length ? memmem(at, length, comment.bytes, comment.length) : NULL;
}

/* Reads a cell that may have spaces, quotes or a comment around it. It returns the delimiter or
 * the row's end that follows. */
static const char *take_cell(Rows *rows, const char *at, const char *end, Text *cell) {
    char delimiter = rows->dialect->delimiter;
    at = past_spaces(at, end, delimiter);
    bool is_quoted = at < end && *at == '"';
    const char *mark = is_quoted ? closing_quote(++at, end) : next_mark(at, end, delimiter);
    *cell = (Text){at, (size_t)(mark - at)};
    rows->is_blank &= !is_quoted;
    if ((rows->is_misquoted = is_quoted && mark == end))
        return end;
    const char *next = past_spaces(mark + is_quoted, end, delimiter);
    const char *note = find_comment(is_quoted ? next : at, next, end, rows->dialect->comment);
    if (!is_quoted)
        *cell = text_trimmed((Text){at, (size_t)((note && note < mark ? note : mark) - at)});
    rows->is_comment = note && rows->count == 0 && rows->is_blank && cell->length == 0;
    if (!note && next < end && !is_line_end(*next)) {
        next -= delimiter == ' ' && next > mark + is_quoted;
        rows->is_misquoted = *next != delimiter && *next != '\t';
    }
    return note || rows->is_misquoted ? next_mark(next, end, '\n') : next;
}

/* Adds the row's cells, and returns its end. Most are bare, and are cut where they lie. */
static ALWAYS_INLINE const char *split_row(Rows *rows, const char *at, const char *end) {
    const char delimiter = rows->dialect->delimiter;
    const bool is_simple = delimiter != ' ' && rows->dialect->comment.length == 0;
    for (;; at++) {
        const char *mark = next_mark(at, end, delimiter);
        Text cell = {at, (size_t)(mark - at)};
        if (!is_simple ||
            (mark > at && ((unsigned char)*at <= '"' || (unsigned char)mark[-1] <= ' '))) {
            Text wrapped = {0};
            mark = take_cell(rows, at, end, &wrapped);
            cell = wrapped;
        }
        if (!add_cell(rows, cell) || rows->is_misquoted || mark == end || is_line_end(*mark))
            return mark;
        at = mark;
    }
}

bool rows_next(Rows *rows) {
    if (rows->rest.length == 0 || rows->task->failed)
        return false;
    const char *start = rows->rest.bytes, *end = start + rows->rest.length;
    rows->number++;
    rows->count = rows->extent = 0;
    rows->is_blank = true;
    rows->is_comment = rows->is_misquoted = false;
    const char *at = split_row(rows, start, end);
    rows->is_blank &= rows->extent == 0;
    rows->text = (Text){start, (size_t)(at - start)};
    at += end - at >= 2 && at[0] == '\r' && at[1] == '\n' ? 2 : at < end;
    rows->rest = (Text){at, (size_t)(end - at)};
    return !rows->task->failed;
}

bool rows_next_filled(Rows *rows) {
    while (rows_next(rows))
        if (!rows->is_blank)
            return true;
    return false;
}

void rows_split_past(Rows *rows, size_t length) {
    rows->count = rows->extent = 0;
    split_row(rows, text_trimmed(rows->text).bytes + length, rows->text.bytes + rows->text.length);
}

Text rows_unquote(const Rows *rows, size_t column, char *out) {
    Text cell = rows_cell(rows, column), text = {out, 0};
    bool is_quoted = rows_is_quoted(rows, cell);
    if (!is_quoted)
        return (Text){memcpy(out, cell.bytes, cell.length), cell.length};
    for (size_t i = 0; i < cell.length; i += cell.bytes[i] == '"' ? 2 : 1)
        out[text.length++] = cell.bytes[i];
    return text;
}

Text rows_copy(const Rows *rows, size_t column) {
    char *out = task_allocate(rows->task, rows_cell(rows, column).length + 1, 1);
    return out ? rows_unquote(rows, column, out) : (Text){0};
}

bool is_missing_mark(const Dialect *dialect, Text cell) {
    double number = cell_number(cell, dialect->decimal);
    for (size_t i = 0; i < dialect->missing_count; i++)
        if (number == dialect->missing_numbers[i] || text_equals(cell, dialect->missing[i]))
            return true;
    return false;
}
