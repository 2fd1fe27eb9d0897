/* A stream's elements, as chunks in the store. Numbers lie as they do in memory, little-endian. A
 * string is its length in four bytes, and then its bytes. */
#pragma once

#include "core/state/store.h"
#include "core/tensor/tensor.h"

/* Runs of elements at even distances. */
typedef struct Selection {
    int64_t start;
    size_t run, stride, runs; /* run <= stride */
} Selection;

static inline Selection selection_of(int64_t start, size_t count) {
    return (Selection){start, count, count, 1};
}

/* Fills the elements of `into`, which is allocated and holds as many as are selected. Strings
 * need a new buffer, and their text then fills its `strings`, in order. */
bool chunks_read(Session *session, Stream stream, Selection selection, Tensor *into);

/* Points strings that have their lengths at their text, which lies in order in `strings`. */
void texts_point_in_order(Tensor *tensor);

/* Adds a tensor's elements to a stream that stops at `stop`. Small chunks merge as they come, so
 * that a stream of any history is as quick to read as one written at once. */
bool chunks_append(Session *session, Stream stream, int64_t stop, const Tensor *elements);

/* A sparse tensor's offsets as a tensor, borrowed. */
static inline Tensor offsets_of(const Tensor *sparse) {
    return (Tensor){DTYPE_INT64, {1, {(int64_t)sparse->entries}}, sparse->offsets};
}
