/* A variable's record: all but its elements. */
#pragma once

#include "core/state/store.h"
#include "core/tensor/columns.h"

typedef struct Head {
    Tensor tensor; /* a description. A table's has no dtype, and the shape of a column. */

    /* Appending keeps the generation, and any other write draws a new one. Within a generation, the
     * element at a position of the stream never changes. `first` is the position of the tensor's
     * first. */
    uint64_t generation;
    int64_t first;

    Columns columns; /* a table's, which are only described. It has at least one. */
} Head;

static inline bool head_is_table(const Head *head) {
    return head->columns.count > 0;
}

/* The position after the last element. */
static inline int64_t head_stop(const Head *head) {
    return head->first + (int64_t)tensor_count(&head->tensor);
}

bool head_decode(Task *task, const Record *record, Head *head);
bool head_encode(Task *task, const Head *head, Text *value);
