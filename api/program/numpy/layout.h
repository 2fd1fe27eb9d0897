/* A layout says where a view's elements lie among those of the array that owns them, which are
 * counted in row-major order. */
#pragma once

#include "api/program/numpy/array.h"
#include "core/drivers/move/slicing.h"

typedef struct Layout {
    Shape shape;               /* with no UNKNOWN dimension */
    int64_t strides[MAX_RANK]; /* in elements, and 0 along an axis of fewer than two */
    int64_t offset;
    const Traced *shift; /* an int64 scalar that adds to the offset, or NULL */
} Layout;

Layout layout_row_major(const Shape *shape);
bool layout_is_contiguous(const Layout *layout);
bool layout_equals(const Layout *a, const Layout *b);

Layout layout_sliced(const Layout *base, const Slicing *slicing);

/* Without `axis`, at a position along it that only the run will tell. */
bool layout_picked(Python *py, const Layout *base, int axis, const Traced *position,
                   Layout *layout);

/* A step along axis i of `shape` is a step along each of the base's axes in `moves[i]`. */
Layout layout_moving(const Layout *base, const Shape *shape, const AxisSet *moves);

/* False if no strides can give the elements this shape. `merges` tells whether the answer rests on
 * how the strides of different axes compare. */
bool layout_reshaped(const Layout *base, const Shape *shape, Layout *layout, bool *merges);

/* The elements that it picks from those of `owner`. */
Value layout_read(Python *py, const Layout *layout, Value owner);

/* A copy of `owner` in which they are `updates`, broadcast. */
Value layout_update(Python *py, const Layout *layout, Value owner, Value updates);
