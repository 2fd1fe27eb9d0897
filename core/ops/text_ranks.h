/* Lets an op that picks among numbers, as max does, pick among strings. */
#pragma once

#include "core/op/op.h"

enum { NO_ARGUMENT = -1 };

/* Does `run`, but on a call whose strings, in its first argument, have given way to their int64
 * ranks from 1 up. Each result then becomes the string of that rank. One that is no rank becomes
 * the ARG_SCALAR `gap`, or without that the empty string. A call of another dtype is just run. */
bool run_on_ranks(Call *call, bool (*run)(Call *call), int gap);
