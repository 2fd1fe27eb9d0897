/* A subscript is what stands between the square brackets, read against an array's rank. */
#pragma once

#include "api/program/numpy/array.h"

enum { MAX_SUBSCRIPT_PARTS = 2 * MAX_RANK };

typedef struct SubscriptPart {
    enum {
        PART_SLICE,
        PART_NEW_AXIS,
        PART_INTEGER,
        PART_SCALAR, /* an integer that only the run will tell */

        /* These make the subscript an advanced one. */
        PART_INDICES,
        PART_MASK,
    } kind;
    int span;        /* the array's axes that it stands for */
    Value array;     /* of a scalar, indices or a mask */
    Value bounds[3]; /* an integer's, or a slice's start, stop and step: ints, or no value */
} SubscriptPart;

typedef struct Subscript {
    SubscriptPart
        parts[MAX_SUBSCRIPT_PARTS]; /* an ellipsis becomes slices, and none trails whole */
    int count;
    int advanced;      /* how many parts are */
    bool is_scattered; /* the advanced parts and the integers have others between them */
    bool is_element;   /* it has an integer for each axis, and nothing else */
    bool has_0d_array; /* which counts as an integer, but gives a copy */
} Subscript;

bool subscript_read(Python *py, Value index, int rank, Subscript *subscript);

static inline bool part_is_advanced(const SubscriptPart *part) {
    return part->kind >= PART_INDICES;
}

/* The index that applies `part` to one axis, and takes the earlier ones whole. */
Value index_along(Python *py, int axis, Value part);
