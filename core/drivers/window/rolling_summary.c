/* Sums, extremes and variances of windows, by a queue made of two stacks.
 *
 * A pivot cuts the window into a tail and a head. The head's summary grows as rows enter. The tail
 * has a summary from each of its rows to the pivot, so a row leaves at no cost. Once the tail is
 * used up, the whole window becomes the next one. Nothing is ever subtracted, so no error drifts,
 * and an outlier or an infinity reaches only the windows that hold it. */
#include "core/drivers/window/rolling.h"

#include "core/kernels/common/compensated.h"
#include "core/runtime/pool.h"

#include <assert.h>

/* Of a run of numbers. All zeros is that of none. */
typedef struct Partial {
    double count;
    double value;   /* the sum, the extreme, or for a variance the mean less `origin` */
    double residue; /* the sum's rounding error, or the sum of squared deviations */
    double origin;  /* one of the numbers: measuring from it keeps the digits that differ */
} Partial;

static ALWAYS_INLINE bool is_sum(RollingStatistic statistic) {
    return statistic == ROLLING_SUM || statistic == ROLLING_MEAN;
}

static ALWAYS_INLINE double extreme(RollingStatistic statistic, double a, double b) {
    return statistic == ROLLING_MIN ? (a < b ? a : b) : (a > b ? a : b);
}

/* A variance grows by Welford's update. */
static ALWAYS_INLINE Partial partial_add(RollingStatistic statistic, Partial part, double x) {
    if (isnan(x))
        return part;
    double count = part.count + 1;
    if (is_sum(statistic)) {
        Compensated total = compensated_add((Compensated){part.value, part.residue}, x);
        return (Partial){count, total.sum, total.error};
    }
    if (statistic != ROLLING_VARIANCE)
        return (Partial){count, UNLIKELY(count == 1) ? x : extreme(statistic, part.value, x)};
    double origin = UNLIKELY(count == 1) ? x : part.origin;
    double deviation = (x - origin) - part.value, step = deviation * (1 / count);
    return (Partial){count, part.value + step, part.residue + deviation * (deviation - step),
                     origin};
}

/* Only what `finish` reads. Variances join by Chan's formula. */
static ALWAYS_INLINE Partial partial_join(RollingStatistic statistic, Partial a, Partial b) {
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double count = a.count + b.count;
    if (is_sum(statistic)) {
        Compensated total =
            compensated_join((Compensated){a.value, a.residue}, (Compensated){b.value, b.residue});
        return (Partial){count, total.sum, total.error};
    }
    if (statistic != ROLLING_VARIANCE)
        return (Partial){count, extreme(statistic, a.value, b.value)};
    double gap = (b.origin - a.origin) + (b.value - a.value);
    return (Partial){count,
                     .residue = a.residue + b.residue + gap * gap * (a.count * b.count / count)};
}

static ALWAYS_INLINE double finish(RollingStatistic statistic, const Rolling *job, Partial part) {
    Compensated total = {part.value, part.residue};
    if (part.count < job->min_count || (part.count == 0 && statistic != ROLLING_SUM))
        return NAN;
    if (is_sum(statistic))
        return statistic == ROLLING_SUM ? compensated_value(total)
                                        : compensated_divide(total, part.count);
    if (statistic != ROLLING_VARIANCE)
        return part.value;
    double variance = part.count > job->ddof ? part.residue / (part.count - job->ddof) : NAN;
    return job->statistic == ROLLING_STD ? sqrt(variance) : variance;
}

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
        job->output[row] = finish(statistic, job, whole);
    }
    return true;
}

/* Each statistic gets a loop of its own. */
static bool slide_any(Rolling job, Tail tail, size_t begin, size_t end) {
    switch (job.statistic) {
    case ROLLING_SUM:
        return slide(ROLLING_SUM, &job, tail, begin, end);
    case ROLLING_MEAN:
        return slide(ROLLING_MEAN, &job, tail, begin, end);
    case ROLLING_MIN:
        return slide(ROLLING_MIN, &job, tail, begin, end);
    case ROLLING_MAX:
        return slide(ROLLING_MAX, &job, tail, begin, end);
    default:
        return slide(ROLLING_VARIANCE, &job, tail, begin, end);
    }
}

/* A tail is read only at rows where one of the piece's windows starts. */
static bool summarise_piece(void *context, size_t begin, size_t end) {
    const Rolling *job = context;
    size_t first = window_at(&job->windows, begin).start;
    size_t room = min_size(job->windows.longest, window_at(&job->windows, end - 1).start - first);
    Buffer *partials = buffer_new(job->task, room * sizeof(Partial));
    bool done =
        partials && slide_any(*job, (Tail){partials->bytes, room, first, first}, begin, end);
    buffer_release(partials);
    return done;
}

bool rolling_summary(Rolling *rolling) {
    assert(rolling->statistic != ROLLING_QUANTILE);
    return parallel_for(rolling->task, rolling->windows.rows, windows_grain(&rolling->windows),
                        summarise_piece, rolling);
}
