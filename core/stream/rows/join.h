/* A join of a long list of keys with a short one, whose pairs follow the rows of the long one. */
#pragma once

#include "core/stream/stream.h"

/* For an op whose first two arguments are the keys, and whose outputs are each side's rows. The
 * pairs of a stretch of the `leading` side are what the op gives for that stretch alone. */
bool stream_join(Call *call, int leading);
