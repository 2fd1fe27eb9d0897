/* What the ops of other families need in order to take complex numbers. */
#pragma once

#include "core/op/op.h"

enum { COMPLEX_FUNCTION_COST = 50 }; /* nanoseconds an element */

/* The kernel of a Function: the reciprocal, the square root, exp, log or pow. */
BlockKernel *complex_function(DType dtype, int function);

/* The `infer` of an op that makes a float of each complex number, and `takes_unknown_rank`. */
bool infer_real_result(Call *call);

/* Lends a tensor's elements as floats, with a last axis of 2 if it is complex. That fails if it has
 * no room for another axis. */
bool view_parts(Call *call, const Tensor *tensor, Tensor *parts);
