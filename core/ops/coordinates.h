/* The ops whose indices hold, on their last axis, coordinates along a tensor's first axes. */
#pragma once

#include "core/op/op.h"

/* The `check` of such indices. */
bool check_coordinates(Call *call, int argument);

/* gather_nd, whose arguments are params and indices. */
bool infer_gather_nd(Call *call);
bool run_gather_nd(Call *call);

/* scatter_nd, whose arguments are indices, updates and shape. */
bool infer_scatter_nd(Call *call);
bool run_scatter_nd(Call *call);
size_t cost_of_scatter_nd(const Call *call);

/* tensor_scatter_nd_update, whose arguments are tensor, indices and updates. */
bool infer_scatter_nd_update(Call *call);
bool run_scatter_nd_update(Call *call);
