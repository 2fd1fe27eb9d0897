/* Working on windows that overlap, as sliding_window_view's do, without building them. For any
 * other array, these give NO_VALUE without a failure. */
#pragma once

#include "api/program/numpy/reducing.h"

/* What the op `cast` would give. */
Value cast_sliding(Python *py, Value array, DType dtype);

/* What a reduction's op would give, if it has a rolling form and there is one axis. */
Value reduce_sliding(Python *py, const ReduceCall *reducing, const char *op, Value values,
                     double ddof);
