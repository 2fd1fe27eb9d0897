/* The casts to and from times and durations, for convert.c. */
#pragma once

#include "core/tensor/tensor.h"

/* As convert_check, where either dtype is one of those. */
bool convert_check_times(Task *task, DType from, DType to, const Location *location);

/* Fills the allocated `to`. Fails with bad_value if an element is out of its range. */
bool convert_times(Task *task, const Tensor *from, const Tensor *to);
