/* The ops that number the distinct keys of a flat list. A pass collects those, so they must be few.
 * The ids are lazy, and a block of them is found by looking its keys up. */
#pragma once

#include "core/drivers/group/group_ids.h"
#include "core/stream/stream.h"

/* Fails the call if a block of the earlier ids has one that is too large. */
typedef bool CheckWithin(Call *call, const Tensor *block);

/* The outputs are those of find_groups. The keys are the call's own operands. */
bool stream_group_ids(Call *call, const GroupKeys *keys, CheckWithin *check_within);

/* The outputs are the first operand's distinct elements, each element's id, and their counts. */
bool stream_unique(Call *call, bool equal_nan);

/* How many groups there are, if these are the lazy ids of either op, and otherwise UNKNOWN. */
int64_t known_group_count(const Tensor *ids);
