/* The steps of reading a file, and what they find.
 *
 * Its first and last rows show where the table lies. One pass then surveys the table, for its
 * shape and what each column holds. A second fills the tensor, once its reader has picked a dtype.
 */
#pragma once

#include "api/codec/csv/cells.h"
#include "api/codec/csv/csv.h"
#include "api/codec/csv/rows.h"

/* The part of the table that one thread takes. */
typedef struct Stretch {
    Excerpt excerpt;
    size_t all_rows, kept_rows, kept_above;
    size_t fewest_cells; /* in a row that is not blank */
} Stretch;

typedef struct Sheet {
    Source source; /* first, so that a Source * is a Sheet * */
    Task *task;
    CsvOptions options;
    char delimiter;
    Text *wanted; /* the columns that the client named */
    size_t wanted_count;

    Excerpt table;        /* the whole file at first, and in the end only the rows of data */
    size_t top_row;       /* the number of the header, or else of the first row of data */
    size_t width;         /* the cells in that row */
    Text *names;          /* NULL without a header */
    bool *is_mostly_text; /* by column, in the first rows */

    _Atomic CellKinds *kinds; /* by column, in all the rows */
    Stretch *stretches;
    size_t stretch_count, row_count;

    size_t *picks; /* the tensor's columns */
    size_t pick_count;
} Sheet;

/* Whether enough of a table's first rows have been seen to judge it by. */
enum { MOST_SAMPLED = 64 };
static inline bool sample_is_full(size_t rows, size_t bytes) {
    return rows == MOST_SAMPLED || (rows >= 8 && bytes > 64 * KIB);
}

static inline void sheet_open_rows(const Sheet *sheet, Rows *rows, Excerpt excerpt) {
    rows_open(rows, sheet->task, excerpt, sheet->delimiter);
}

static inline bool sheet_keeps_row(const Sheet *sheet, const Rows *rows) {
    return !rows->is_blank || sheet->options.keeps_blank_rows == STATED_YES;
}

/* For a loop over cells, of which one row may have any number. */
static inline bool sheet_continues(const Sheet *sheet, size_t cells) {
    return (cells + 1) % (16 * KIB) != 0 || task_continues(sheet->task);
}

/* The steps, in order. */
bool sheet_list_wanted(Sheet *sheet);    /* columns.c */
bool sheet_find_delimiter(Sheet *sheet); /* delimiter.c: also skips the rows that the client said */
bool sheet_find_header(Sheet *sheet);    /* header.c */
bool sheet_find_footer(Sheet *sheet);    /* footer.c */
bool sheet_survey(Sheet *sheet);         /* survey.c */
bool sheet_pick_columns(Sheet *sheet);   /* columns.c */
bool sheet_drop_index(Sheet *sheet);     /* index.c */
bool sheet_fill(Source *source, Task *task, Tensor *tensor, bool is_guess); /* fill.c */

/* survey.c: visits the stretches in parallel. A fault that it reports is the first in the file. */
typedef bool StretchVisitor(void *context, Stretch *stretch);
bool sheet_visit(Sheet *sheet, StretchVisitor *visit, void *context);

/* survey.c: whether it has no name and no cell. */
bool sheet_column_is_void(const Sheet *sheet, size_t column);

/* columns.c: whether the client's name for a column could be a position among `width`. */
bool is_position(Text name, size_t width, size_t *position);

/* columns.c: as names match, if none does exactly. */
bool text_equals_loosely(Text a, Text b);

/* columns.c: what the tensor's columns hold. */
CellKinds sheet_picked_kinds(const Sheet *sheet);

/* columns.c: `row 3, column 2 ("wind")`, and `"wind"` or else the position that picks it. */
Label cell_label(const Sheet *sheet, size_t row, size_t column);
Label column_label(const Sheet *sheet, size_t column);

/* columns.c: appends to what the client could give as `columns`. */
void list_column(const Sheet *sheet, size_t column, Label *list);

/* numbers.c: checks that the tensor's columns hold numbers that read only one way, and finds their
 * decimal mark. */
bool sheet_check_numbers(const Sheet *sheet, char *decimal);
