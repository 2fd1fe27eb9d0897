#pragma once

#include "core/op/op.h"

/* The `infer` of an op whose arguments start with data, segment_ids and SEGMENT_OPTIONS. */
bool infer_unsorted(Call *call);
