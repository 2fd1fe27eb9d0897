/* The mean of the last `window` elements along an axis, in the same time for any window. */
#pragma once

#include "core/tensor/tensor.h"

/* Fills the allocated `output`, which has the float dtype and shape of `input` and is not empty. */
bool moving_mean(Task *task, const Tensor *input, int axis, size_t window, bool skip_nan,
                 Tensor *output);
