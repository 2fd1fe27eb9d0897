/* Sums, extremes and variances of windows, by a queue made of two stacks.
 *
 * A pivot cuts the window into a tail and a head. The head's summary grows as rows enter. The tail
 * has a summary from each of its rows to the pivot, so a row leaves at no cost. Once the tail is
 * used up, the whole window becomes the next one. Nothing is ever subtracted, so no error drifts,
 * and an outlier or an infinity reaches only the windows that hold it. */
#include "core/drivers/window/rolling.h"

#include "core/kernels/reduce/rolling_lanes.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef struct Tail {
    Partial *from; /* the summary from each row to the pivot, for as many rows as there is room */
    size_t room;
    size_t start, pivot;
} Tail;

static ALWAYS_INLINE bool tail_fill(RollingStatistic statistic, const Rolling *job, Tail *tail,
                                    Window window) {
    tail->start = window.start;
    tail->pivot = window.end;
    Partial part = {0};
    for (size_t i = window.end - window.start; i-- > 0;) {
        part = partial_add(statistic, part, job->input[window.start + i]);
        if (i < tail->room)
            tail->from[i] = part;
        if (!continues_at(job->task, i + 1))
            return false;
    }
    return true;
}

static ALWAYS_INLINE bool slide(RollingStatistic statistic, const Rolling *job, Tail tail,
                                size_t begin, size_t end) {
    Partial head = {0};
    size_t entered = tail.pivot;
    for (size_t row = begin; row < end; row++) {
        Window window = window_at(&job->windows, row);
        if (UNLIKELY(window.start > tail.pivot)) {
            if (!tail_fill(statistic, job, &tail, window))
                return false;
            head = (Partial){0};
            entered = window.end;
        }
        while (entered < window.end) {
            head = partial_add(statistic, head, job->input[entered++]);
            if (!continues_at(job->task, entered))
                return false;
        }
        Partial whole = window.start < tail.pivot
                            ? partial_join(statistic, tail.from[window.start - tail.start], head)
                            : head;
        job->output[row] = partial_result(statistic, job->rule, whole);
    }
    return true;
}

/* A tail is read only at rows where one of the piece's windows starts. */
static bool summarise_rows(const Rolling *job, size_t begin, size_t end) {
    if (begin == end)
        return true;
    size_t first = window_at(&job->windows, begin).start;
    size_t room = min_size(job->windows.longest, window_at(&job->windows, end - 1).start - first);
    Buffer *partials = buffer_new(job->task, room * sizeof(Partial));
    if (!partials)
        return false;
    const Rolling own = *job; /* which no store can alias */
    Tail tail = {partials->bytes, room, first, first};
    bool done = WITH_STATISTIC(own.rule.statistic, slide, &own, tail, begin, end);
    buffer_release(partials);
    return done;
}

/* The rows of one block of the lanes' kernel, or 0 if the windows do not suit it. */
static size_t block_rows(const Windows *windows) {
    bool is_fixed = windows->before.step == 0 && windows->after.step == 0;
    return is_fixed && windows->longest <= MAX_LANE_WINDOW ? WINDOW_LANES * windows->longest : 0;
}

/* The kernel takes the whole blocks, away from the vector's ends. */
static bool summarise_piece(void *context, size_t begin, size_t end) {
    const Rolling *job = context;
    const Windows *windows = &job->windows;
    size_t length = windows->longest, block = block_rows(windows), first = begin;
    while (block && first < end && window_at(windows, first).end < length)
        first++;
    if (!block || first == end)
        return summarise_rows(job, begin, end);
    size_t start = window_at(windows, first).start, rest = windows->rows - start;
    size_t blocks = min_size(end - first, rest - min_size(rest, length)) / block;
    Buffer *scratch = buffer_new(job->task, length * sizeof(LaneRow));
    if (!scratch)
        return false;
    rolling_kernels()->slide(job->rule, length, blocks, job->input + start, job->output + first,
                             scratch->bytes);
    buffer_release(scratch);
    return summarise_rows(job, begin, first) && summarise_rows(job, first + blocks * block, end);
}

bool rolling_summary(Rolling *rolling) {
    assert(rolling->rule.statistic != ROLLING_QUANTILE);
    size_t grain =
        round_up(windows_grain(&rolling->windows), max_size(1, block_rows(&rolling->windows)));
    return parallel_for(rolling->task, rolling->windows.rows, grain, summarise_piece, rolling);
}
