/* A view picks elements of a tensor by an offset and a stride for each axis. Most ops that move
 * data describe their result as a view, and leave the work to view_copy. */
#pragma once

#include "core/drivers/common/cursor.h"
#include "core/tensor/tensor.h"

typedef struct View {
    const Tensor *tensor; /* borrowed */
    ptrdiff_t offset;     /* of the first element */
    Strides axes;         /* a stride may be negative or 0, and here a size may be 0 */
} View;

/* The whole of a tensor whose shape is known. */
View view_of(const Tensor *tensor);

/* The whole of a tensor, repeated to fill a shape that it broadcasts to. */
View view_broadcast(const Tensor *tensor, const Shape *shape);

/* A matrix of `rows` rows, `stride` apart, each of `width` adjacent elements. */
static inline View view_rows(const Tensor *tensor, size_t offset, size_t rows, size_t stride,
                             size_t width) {
    return (View){tensor, (ptrdiff_t)offset, {2, {rows, width}, {(ptrdiff_t)stride, 1}}};
}

/* Keeps `count` positions of an axis, from `start` on and `step` apart. */
void view_narrow(View *view, int axis, int64_t start, int64_t step, int64_t count);

/* Gives the view's elements, in row-major order, to an output that has its dtype and any shape of
 * that many. They are shared if they already lie in that order, and else copied. */
bool view_to_tensor(Task *task, const View *view, Tensor *output);

/* As view_to_tensor, outside any op: copied strings then keep the input's bytes alive. On failure
 * the output has no elements. */
bool view_read(Task *task, const View *view, Tensor *output);

/* Copies between views of equal sizes that share no element. `to` is part of a tensor that is still
 * being made, and keeps the order of its axes. */
bool view_copy(Task *task, const View *to, const View *from);
