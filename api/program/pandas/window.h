/* What rolling, expanding and ewm give: rows, and how far along them each result looks. */
#pragma once

#include "api/program/pandas/along.h"

/* The `object` of both types. */
typedef struct RowWindows {
    Along along;          /* of a GroupBy's own method, it lacks the rows that have no group */
    const NamedArray *on; /* NULL, or the column of times that stands for the index */
    bool is_selected;
    int64_t min_periods;

    Value before, after; /* of a Rolling, as the rolling ops take them for the sorted rows */

    double alpha; /* the rest are an ExponentialMovingWindow's, as exponential_mean takes them */
    const char *weighting;
    bool ignores_nan;
} RowWindows;

extern const Type rolling_type, ewm_type;

static inline const RowWindows *windows_of(Value value) {
    return value.object;
}

/* The columns that a statistic is taken of: all but the keys of the groups, and `on`. */
Value measured_columns(Python *py, const RowWindows *windows);
