/* A text's rows, one at a time, by libcsv unless a row has no quote to interpret:
 *
 *     rows_open(&rows, ...);
 *     while (rows_next(&rows))
 *         ...
 *     return rows_close(&rows);
 */
#pragma once

#include "core/buffer.h"
#include "core/text.h"

#include <csv.h>

/* Whole rows of a file. */
typedef struct Excerpt {
    Text text;
    size_t rows_above;
} Excerpt;

typedef struct Rows {
    /* The present row. */
    size_t number; /* in the file, from 1, as a spreadsheet would show it */
    size_t count;  /* of its cells */
    size_t extent; /* the same, less the empty cells at its end */
    bool is_blank; /* it holds only delimiters and spaces */
    bool is_misquoted, spans_lines;
    Text text, rest; /* of the file */

    Task *task;
    char delimiter;
    struct csv_parser parser;
    Buffer *cells;    /* Texts */
    Buffer *unquoted; /* their bytes, where libcsv gave them */
    size_t used, unchecked;
    bool has_ended;
} Rows;

void rows_open(Rows *rows, Task *task, Excerpt excerpt, char delimiter);

/* False at the end, or once the task has failed. A misquoted row ends with its faulty line. */
bool rows_next(Rows *rows);

/* The same, past any blank rows. */
bool rows_next_filled(Rows *rows);

/* Fails with bad_format if the row is misquoted. */
bool rows_check_quotes(const Rows *rows);

/* False if the task has failed. */
bool rows_close(Rows *rows);

/* Without its quotes or the spaces outside them, and empty past the row's end. */
static inline Text rows_cell(const Rows *rows, size_t column) {
    return column < rows->count ? ((const Text *)rows->cells->bytes)[column] : (Text){"", 0};
}

static inline Excerpt rows_below(const Rows *rows) {
    return (Excerpt){rows->rest, rows->number};
}

/* These find the ends of rows without parsing, as a line ends one if the quotes before it pair up.
 * The first gives the whole rows that cover `least` bytes. */
Text leading_rows(Text text, size_t least);
Text last_row(Text text);
