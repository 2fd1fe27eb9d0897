/* Reading a column of texts as one dtype, in parallel. Nothing is rounded but a float's digits. */
#pragma once

#include "api/codec/common/table_options.h"
#include "core/time/zone.h"

typedef struct CellSyntax {
    DType dtype;
    char decimal;  /* 0 if nothing shows it: then it is a point, and 1,234 is no number */
    bool is_guess; /* so float64 may not round an integer */

    /* For times. */
    DateOrder orders;      /* that are allowed */
    size_t shortest_count; /* a whole number this long counts the unit. 0 if none does. */
    const Zone *zone;      /* of those with no offset, or NULL */
    bool refuses_offsets;
} CellSyntax;

typedef enum Flaw {
    FLAW_NONE,
    FLAW_KIND, /* it is no such thing at all */
    FLAW_MISSING,
    FLAW_FRACTION,
    FLAW_RANGE,
    FLAW_DIGITS,
    FLAW_TOO_FINE,
    FLAW_ORDER,
    FLAW_OFFSET,
    FLAW_CLOCK_CHANGE,
} Flaw;

/* What a time shows. The lowest bits are the DateOrders that it rules out. */
typedef unsigned Signs;
enum { SIGN_AMBIGUOUS = 8, SIGN_OFFSET = 16, SIGN_LOCAL = 32, SIGN_COUNT = 64 };

typedef struct Findings {
    Flaw flaw;   /* of the first cell that has one */
    size_t row;  /* of that cell */
    Signs signs; /* of all cells, if none has a flaw */
} Findings;

/* `cells` is a vector of strings. `tensor` gets elements unless there is a flaw or a failure. */
bool cells_parse(Task *task, const Tensor *cells, const CellSyntax *syntax, Tensor *tensor,
                 Findings *findings);

/* The first row that shows any of the signs, which some row does. */
size_t cells_find_sign(const Tensor *cells, const CellSyntax *syntax, Signs signs);
