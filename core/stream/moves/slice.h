/* Slices of lazy tensors. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/tensor/lazy.h"

/* As slicing_apply, for a lazy input. `output` is lazy too unless it is empty, so this reads
 * nothing. It needs no streamer. */
bool slice_lazily(Task *task, const Slicing *slicing, const Tensor *input, Tensor *output);
