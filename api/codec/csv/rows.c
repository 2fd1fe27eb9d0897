#include "api/codec/csv/rows.h"

#include "api/codec/library_memory.h"

enum { LONGEST_SLICE = 512, CHECKED_BYTES = 1 << 16 };

static void start_parser(struct csv_parser *parser, unsigned char delimiter) {
    /* Unless it is strict, a stray quote swallows the rows that follow. */
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(parser, delimiter);
    csv_set_realloc_func(parser, library_realloc);
    csv_set_free_func(parser, library_free);
}

void rows_open(Rows *rows, Task *task, Excerpt excerpt, char delimiter) {
    *rows = (Rows){.number = excerpt.rows_above,
                   .rest = excerpt.text,
                   .task = task,
                   .delimiter = delimiter,
                   .cells = buffer_new(task, 256),
                   .unquoted = buffer_new(task, 256)};
    start_parser(&rows->parser, (unsigned char)delimiter);
}

bool rows_close(Rows *rows) {
    csv_free(&rows->parser);
    buffer_release(rows->cells);
    buffer_release(rows->unquoted);
    return !rows->task->failed;
}

static bool make_room(Buffer *buffer, size_t size) {
    return size <= buffer->size || buffer_grow(buffer, size + size / 2);
}

static ALWAYS_INLINE bool add_cell(Rows *rows, Text cell) {
    if (!make_room(rows->cells, (rows->count + 1) * sizeof cell))
        return false;
    ((Text *)rows->cells->bytes)[rows->count++] = cell;
    rows->extent = cell.length ? rows->count : rows->extent;
    return true;
}

/* The cell is pointed at its bytes once they have stopped moving. */
static void copy_cell(void *bytes, size_t length, void *context) {
    Rows *rows = context;
    if (make_room(rows->unquoted, rows->used + length) && add_cell(rows, (Text){NULL, length})) {
        memcpy((char *)rows->unquoted->bytes + rows->used, bytes, length);
        rows->used += length;
    }
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Rows *)context)->has_ended = true;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static Text text_after(Text text, size_t length) {
    return (Text){text.bytes + length, text.length - length};
}

/* Up to the first CR or LF and with it, or else a bounded part of the line. */
static Text next_slice(Text text) {
    size_t length = min_size(text.length, LONGEST_SLICE);
    for (const char *ending = "\n\r"; *ending; ending++) {
        const char *found = memchr(text.bytes, *ending, length);
        length = found ? (size_t)(found - text.bytes) + 1 : length;
    }
    return (Text){text.bytes, length};
}

static ALWAYS_INLINE bool note_progress(Rows *rows, size_t bytes) {
    if ((rows->unchecked += bytes) < CHECKED_BYTES)
        return true;
    rows->unchecked = 0;
    return task_continues(rows->task);
}

static void parse_slice(Rows *rows) {
    Text slice = next_slice(rows->rest);
    rows->rest = text_after(rows->rest, slice.length);
    struct csv_parser *parser = &rows->parser;
    /* It grows its buffer by this much, which would otherwise make a long cell quadratic. */
    csv_set_blk_size(parser, max_size(128, csv_get_buffer_size(parser) / 2));
    if (!rows->is_misquoted)
        rows->is_misquoted =
            csv_parse(parser, slice.bytes, slice.length, copy_cell, end_row, rows) < slice.length;
    if (is_line_end(slice.bytes[slice.length - 1])) {
        rows->has_ended |= rows->is_misquoted;
        rows->spans_lines |= !rows->has_ended;
    }
    note_progress(rows, slice.length);
}

static void parse_row(Rows *rows) {
    rows->count = rows->extent = rows->used = 0;
    rows->has_ended = rows->is_blank = false;
    library_memory_charge_to(rows->task);
    while (!rows->has_ended && rows->rest.length > 0 && !rows->task->failed)
        parse_slice(rows);
    if (!rows->has_ended && !rows->is_misquoted)
        rows->is_misquoted = csv_fini(&rows->parser, copy_cell, end_row, rows) != 0;
    if (rows->is_misquoted) {
        csv_free(&rows->parser);
        start_parser(&rows->parser, (unsigned char)rows->delimiter);
    }
    Text *cells = rows->cells->bytes;
    for (size_t i = 0, at = 0; i < rows->count; at += cells[i++].length)
        cells[i].bytes = (char *)rows->unquoted->bytes + at;
}

/* The first byte that may end a cell or is a quote, or else `end`. */
static ALWAYS_INLINE const char *next_mark(const char *at, const char *end, char delimiter) {
    typedef char Bytes __attribute__((vector_size(8)));
    for (Bytes bytes; (size_t)(end - at) >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        uint64_t marks =
            (uint64_t)((bytes == delimiter) | (bytes == '\n') | (bytes == '\r') | (bytes == '"'));
        if (marks)
            return at + __builtin_ctzll(marks) / 8; /* little-endian */
    }
    while (at < end && *at != delimiter && !is_line_end(*at) && *at != '"')
        at++;
    return at;
}

/* Most rows of numbers can be cut where they lie, several times faster than libcsv copies them.
 * False at a quote. */
static bool split_row(Rows *rows) {
    const char *at = rows->rest.bytes, *end = at + rows->rest.length, *mark;
    rows->count = rows->extent = 0;
    do {
        mark = next_mark(at, end, rows->delimiter);
        Text cell = {at, (size_t)(mark - at)};
        bool is_bare = cell.length == 0 || (*at > ' ' && mark[-1] > ' ');
        if ((mark < end && *mark == '"') || !add_cell(rows, is_bare ? cell : text_trimmed(cell)) ||
            !note_progress(rows, cell.length + 1))
            return false;
        at = mark + (mark < end);
    } while (mark < end && *mark == rows->delimiter);
    rows->rest = (Text){at, (size_t)(end - at)};
    rows->is_blank = rows->extent == 0;
    return true;
}

bool rows_next(Rows *rows) {
    if (rows->rest.length == 0 || rows->task->failed)
        return false;
    const char *start = rows->rest.bytes;
    rows->number++;
    rows->is_misquoted = rows->spans_lines = false;
    if (!split_row(rows))
        parse_row(rows);
    if (rows->rest.length > 0 && rows->rest.bytes > start &&
        memcmp(rows->rest.bytes - 1, "\r\n", 2) == 0)
        rows->rest = text_after(rows->rest, 1);
    rows->text = (Text){start, (size_t)(rows->rest.bytes - start)};
    return !rows->task->failed;
}

bool rows_next_filled(Rows *rows) {
    while (rows_next(rows))
        if (!rows->is_blank)
            return true;
    return false;
}

bool rows_check_quotes(const Rows *rows) {
    return !rows->is_misquoted ||
           task_fail(
               rows->task, ERROR_BAD_FORMAT, NULL,
               "the CSV has a stray or unclosed quote at row %zu, column %zu: expected quotes "
               "around the whole cell, and any inside it doubled. If the cells are split "
               "wrongly, give delimiter",
               rows->number, rows->count + 1);
}

Text leading_rows(Text text, size_t least) {
    size_t at = min_size(least, text.length);
    unsigned char quotes = 0;
    for (size_t i = 0; i < at; i++)
        quotes ^= text.bytes[i] == '"';
    for (; at < text.length; at++) {
        if (!quotes && is_line_end(text.bytes[at - 1]) &&
            memcmp(text.bytes + at - 1, "\r\n", 2) != 0)
            break;
        quotes ^= text.bytes[at] == '"';
    }
    return (Text){text.bytes, at};
}

Text last_row(Text text) {
    size_t at = text.length;
    at -= at > 0 && text.bytes[at - 1] == '\n';
    at -= at > 0 && text.bytes[at - 1] == '\r';
    for (bool is_quoted = false; at > 0 && (is_quoted || !is_line_end(text.bytes[at - 1])); at--)
        is_quoted ^= text.bytes[at - 1] == '"';
    return text_after(text, at);
}
