/* What one cell holds. */
#pragma once

#include "core/text.h"

/* Each is a bit, so that a set of them describes a column. */
typedef enum CellKind {
    CELL_EMPTY = 1 << 0,
    CELL_MISSING = 1 << 1, /* NA */
    CELL_TEXT = 1 << 2,
    CELL_BOOL = 1 << 3,
    CELL_WHOLE = 1 << 4,        /* 12, 1e5, inf: the same with either decimal mark */
    CELL_POINT = 1 << 5,        /* 1.5 */
    CELL_COMMA = 1 << 6,        /* 1,5 */
    CELL_UNSURE_POINT = 1 << 7, /* 1.234, where the mark may separate thousands */
    CELL_UNSURE_COMMA = 1 << 8, /* 1,234 */
    CELL_GROUPED = 1 << 9,      /* 1,234.5, 1.234.567, 1 234 */
} CellKind;

typedef uint16_t CellKinds;

enum {
    CELLS_ABSENT = CELL_EMPTY | CELL_MISSING,
    CELLS_NUMBER =
        CELL_WHOLE | CELL_POINT | CELL_COMMA | CELL_UNSURE_POINT | CELL_UNSURE_COMMA | CELL_GROUPED,
    CELLS_VALUE = CELLS_NUMBER | CELL_BOOL,
};

enum { RESPELLING_SLACK = 1 }; /* the 0 of 0.5 */

CellKind cell_kind(Text cell);

/* For text, as opposed to what stands for a value: 12 kg, $5, a dash or #DIV/0! */
bool cell_reads_like_name(Text cell);

/* Writes a cell as number_read takes it, in at most RESPELLING_SLACK more bytes: NaN if it is
 * absent, and a boolean as 0 or 1. Empty if it is not a number with that decimal mark. */
Text cell_respelled(char *out, Text cell, char decimal);
