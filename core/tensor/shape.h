/* Shapes, which before a run may be known only in part. */
#pragma once

#include "core/base/text.h"

enum { MAX_RANK = 32 };

/* A rank or a dimension that is not known yet. */
enum { UNKNOWN = -1 };

typedef struct Shape {
    int rank;
    int64_t dims[MAX_RANK];
} Shape;

/* Bit i stands for axis i. */
typedef uint64_t AxisSet;
#define EVERY_AXIS (~(AxisSet)0)

static inline bool axis_in(int axis, AxisSet axes) {
    return (axes >> axis & 1) != 0;
}

bool shape_is_known(const Shape *shape);
bool shape_equals(const Shape *a, const Shape *b);

/* Whether the two could turn out to be equal. */
bool shape_agrees(const Shape *a, const Shape *b);

static inline bool dim_agrees(int64_t a, int64_t b) {
    return a == b || a == UNKNOWN || b == UNKNOWN;
}

/* Whether the known dimensions, zeros aside, multiply to an int64. Every tensor's shape does, so
 * no product of its dimensions overflows. */
bool shape_is_countable(const Shape *shape);

/* The product of the known dimensions from `begin` up to `end`, or SIZE_MAX if that overflows. */
size_t shape_product(const Shape *shape, int begin, int end);

static inline size_t shape_count(const Shape *shape) {
    return shape_product(shape, 0, shape->rank);
}

/* "[2,null,3]" */
Label shape_label(const Shape *shape);
Label dims_label(const int64_t *dims, size_t count); /* any integers, as they are */

/* The position of the element at a row-major offset: "[1,0]". */
Label position_label(const Shape *shape, size_t offset);
