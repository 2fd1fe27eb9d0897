/* Where the least or the greatest element of each line is. */
#pragma once

#include "core/tensor/tensor.h"

/* Fills the allocated int64 `output` with positions along `axis`. `input` is not empty. Ties go to
 * the lower position, and a NaN beats every number, or with `skip_nan` loses to them all. */
bool find_extremes(Task *task, const Tensor *input, int axis, bool greatest, bool skip_nan,
                   Tensor *output);
