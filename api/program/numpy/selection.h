/* A few elements from one end of a sorted axis need a selection, and not the sort. */
#pragma once

#include "api/program/numpy/array.h"

/* The slice, as the op `index` takes it, of a tensor that `sort` or `argsort` gave and that may
 * since have been reversed. NO_VALUE without a failure if that is not so, or nothing is gained. */
Value select_from_sorted(Python *py, const Traced *traced, Text slice);
