/* Monotonic time, in seconds. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Seconds on a clock that never steps back. */
static inline double clock_seconds(void) {
    return clock_read(CLOCK_MONOTONIC);
}

/* As clock_seconds, but a few milliseconds behind and several times quicker to read. */
static inline double clock_seconds_roughly(void) {
    return clock_read(CLOCK_MONOTONIC_COARSE);
}
