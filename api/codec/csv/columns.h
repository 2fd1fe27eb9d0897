/* The columns of a sheet that a tensor or a table takes. */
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

/* numbers.c: what the sheet's columns of numbers show, picked or not. */
CellKinds decimal_evidence(const Sheet *sheet);

/* numbers.c: finds only the mark. `as_text` is the option that reads the cells as text instead. */
bool find_decimal(const Picks *picks, CellKinds evidence, const char *as_text, char *decimal);
