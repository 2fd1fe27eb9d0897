/* What one cell holds. */
#pragma once

#include "core/base/text.h"

/* A set of bits, which describes a cell or a whole column. */
typedef uint32_t CellKinds;

enum {
    CELL_EMPTY = 1 << 0,
    CELL_MISSING = 1 << 1, /* NA */
    CELL_TEXT = 1 << 2,
    CELL_BOOL = 1 << 3,
    CELL_WHOLE = 1 << 4,        /* 12 */
    CELL_REAL = 1 << 5,         /* 1e-5, inf: the same with either decimal mark */
    CELL_POINT = 1 << 6,        /* 1.5 */
    CELL_COMMA = 1 << 7,        /* 1,5 */
    CELL_UNSURE_POINT = 1 << 8, /* 1.234, where the mark may separate thousands */
    CELL_UNSURE_COMMA = 1 << 9, /* 1,234 */
    CELL_GROUPED = 1 << 10,     /* 1.234.567 or 1 234, which may be no one number */

    /* These come beside one of the above. */
    CELL_THOUSANDS = 1 << 11, /* 1,234.5 or $1,234: the separator is beyond doubt */
    CELL_PERCENT = 1 << 12,
    CELL_CURRENCY = 1 << 13, /* the first of a bit for each */

    CELLS_NUMBER = CELL_THOUSANDS - CELL_WHOLE,
    CELLS_VALUE = CELLS_NUMBER | CELL_BOOL,
    CELLS_MONEY = INT32_MAX - (CELL_CURRENCY - 1),
};

CellKinds cell_kind(Text cell);

/* Whether it starts as a spreadsheet's #REF! or #DIV/0! does. */
bool cell_is_error(Text cell);

/* Whether a letter comes before any digit. 12 kg, a dash and #DIV/0! stand for values instead. */
bool cell_reads_like_name(Text cell);

enum { RESPELLING_SLACK = 3 }; /* .5% becomes 0.5e-2 */

/* Writes a cell as number_read takes it, in at most RESPELLING_SLACK more bytes: NaN if it is
 * absent, and a boolean as 0 or 1. Empty if it is not a number with that decimal mark. */
Text cell_respelled(char *out, Text cell, char decimal);

/* The value of a short cell, or NaN. A `decimal` of 0 is a comma if the cell has one. */
double cell_number(Text cell, char decimal);
