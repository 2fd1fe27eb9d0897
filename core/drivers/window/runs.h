/* Runs: the stretches of a vector's rows that have one id. */
#pragma once

#include "core/drivers/window/windows.h"

typedef struct Runs {
    size_t rows;
    const int64_t *ids; /* ascending; NULL if all rows are one run */
} Runs;

/* Fails with bad_value at `location` unless the ids ascend. */
bool runs_check(Task *task, Runs runs, const Location *location);

/* The run that holds a row. */
Window run_at(Runs runs, size_t row);

/* Does the rows of `part`, which lie in `run`. */
typedef bool RunPiece(void *context, Window run, Window part);

/* Shares the runs among threads. The first may cut a run into parts, and the second never does. */
bool for_each_run_part(Task *task, Runs runs, RunPiece *piece, void *context);
bool for_each_run(Task *task, Runs runs, RunPiece *piece, void *context);
