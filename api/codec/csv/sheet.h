/* A sheet is the table that a file holds: its dialect, its columns' names and kinds, and its rows
 * of data. It knows nothing of tensors. layout.h finds one, and source.c makes a tensor of it. */
#pragma once

#include "api/codec/csv/csv.h"
#include "api/codec/csv/rows.h"

/* The part of the data that one thread takes. */
typedef struct Chunk {
    RowRange range;
    size_t all_rows, kept_rows, kept_above;
    bool has_blank_row;
} Chunk;

typedef struct Sheet {
    Task *task;
    CsvOptions options;
    Dialect dialect;
    Text *wanted; /* the columns that the client named */
    size_t wanted_count;

    size_t top_row; /* the number of the header, or else of the first row of data */
    size_t header_rows;

    size_t width;
    size_t least_cells;       /* in a row: the width without what looks like trailing delimiters */
    Text *names;              /* by column, or NULL without a header */
    _Atomic CellKinds *kinds; /* by column */
    bool *is_text;            /* by column: a number in it is text too */

    RowRange data; /* the whole file, until the layout is found */
    Chunk *chunks;
    size_t chunk_count, row_count;
} Sheet;

static inline void sheet_open_rows(const Sheet *sheet, Rows *rows, RowRange range) {
    rows_open(rows, sheet->task, range, &sheet->dialect);
}

static inline bool sheet_keeps_row(const Sheet *sheet, const Rows *rows) {
    return !rows->is_blank || (sheet->options.keeps_blank_rows == STATED_YES && !rows->is_comment);
}

/* For a loop over cells, of which one row may have any number. */
static inline bool sheet_continues(const Sheet *sheet, size_t cells) {
    return (cells + 1) % (16 * KIB) != 0 || task_continues(sheet->task);
}

static inline bool sheet_has_name(const Sheet *sheet, size_t column) {
    return sheet->names && column < sheet->width && sheet->names[column].length > 0;
}

/* Whether it has no name and no cell. */
static inline bool sheet_column_is_void(const Sheet *sheet, size_t column) {
    return !(sheet->kinds[column] & ~(CellKinds)CELL_EMPTY) && !sheet_has_name(sheet, column);
}

/* Whether it starts with a #, but not as #REF! does, and the client gave no comment option. */
bool looks_like_comment(const Sheet *sheet, const Rows *rows);

/* Whether the row is a comment or looks like one. If so, "# x y" is split into its two names. */
bool sheet_split_comment(const Sheet *sheet, Rows *rows);

/* Cuts the data into chunks. The last is short, so that the last rows are quick to find. */
bool sheet_cut(Sheet *sheet);

/* Visits the chunks in parallel. A fault that it reports is the first in the file. */
typedef bool ChunkVisitor(void *context, Chunk *chunk);
bool sheet_visit(const Sheet *sheet, ChunkVisitor *visit, void *context);

/* Whether the client's name for a column could be a position among `width`. */
bool is_position(Text name, size_t width, size_t *position);

/* A name without the spaces around it, or the # that NumPy puts before a header. */
Text bare_name(Text name);

/* How names match, if none does exactly. */
bool names_match_loosely(Text a, Text b);
