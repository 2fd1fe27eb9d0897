/* Reading part of an array, by NumPy's basic and advanced indexing. */
#pragma once

#include "api/program/numpy/subscript.h"

/* `array[index]` */
Value array_item(Python *py, Value array, Value index);

/* What a subscript picks, never as a scalar. For a basic one that is a new view. */
Value subscript_apply(Python *py, Value array, const Subscript *subscript);

/* The row-major positions that advanced parts pick among the axes that they span, which are those
 * of `array` from `axis` on. Any other parts are passed over. */
Value subscript_positions(Python *py, Value array, int axis, const Subscript *subscript);

/* Fails unless a mask has the exact shape of the array's axes from `axis` on. */
bool check_mask_shape(Python *py, Value mask, const Shape *shape, int axis);
