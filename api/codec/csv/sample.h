/* A sample is a file's first rows that are not blank, as one dialect splits them. */
#pragma once

#include "api/codec/csv/sheet.h"

enum { MAX_SAMPLED_ROWS = 64, MAX_SAMPLED_COLUMNS = 256 };

typedef struct Cell {
    Text text;
    CellKinds kind;
} Cell;

typedef struct Line {
    size_t number;
    Text text;
    size_t count, extent; /* as in Rows */
    size_t filled, first; /* how many cells are not empty, and the first such column */
    size_t sampled, room; /* how many are in `cells`, at least one, and how many would fit */
    Cell *cells;
    CellKinds kinds;
    bool is_comment; /* or looks like one */
    bool is_quoted, is_misquoted, spans_lines, has_wanted_name, follows_blank;
} Line;

typedef struct Sample {
    char delimiter;
    size_t count;
    Line lines[MAX_SAMPLED_ROWS];
} Sample;

/* Samples the sheet's data, in the arena. NULL on failure. */
Sample *sample_take(const Sheet *sheet, char delimiter);

/* What a column holds, from one line down. */
typedef struct Census {
    size_t wholes, fractions, values, texts;
    CellKinds kinds;
    bool is_text;    /* most of it is, and not just marks such as ? or one word over and over */
    bool has_values; /* and is not text */
    bool counts;     /* from 0 or 1 */
    bool repeats;    /* the cell above it comes again */
} Census;

Census sample_census(const Sample *sample, size_t from, size_t column);
