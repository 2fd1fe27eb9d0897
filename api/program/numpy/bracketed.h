/* The types of NumPy's objects that are indexed rather than called. */
#pragma once

#include "api/program/numpy/array.h"

/* np.r_, which joins along the first axis, and np.c_, which joins columns. A value's `integer` says
 * whether it is the second. */
extern const Type joiner_type;

/* np.s_, which gives back its index. */
extern const Type index_maker_type;
