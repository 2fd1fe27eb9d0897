/* Arithmetic for other ops to build on. */
#pragma once

#include "core/tensor.h"

/* These fill the allocated `output` with x + y or x - y. All three have one numeric dtype, and x
 * and y broadcast to the output's shape (see shape_broadcasts_to). Integers wrap. */
bool tensor_add(Task *task, Tensor *output, const Tensor *x, const Tensor *y);
bool tensor_subtract(Task *task, Tensor *output, const Tensor *x, const Tensor *y);
