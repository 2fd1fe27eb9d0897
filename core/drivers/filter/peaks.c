#include "core/drivers/filter/peaks.h"

#include <stdlib.h>

bool peaks_find(Peaks *peaks) {
    const double *x = peaks->samples;
    peaks->positions = task_allocate(peaks->task, peaks->length / 2 + 1, sizeof(int64_t));
    for (size_t i = 1; peaks->positions && i + 1 < peaks->length; i++) {
        if (!(x[i - 1] < x[i]))
            continue;
        size_t first = i;
        while (i + 2 < peaks->length && x[i + 1] == x[first])
            i++;
        if (x[i + 1] < x[first])
            peaks->positions[peaks->count++] = (int64_t)((first + i) / 2);
    }
    return task_continues(peaks->task);
}

typedef struct Ranked {
    double height;
    size_t peak;
} Ranked;

static int highest_first(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return (a->height < b->height) - (a->height > b->height);
}

bool peaks_space(Peaks *peaks, double distance, const Location *location) {
    int64_t *positions = peaks->positions;
    size_t count = peaks->count;
    Ranked *ranked = task_allocate(peaks->task, count + 1, sizeof *ranked);
    bool *is_dropped = task_allocate(peaks->task, count + 1, sizeof *is_dropped);
    if (!ranked || !is_dropped)
        return false;
    for (size_t i = 0; i < count; i++)
        ranked[i] = (Ranked){peaks->samples[positions[i]], i};
    qsort(ranked, count, sizeof *ranked, highest_first);
    for (const Ranked *top = ranked; top < ranked + count; top++) {
        for (int step = -1; step <= 1 && !is_dropped[top->peak]; step += 2) {
            for (size_t i = top->peak + (size_t)step;
                 i < count && (double)llabs(positions[i] - positions[top->peak]) < distance;
                 i += (size_t)step) {
                if (!is_dropped[i] && peaks->samples[positions[i]] == top->height)
                    return task_fail(peaks->task, ERROR_BAD_VALUE, location,
                                     "the peaks at %lld and %lld are equally high, and distance "
                                     "keeps only one: add a slight slope to say which",
                                     (long long)positions[top->peak], (long long)positions[i]);
                is_dropped[i] = true;
            }
        }
    }
    peaks->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_dropped[i])
            positions[peaks->count++] = positions[i];
    return task_continues(peaks->task);
}

/* A stack holds the samples that nothing has yet topped. Each hands its base to the one that does.
 */
const int64_t *peaks_bases(const Peaks *peaks, int step) {
    const double *x = peaks->samples;
    int64_t *bases = task_allocate(peaks->task, 2 * peaks->length + 1, sizeof *bases);
    if (!bases)
        return NULL;
    int64_t *stack = bases + peaks->length, length = (int64_t)peaks->length;
    size_t depth = 0;
    for (int64_t i = step < 0 ? 0 : length - 1; i >= 0 && i < length; i -= step) {
        bases[i] = i;
        for (; depth > 0 && x[stack[depth - 1]] <= x[i]; depth--)
            if (x[bases[stack[depth - 1]]] < x[bases[i]])
                bases[i] = bases[stack[depth - 1]];
        stack[depth++] = i;
    }
    return task_continues(peaks->task) ? bases : NULL;
}
