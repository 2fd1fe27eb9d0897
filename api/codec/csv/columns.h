/* The columns of a sheet that a tensor takes. */
#pragma once

#include "api/codec/csv/sheet.h"

typedef struct Picks {
    const Sheet *sheet;
    size_t *columns, count;
    CellKinds kinds; /* of them all */
} Picks;

/* columns.c: those that the client named, or else all but margins and a count of the rows. */
bool pick_columns(const Sheet *sheet, Picks *picks);

/* numbers.c: checks that they hold numbers that read only one way, and finds their decimal mark. */
bool check_numbers(const Picks *picks, char *decimal);
