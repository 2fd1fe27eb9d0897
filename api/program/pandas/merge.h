/* Two frames to merge, and their keys. */
#pragma once

#include "api/program/pandas/groupby.h"

enum { LEFT, RIGHT };

typedef struct Side {
    DataFrame frame;
    const NamedArray **keys;
    size_t key_count;
    bool is_by_index;
    Value suffix;
    Value rows;    /* the one in each pair, or -1 */
    bool may_lack; /* a row in some pair */
} Side;

typedef struct Merge {
    Side sides[2];
    const char *how;
} Merge;

/* Sets each side's `rows`. `validate` is as the program gives it. */
bool merge_pair_rows(Python *py, Merge *merge, bool is_sorted, Value validate);

/* The DataFrame of those pairs. */
Value merged_frame(Python *py, const Merge *merge);
