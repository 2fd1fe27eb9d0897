/* Reducing many short segments of narrow rows at once, for segments.c. */
#pragma once

#include "core/drivers/segment/segments.h"

typedef struct Batch {
    const Reducer *reducer;
    bool is_retry; /* so the reducer looks at the results that are there */
    const SortedRows *rows;
    Tensor *output;
    size_t begin, end; /* rows. A segment starts at `begin`, and another before `end`. */
} Batch;

/* Whether a batch is worth starting at a segment of `length` rows. */
bool batch_suits(const SortedRows *rows, size_t length);

/* Each batch asks for the next one's data. This asks for that of the first, from row `begin` on. */
void prefetch_batch(const SortedRows *rows, size_t begin, size_t end);

/* Reduces one or more whole segments, and moves `end` back to where they stop. Each result has the
 * bits that it would have alone. False as the reducer's `finish` is. */
bool reduce_batch(Batch *batch);
