#pragma once

#include "core/op/op.h"

/* The `infer` of an op whose arguments are a tensor and perm. */
bool infer_transpose(Call *call);

/* For its `run`: the input's axis that becomes the output's `axis`. */
int permuted_axis(const Call *call, int axis);

/* The `check` of that perm. */
bool check_permutation(Call *call, int argument);
