/* Slices of a sparse variable, whose dense form may be far too large to build. */
#pragma once

#include "core/drivers/move/slicing.h"

/* As slicing_apply. The output is dense. */
bool sparse_slice(Task *task, const Slicing *slicing, const Tensor *sparse, Tensor *output);
