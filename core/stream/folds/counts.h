/* Ops that count the elements of their first argument, in bins. */
#pragma once

#include "core/op/op.h"

/* Adds up the op's int64 counts for each block. `ids` is NULL, or stands for its second argument.
 * Unless `bins_argument` is 0, each block is given the output's length there. */
bool stream_counts(Call *call, const Tensor *ids, int bins_argument);

/* For an op that needs only the least and the greatest of the numbers in its first argument. */
bool stream_from_extremes(Call *call);
