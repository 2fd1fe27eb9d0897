/* What the dense and the sparse reshape share. */
#pragma once

#include "core/op/op.h"

/* The `infer` of an op whose arguments are a tensor and its new shape. */
bool infer_reshape(Call *call);

/* The `check` of a new shape. */
bool check_new_shape(Call *call, int argument);
