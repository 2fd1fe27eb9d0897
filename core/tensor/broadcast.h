/* NumPy's broadcasting rule, for shapes whose ranks are known and whose dimensions may not be. */
#pragma once

#include "core/tensor/shape.h"

/* Sets `result`, which may be `a` or `b`, to the shape that both stretch to. False, with `result`
 * untouched, if there can be none. */
bool shape_broadcast(Shape *result, const Shape *a, const Shape *b);

/* Whether `from` could stretch to `to`, with `to` left as it is. */
bool shape_broadcasts_to(const Shape *from, const Shape *to);

/* The dimension that lines up with the `back`th from the end, counted from 1. */
static inline int64_t dim_from_end(const Shape *shape, int back) {
    return back <= shape->rank ? shape->dims[shape->rank - back] : 1;
}
