/* What the dense and the sparse transpose share. */
#pragma once

#include "core/op/op.h"

/* The `infer` of an op whose arguments are a tensor and perm. */
bool infer_transpose(Call *call);

/* For the `run` of a transposing op: the input's axis that becomes the output's `axis`. */
int permuted_axis(const Call *call, int axis);

/* The `check` of a perm argument. */
bool check_permutation(Call *call, int argument);
