/* A stream's elements, as chunks in the store. Numbers lie as they do in memory, little-endian. A
 * string is its length in four bytes, and then its bytes. */
#pragma once

#include "core/state/selection.h"
#include "core/state/store.h"
#include "core/tensor/tensor.h"

#define CHUNK_SIZE MIB /* at most, but for one long string */

/* Takes the next string from the rest of a chunk. False if it is cut short. */
static inline bool take_stored_string(Text *rest, Text *text) {
    uint32_t length = UINT32_MAX;
    memcpy(&length, rest->bytes, min_size(sizeof length, rest->length));
    if (rest->length < sizeof length + length)
        return false;
    *text = (Text){rest->bytes + sizeof length, length};
    *rest = (Text){text->bytes + length, rest->length - sizeof length - length};
    return true;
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
