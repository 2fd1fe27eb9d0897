/* Finding runs, and sharing them among threads. */
#include "core/drivers/window/runs.h"

#include "core/runtime/pool.h"

static bool ids_ascend(void *context, size_t begin, size_t end) {
    const int64_t *ids = ((const Runs *)context)->ids;
    bool ascend = true;
    for (size_t row = max_size(begin, 1); row < end; row++)
        ascend &= ids[row - 1] <= ids[row];
    return ascend;
}

bool runs_check(Task *task, Runs runs, const Location *location) {
    return !runs.ids || parallel_for(task, runs.rows, PIECE_ELEMENTS, ids_ascend, &runs) ||
           task_fail(task, ERROR_BAD_VALUE, location,
                     "segment_ids is not sorted: expected ids that never decrease");
}

/* How many rows in one direction have the id at `id`, of the `most` that there are. The steps
 * double and then halve, so a short run costs little. */
static size_t count_alike(const int64_t *id, int64_t direction, size_t most) {
    size_t alike = 0, step = 1;
    for (; step <= most - alike && id[direction * (int64_t)(alike + step)] == *id; step *= 2)
        alike += step;
    while (step /= 2)
        if (step <= most - alike && id[direction * (int64_t)(alike + step)] == *id)
            alike += step;
    return alike;
}

Window run_at(Runs runs, size_t row) {
    if (!runs.ids)
        return (Window){0, runs.rows};
    return (Window){row - count_alike(runs.ids + row, -1, row),
                    row + 1 + count_alike(runs.ids + row, 1, runs.rows - row - 1)};
}

typedef struct RunWalk {
    Runs runs;
    RunPiece *piece;
    void *context;
    bool keeps_whole; /* a run then goes to the piece that has its first row */
} RunWalk;

static bool walk_piece(void *context, size_t begin, size_t end) {
    const RunWalk *walk = context;
    for (size_t row = begin; row < end;) {
        Window run = run_at(walk->runs, row);
        Window part = walk->keeps_whole ? run : (Window){row, min_size(run.end, end)};
        if (part.start == row && !walk->piece(walk->context, run, part))
            return false;
        row = run.end;
    }
    return true;
}

static bool walk_runs(Task *task, RunWalk walk) {
    enum { NANOSECONDS_A_ROW = 4 };
    return parallel_for(task, walk.runs.rows, grain_for(NANOSECONDS_A_ROW), walk_piece, &walk);
}

bool for_each_run_part(Task *task, Runs runs, RunPiece *piece, void *context) {
    return walk_runs(task, (RunWalk){runs, piece, context, .keeps_whole = false});
}

bool for_each_run(Task *task, Runs runs, RunPiece *piece, void *context) {
    return walk_runs(task, (RunWalk){runs, piece, context, .keeps_whole = true});
}
