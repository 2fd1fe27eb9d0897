/* Reductions of the rows that share an id, where the ids come in any order. */
#pragma once

#include "core/op/op.h"

/* The `infer` of an op whose arguments start with data, segment_ids and SEGMENT_OPTIONS. */
bool infer_unsorted(Call *call);
