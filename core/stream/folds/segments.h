/* The segment ops, on data or ids that are lazy. The outputs' shapes are known, and every id is
 * below their first dimension. The ids may be int32, and in any order. */
#pragma once

#include "core/drivers/segment/groups.h"
#include "core/op/op.h"

/* As reduce_groups. The bits of a float may depend on the size of the blocks. */
bool stream_groups_by(Call *call, const Grouping *grouping, const Reducer *reducer);

static inline bool stream_groups(Call *call, const Grouping *grouping) {
    return stream_groups_by(call, grouping, grouping_reducer(grouping));
}

/* As variance_of_groups, of the call's first argument. */
bool stream_group_variances(Call *call, const Tensor *ids, bool skips_missing, double ddof,
                            bool takes_root);

/* For an op of data, ids and a number of segments that picks one of each segment's elements, and
 * perhaps gives its position too. What it picks from two of its own picks is what it would have
 * picked from all their rows. */
bool stream_group_picks(Call *call, const Tensor *ids);

/* As folding_new, along the axes that the ids have. They are its second input. */
void *folding_by_ids(Call *call, const Tensor *data, const Tensor *ids, size_t size);
