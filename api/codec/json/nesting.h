/* Where the brackets of a regular array stand among its leaves. */
#pragma once

#include "core/tensor/shape.h"

typedef struct Nesting {
    int rank;
    size_t leaves;
    size_t leaves_in[MAX_RANK]; /* of an array of rank 1, 2 and so on */
} Nesting;

static inline void nesting_start(Nesting *nesting, const int64_t *dims, int rank) {
    nesting->rank = rank;
    nesting->leaves = nesting->leaves_in[0] = 1; /* a scalar is a row with no brackets */
    for (int i = 0; i < rank; i++)
        nesting->leaves_in[i] = nesting->leaves *= (size_t)dims[rank - 1 - i];
}

/* How many arrays end, and so how many start, before a leaf that begins a row or is past the last.
 */
static inline int arrays_between(const Nesting *nesting, size_t leaf) {
    if (leaf == 0 || leaf == nesting->leaves)
        return nesting->rank;
    int count = 1;
    while (count < nesting->rank - 1 && leaf % nesting->leaves_in[count] == 0)
        count++;
    return count;
}
