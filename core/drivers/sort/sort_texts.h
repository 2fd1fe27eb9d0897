/* Stable sorting of strings. */
#pragma once

#include "core/drivers/common/work_counter.h"
#include "core/drivers/sort/ranking.h"

/* Leaves the ranking's items in the order of texts[index * stride]. The ranking has indices, room
 * for `count` items, and the order of uint64 in the direction wanted. */
bool rank_texts(const Ranking *ranking, const Text *texts, size_t count, size_t stride,
                WorkCounter *counter);
