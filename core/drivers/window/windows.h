/* The windows of a vector: one for each row, from some rows before it to some rows after it. */
#pragma once

#include "core/tensor/tensor.h"

/* A number of rows: the same for all windows if `step` is 0, and one for each if it is 1. */
typedef struct Reach {
    const int64_t *counts;
    size_t step;
} Reach;

typedef struct Windows {
    size_t rows;
    Reach before, after;
    size_t longest; /* set by windows_measure */
} Windows;

/* The rows from `start` up to `end`. */
typedef struct Window {
    size_t start, end;
} Window;

static inline int64_t clamp_integer(int64_t value, int64_t lowest, int64_t highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

/* It stops at the vector's ends. One that would end before it starts is empty, at its end. */
static inline Window window_at(const Windows *windows, size_t row) {
    int64_t at = (int64_t)row, rest = (int64_t)windows->rows - at;
    int64_t before = windows->before.counts[row * windows->before.step];
    int64_t after = windows->after.counts[row * windows->after.step];
    size_t start = (size_t)(at - clamp_integer(before, -rest, at));
    size_t end = (size_t)(at + 1 + clamp_integer(after, -at - 1, rest - 1));
    return (Window){min_size(start, end), end};
}

/* Finds the longest. Fails with bad_value at `location` if a window starts or ends before the one
 * before it does. */
bool windows_measure(Task *task, Windows *windows, const Location *location);

/* The rows of a piece of work, which are enough to repay filling its first window. */
size_t windows_grain(const Windows *windows);

/* For a loop over rows that may be long: task_continues, asked only now and then. */
static inline bool continues_at(Task *task, size_t row) {
    enum { ROWS_BETWEEN_CHECKS = 1 << 14 };
    return !UNLIKELY(row % ROWS_BETWEEN_CHECKS == 0) || task_continues(task);
}
