/* A part's first window is found by bisection, and each of the others from the one before. */
#include "core/drivers/window/bounds.h"

#include "core/tensor/time.h"

/* A run's keys. The complement reverses the order of integers and keeps their distances. */
typedef struct RunKeys {
    const int64_t *keys;
    int64_t flip; /* all ones if they descend */
} RunKeys;

static inline int64_t key_at(RunKeys keys, size_t row) {
    return keys.keys[row] ^ keys.flip;
}

/* The first row of `rows` whose key is at least `key`. */
static size_t bisect(RunKeys keys, Window rows, int128_t key) {
    while (rows.start < rows.end) {
        size_t middle = rows.start + (rows.end - rows.start) / 2;
        if (key_at(keys, middle) < key)
            rows.start = middle + 1;
        else
            rows.end = middle;
    }
    return rows.start;
}

/* As bisect, for a row that is usually one of the first few. */
static inline size_t advance(RunKeys keys, Window rows, int128_t key) {
    enum { MAX_STEPS = 8 };
    for (int step = 0; step < MAX_STEPS; step++, rows.start++)
        if (rows.start == rows.end || key_at(keys, rows.start) >= key)
            return rows.start;
    return bisect(keys, rows, key);
}

static bool bound_part(void *context, Window run, Window part) {
    const Bounding job = *(const Bounding *)context;
    RunKeys keys = {job.keys, job.keys[run.end - 1] < job.keys[run.start] ? -1 : 0};
    size_t start = run.start, end = run.start;
    for (size_t row = part.start; row < part.end; row++) {
        int128_t key = key_at(keys, row);
        if ((job.are_times && job.keys[row] == NAT) ||
            (row > run.start && key < key_at(keys, row - 1)))
            return false;
        start = advance(keys, (Window){start, run.end}, key - job.back);
        end =
            job.ends_at_row ? row + 1 : advance(keys, (Window){end, run.end}, key + job.ahead + 1);
        job.before[row] = (int64_t)row - (int64_t)start;
        job.after[row] = (int64_t)end - (int64_t)row - 1;
    }
    return true;
}

bool find_bounds(Bounding *bounding) {
    return for_each_run_part(bounding->task, bounding->runs, bound_part, bounding) ||
           task_fail(bounding->task, ERROR_BAD_VALUE, bounding->location,
                     "the keys of the windows are out of order%s: sort the rows by them first",
                     bounding->are_times ? " or hold NaT" : "");
}
