/* Checking an ARG_INDICES against the shape that it picks from. */
#pragma once

#include "core/op/op.h"

/* Fails with bad_value, at `argument`, unless its indices lie within `depth` axes of `shape` from
 * `axis` on: each run of `depth` indices is one coordinate. What is not known yet passes. */
bool call_check_indices(Call *call, int argument, const Shape *shape, int axis, int depth);

/* The `check` of indices that `infer` passes to call_check_indices. It leaves a settled call to
 * that, which knows both bounds. */
bool check_indices_not_negative(Call *call, int argument);
