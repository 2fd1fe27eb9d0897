/* Joining tensors along an axis, and cutting one apart. The parts may have that axis or lack it:
 * only their sizes matter. Every shape is known, and the whole is not empty. */
#pragma once

#include "core/tensor/tensor.h"

/* Gives `whole` its elements. */
bool parts_join(Task *task, const Tensor *parts, size_t count, int axis, Tensor *whole);

/* Gives each part its elements, which along an outermost axis are the whole's own. */
bool parts_split(Task *task, const Tensor *whole, int axis, Tensor *parts, size_t count);
