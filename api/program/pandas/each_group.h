/* Tracing a function once for all the groups of a Series, where it does only what that allows. */
#pragma once

#include "api/program/pandas/groupby.h"

typedef struct EachResult {
    NamedArray column;
    bool is_per_row; /* and not an element for each group */
} EachResult;

/* False without a failure if the function needs each group by itself. */
bool call_on_all_groups(Python *py, const GroupBy *by, Value function, const Arguments *rest,
                        EachResult *result);

/* function(first, *rest) */
Value call_with_first(Python *py, Value function, Value first, const Arguments *rest);
