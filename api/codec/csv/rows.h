/* A text's rows, one at a time:
 *
 *     rows_open(&rows, ...);
 *     while (rows_next(&rows))
 *         ...
 *     return rows_close(&rows);
 *
 * A quote has a meaning only at a cell's start, so 24" is plain text. libcsv allows that only by
 * also letting a stray quote swallow rows, and knows neither comments nor runs of spaces. */
#pragma once

#include "api/codec/csv/cells.h"
#include "core/runtime/buffer.h"

enum { MAX_MISSING_MARKS = 16 };

typedef struct Dialect {
    char delimiter; /* a space stands for any run of spaces and tabs */
    char decimal;   /* 0 unless the client stated it */
    Text comment;   /* outside quotes, it ends a row */
    size_t missing_count;
    Text *missing; /* the client's own marks, and their values or NaN */
    double missing_numbers[MAX_MISSING_MARKS];
} Dialect;

/* Whole rows of a file. */
typedef struct RowRange {
    Text text;
    size_t rows_above;
} RowRange;

typedef struct Rows {
    /* The present row. */
    size_t number;     /* in the file, from 1, as a spreadsheet would show it */
    size_t count;      /* of its cells */
    size_t extent;     /* the cells up to the last that is not empty */
    bool is_blank;     /* it holds only delimiters, spaces and a comment */
    bool is_comment;   /* it holds only a comment */
    bool is_misquoted; /* it then ends with the faulty line, and the faulty cell is its last */
    Text text, rest;   /* of the file, without the line end between them */

    Task *task;
    const Dialect *dialect;
    Buffer *cells; /* Texts */
    size_t unchecked;
} Rows;

void rows_open(Rows *rows, Task *task, RowRange range, const Dialect *dialect);

/* These are false at the end, or once the task has failed. The second passes blank rows. */
bool rows_next(Rows *rows);
bool rows_next_filled(Rows *rows);

/* Splits the row again, without its first bytes. */
void rows_split_past(Rows *rows, size_t length);

/* False if the task has failed. */
bool rows_close(Rows *rows);

/* A part of the file, without the quotes and spaces around it, but with quotes inside it still
 * doubled. Empty past the row's end. */
static inline Text rows_cell(const Rows *rows, size_t column) {
    return column < rows->count ? ((const Text *)rows->cells->bytes)[column] : (Text){"", 0};
}

static inline bool rows_is_quoted(const Rows *rows, Text cell) {
    return cell.length > 0 && cell.bytes > rows->text.bytes && cell.bytes[-1] == '"';
}

/* Writes the text that a cell stands for, which is no longer than the cell. */
Text rows_unquote(const Rows *rows, size_t column, char *out);

/* That text in the arena, ended by NUL. Its bytes are NULL on failure. */
Text rows_copy(const Rows *rows, size_t column);

bool is_missing_mark(const Dialect *dialect, Text cell);

/* A cell as a number is read from it: NA in place of the client's own mark for that. */
static inline Text rows_value(const Rows *rows, size_t column) {
    Text cell = rows_cell(rows, column);
    return rows->dialect->missing_count && is_missing_mark(rows->dialect, cell) ? text_of("NA")
                                                                                : cell;
}

static inline RowRange rows_below(const Rows *rows) {
    return (RowRange){rows->rest, rows->number};
}

static inline bool rows_spans_lines(const Rows *rows) {
    return memchr(rows->text.bytes, '\n', rows->text.length) ||
           memchr(rows->text.bytes, '\r', rows->text.length);
}
