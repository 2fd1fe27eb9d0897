/* Cutting UTF-8 texts by their characters. */
#pragma once

#include "core/tensor/tensor.h"

/* Fills the allocated `output` with parts of `texts`, which share their bytes. The int64
 * `positions` and `lengths` are substr's, and all three broadcast to the output. */
bool cut_texts(Task *task, const Tensor *texts, const Tensor *positions, const Tensor *lengths,
               Tensor *output);
