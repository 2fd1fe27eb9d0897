/* A sample is a file's first rows that are not blank, as one delimiter splits them. */
#pragma once

#include "api/codec/csv/sheet.h"

enum { MAX_SAMPLED_ROWS = 64, MAX_SAMPLED_COLUMNS = 256 };

typedef struct Cell {
    Text text;
    CellKinds kind;
    bool is_date; /* which is text, and is looked for only if a table may be made */
} Cell;

typedef struct Line {
    size_t number, count, extent; /* as in Rows */
    Text text;
    Cell *cells;
    size_t sampled;       /* how many are in `cells`, at least one */
    size_t filled, first; /* how many cells are not empty, and the first such column */
    CellKinds kinds;
    bool is_comment; /* or looks like one */
    bool is_quoted, is_misquoted, has_wanted_name, follows_blank;
} Line;

typedef struct Sample {
    const Sheet *sheet;
    char delimiter;
    size_t count;
    Line lines[MAX_SAMPLED_ROWS];
    const Line *typical;   /* the widest that is as wide as the one above, or else the widest */
    size_t width, fullest; /* the most that lines as wide extend to, and have filled */
} Sample;

/* Samples the sheet's data below skip_rows, in the arena. NULL on failure. */
Sample *sample_take(const Sheet *sheet, char delimiter);

/* Sets `typical`, `width` and `fullest`, after a change of `count`. */
void sample_measure(Sample *sample);

/* What a column holds, from one line down. */
typedef struct ColumnStats {
    size_t wholes, fractions, values, dates;
    CellKinds kinds;
    bool is_text;    /* two thirds of it are, and not just marks such as ? or one repeated word */
    bool has_values; /* and is not text */
    bool has_dates;  /* and nothing else */
    bool counts;     /* from 0 or 1 */
    bool repeats;    /* the cell above it */
} ColumnStats;

ColumnStats column_stats(const Sample *sample, size_t from, size_t column);

/* What a line is, by how it differs from the lines below. */
typedef enum Role {
    ROLE_DATA,        /* nothing sets it apart */
    ROLE_DOUBTFUL,    /* it has text, which may be names */
    ROLE_ODD_NUMBERS, /* doubtful too: its numbers are unlike those below, as years would be */
    ROLE_NAMES,       /* it has a wanted name, or no value and a name above values */
} Role;

Role line_role(const Sample *sample, size_t at);

/* Whether a doubtful line is names if there must be some: it is all text, and none of it is like
 * the cells below. */
bool could_name_table(const Sample *sample, size_t at);

bool is_year(Cell cell);
