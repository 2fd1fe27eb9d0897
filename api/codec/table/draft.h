/* A draft is a table as a file gives it, before its columns have their final names and dtypes.
 * Every format's reader takes the same steps:
 *
 *     draft_add, for each column
 *     draft_match
 *     ...gives each column its cells, or its typed elements
 *     draft_finish, even after a failure */
#pragma once

#include "api/codec/common/table_options.h"
#include "core/runtime/name_map.h"

enum { MAX_COLUMN_NAME_LENGTH = 1024 };

typedef struct DraftColumn {
    Column column;
    size_t position; /* in the file */
    size_t repeats;  /* later columns that the file gives the same name */

    /* Set by draft_match. */
    DType stated; /* in the option `dtypes` */
    const Column *stored;

    /* Unless it is typed, its tensor holds cells: strings that borrow their bytes, "" if missing.
     */
    bool is_typed;
    DType declared;       /* by the file, for its cells */
    const DType *guesses; /* to try in turn if nothing else decides, up to a DTYPE_UNKNOWN */
    char decimal;         /* as in CellSyntax */
    bool holds_numbers;   /* by the file's own syntax */
} DraftColumn;

typedef struct Draft {
    Task *task;
    const TableOptions *options;
    const char *title; /* for a message: "the CSV" */

    /* The number that the client knows a row by. NULL if it is the row's position from 1. */
    size_t (*row_number)(const struct Draft *draft, size_t row);

    DraftColumn **columns;
    size_t count, capacity, rows;
    NameMap by_name;
} Draft;

/* draft.c: NULL on failure. The name may be empty or a repeat, until draft_match replaces it. */
DraftColumn *draft_add(Draft *draft, Text name, size_t position);

/* draft.c: matches the columns with `dtypes` and with the stored ones, by name. */
bool draft_match(Draft *draft);

/* draft.c: gives every column `rows` cells that are yet to be set. */
bool draft_allocate_cells(Draft *draft);

/* draft.c: moves the columns out if the task has not failed, and releases whatever is left. */
bool draft_finish(Draft *draft, Columns *columns);

/* settle.c: gives a column its final dtype and zone, and elements of its own. */
bool draft_settle(const Draft *draft, DraftColumn *column);

/* draft.c: how to ask for a dtype, spelt as a URL needs it: "dtypes=unit%20price:float64". */
Label dtypes_advice(const Draft *draft, const DraftColumn *column, DType dtype);

/* refusals.c: offers `dtypes` as it is, but with that one for the column. It is false. */
bool offer_dtype(const Draft *draft, const DraftColumn *column, DType dtype);

/* draft.c: a sentence on how an append gives a stored column that dtype. */
Label widen_advice(const DraftColumn *column, DType dtype);

/* The dtype that its cells are first read as, unless that is left to its guesses. */
static inline DType draft_column_dtype(const DraftColumn *column) {
    return column->declared ? column->declared
           : column->stated ? column->stated
           : column->stored ? column->stored->tensor.dtype
                            : DTYPE_UNKNOWN;
}

static inline Text *draft_cells(const DraftColumn *column) {
    return column->column.tensor.data;
}

/* The guesses that every format makes for text, and for true and false. */
extern const DType text_guesses[], bool_guesses[];
