/* Finding the brackets and commas of a JSON array, 64 bytes at a time. These read only the bytes
 * that they are given, so a text needs no padding. */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/shape.h"

/* What has been seen of an array so far. */
typedef struct Skim {
    size_t at;
    size_t depth;
    size_t commas, last_comma;

    /* leaves[d] is the count in the array reached by taking the first element d times. It is set
     * from `open_firsts` up, as those arrays close. */
    size_t open_firsts;
    size_t leaves[MAX_RANK];
} Skim;

enum { COMMA_SLACK = 16 };

typedef struct StructureKernels {
    /* Advances to `end`, or onto a quote or a brace, or past the bracket that takes the depth to 0.
     */
    void (*skim)(Skim *skim, const char *text, size_t end);

    /* Lists and counts the commas from `begin` up to `end`. Scribbles on COMMA_SLACK more entries.
     */
    size_t (*find_commas)(size_t *offsets, const char *text, size_t begin, size_t end);
} StructureKernels;

DECLARE_KERNELS(StructureKernels, structure_kernels)
