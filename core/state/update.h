/* An update replaces some rows of a dense variable, and neither reads nor writes the others. */
#pragma once

#include "core/state/chunks.h"

typedef struct Update {
    int64_t first; /* the position in the stream of row 0 */
    size_t width;  /* of a row, which is not empty */
    Tensor rows;   /* int64: they ascend, and are distinct */
    Tensor picks;  /* int64: for each of those, which row of `values` it gets */
    Tensor values; /* or a scalar, for every element */
    struct Update *next;
} Update;

/* The elements of a stream from `start` up to `stop`. */
typedef struct Extent {
    int64_t start, stop;
} Extent;

/* A list in a task's arena. It starts as all zeros. */
typedef struct Extents {
    Extent *items;
    size_t count, capacity;
} Extents;

/* Completes an update that has its `first` and `width`. There is at least one index, and the last
 * of any that repeat wins. The caller releases the update, after a failure too. */
bool update_prepare(Task *task, Update *update, const Tensor *indices, const Tensor *values);

void update_release(Update *update);

static inline size_t update_count(const Update *update) {
    return tensor_count(&update->rows) * update->width;
}

/* The elements that it replaces. */
static inline Selection update_selection(const Update *update) {
    return (Selection){update->first,
                       update->width,
                       1,
                       {{tensor_count(&update->rows), update->width}},
                       update->rows.data};
}

/* The bytes of the strings that it writes, or somewhat more. */
size_t update_text_bytes(const Update *update);

/* Writes its elements that are numbered from `begin` up to `end` into `elements`, which hold the
 * stream from position `origin` on. Strings still point at the update's text. */
void update_apply(const Update *update, size_t begin, size_t end, void *elements, int64_t origin);

/* update_save.c: writes what a list of them changes, from position `first` on, into the chunks. It
 * adds to `changed` an extent for each of those. */
bool updates_save(Session *session, Stream stream, const Update *updates, int64_t first,
                  Extents *changed);
