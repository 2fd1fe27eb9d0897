/* The peaks of a signal. All memory is the arena's. */
#pragma once

#include "core/runtime/task.h"

typedef struct Peaks {
    Task *task;
    const double *samples;
    size_t length;
    int64_t *positions; /* ascending */
    size_t count;
} Peaks;

/* Lists the samples above both neighbours, and the middles of such plateaus. */
bool peaks_find(Peaks *peaks);

/* Drops the peaks that are nearer than `distance` to a higher one that stays. It fails at
 * `location` if that leaves a choice between equals. */
bool peaks_space(Peaks *peaks, double distance, const Location *location);

/* For each sample, the lowest one on a side before any that is higher than itself: of several, the
 * nearest. `step` is -1 for the left, and 1 for the right. NULL on failure. */
const int64_t *peaks_bases(const Peaks *peaks, int step);
