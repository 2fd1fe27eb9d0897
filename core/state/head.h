/* A variable's record: all but its elements. */
#pragma once

#include "core/state/store.h"
#include "core/tensor/tensor.h"

typedef struct Head {
    Tensor tensor; /* a description */

    /* Appending keeps the generation, and any other write draws a new one. Within a generation, the
     * element at a position of the stream never changes. `first` is the position of the tensor's
     * first. */
    uint64_t generation;
    int64_t first;
} Head;

bool head_decode(Task *task, const Record *record, Head *head);
bool head_encode(Task *task, const Head *head, Text *value);
