/* Windows that reach a distance along sorted keys, such as times, and stay within their runs. */
#pragma once

#include "core/drivers/window/runs.h"

typedef struct Bounding {
    Task *task;
    Runs runs;
    const int64_t *keys; /* in each run they ascend, or else descend */
    bool are_times;      /* so none may be NaT */
    const Location *location;

    /* A window has the rows whose keys are from `back` behind its own to `ahead` past it. */
    int64_t back, ahead;
    bool ends_at_row; /* in place of `ahead` */

    int64_t *before, *after; /* the results: see windows.h */
} Bounding;

/* Fails with bad_value at `location` if the keys are out of order. */
bool find_bounds(Bounding *bounding);
