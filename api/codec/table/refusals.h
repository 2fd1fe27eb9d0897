/* Why a column's cells cannot be read, and the option that reads them. Each function is false. */
#pragma once

#include "api/codec/table/draft.h"
#include "api/codec/table/parse.h"

/* One attempt to read a column's cells. */
typedef struct Attempt {
    const Draft *draft;
    const DraftColumn *column;
    CellSyntax syntax;
    bool is_for_stored; /* its dtype is that of the table that is appended to */
    Findings findings;
} Attempt;

bool refuse_flaw(const Attempt *attempt);

/* For dates that leave no order of day and month possible, or several. */
bool refuse_date_order(const Attempt *attempt);

/* For times of which some show the one sign, and some the other. */
bool refuse_mixed_times(const Attempt *attempt, Signs one, Signs other);
