/* What the methods that run along rows share. Within groups they work on the rows sorted by group,
 * where each group is a segment, and then put the rows back. */
#pragma once

#include "api/program/pandas/groupby.h"

typedef struct Along {
    Value frame;       /* a Series or a DataFrame */
    const GroupBy *by; /* NULL if all rows are one group, and then the next two are NO_VALUE */
    Value places;      /* of the rows, once sorted */
    Value ids;         /* the group of each sorted row */
    Value kept;        /* NO_VALUE, or a mask that keeps only some of the sorted rows */
    Value positions;   /* 0, 1, 2 and so on */
} Along;

typedef enum Direction { EARLIER, LATER } Direction;

/* For a Series, a DataFrame or a GroupBy. */
Along along_of(Python *py, Value self);

/* Whether the method is a GroupBy's own. Those differ here and there from a Series', which is what
 * a function of each group calls. */
static inline bool is_group_method(const Along *along) {
    return along->by && !along->by->keeps_rows;
}

/* A column in the order of the groups, and back. The second makes a row with no group missing. */
Value along_sorted(Python *py, const Along *along, Value values);
Value along_restored(Python *py, const Along *along, Value sorted);

/* For each sorted row, how many rows of its group lie in that direction. */
Value along_room(Python *py, const Along *along, Direction direction);

/* The frame with `map` of each column, which it gets sorted. */
Value along_map(Python *py, const Along *along, ColumnMap *map, const void *context);

/* Refuses a column whose dtype the method does not take. */
Value refuse_column(Python *py, const char *method, const NamedArray *column);

/* Refuses any axis but that of the rows. */
bool check_along_rows(Python *py, Value axis);

/* The frame, without the columns that are not of those dtypes if `numeric_only` is true. */
Value numeric_columns(Python *py, Value frame, Value numeric_only, DTypeSet dtypes);

/* The position of a str among `choices`, which end with NULL. -1 if it is None or left out. */
bool choice_argument(Python *py, Value given, const char *name, const char *const *choices,
                     int *choice);
