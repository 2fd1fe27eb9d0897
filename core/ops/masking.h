/* The ops that pick elements by a bool tensor. */
#pragma once

#include "core/op/op.h"

/* boolean_mask, whose arguments are tensor, mask and axis. */
bool infer_boolean_mask(Call *call);
bool run_boolean_mask(Call *call);

/* where, whose arguments are condition, x and y, whose ranks may be UNKNOWN. */
bool infer_where(Call *call);
BlockPlan where_block(const Call *call);
bool run_where(Call *call);
bool stream_where(Call *call);
