/* Random requests for any op, drawn from its descriptor. Each result is a new reference. */
#pragma once

#include "core/op/op.h"

#include <jansson.h>

/* What the arguments of one call tend to share, so that they often suit one another. */
typedef struct Theme {
    DType dtype;
    Shape shape;
} Theme;

/* draw_tensor.c */
DType draw_dtype(DTypeSet usual);
Shape draw_shape(void);
Shape draw_shape_like(const Shape *shape);
int64_t draw_large_size(void); /* beside a power of two */
int64_t draw_vast_size(void);
json_t *draw_index(void); /* mostly small, and at times at the edge of a type */
json_t *draw_element(DType dtype);
json_t *draw_tensor(DType dtype, const Shape *shape, bool holds_indices);
json_t *draw_sparse(DType dtype, const Shape *shape);

/* draw_tensor.c: a tensor of the list `elements`, repeated to fill a shape. A shape too large
 * to write out is made empty. */
json_t *tensor_form(Shape shape, json_t *elements);

/* draw_call.c: an object of arguments, drawn afresh or by changing the op's example. */
json_t *draw_call(const Op *op);
