/* Lets min and max, which pick among int64, pick among times. */
#pragma once

#include "core/op/op.h"

/* Does `run`, for an op whose variant is REDUCE_MIN or REDUCE_MAX, on a call whose times have given
 * way to int64. NaT wins unless it is skipped. An empty group gets the ARG_SCALAR `gap`, or NaT. */
bool run_on_ticks(Call *call, bool (*run)(Call *call), int gap, bool skips_nat);
