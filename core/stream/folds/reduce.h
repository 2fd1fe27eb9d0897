/* Reductions of a call's first argument, which is lazy, over some axes. */
#pragma once

#include "core/kernels/common/fold.h"
#include "core/op/op.h"

/* With a reducer that lasts as long as the call, and whose results have `dtype`. They are converted
 * to the output's. A complex reducer is that of each part. Unless the input has tiles, the bits are
 * those that `reduce` gives. */
bool stream_reducer(Call *call, AxisSet axes, const Reducer *reducer, DType dtype);

/* For an op, such as max, whose results for two blocks give those for both if it is run on them. */
bool stream_by_repeating(Call *call, AxisSet axes);
