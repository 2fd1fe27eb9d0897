/* Correlation, by the method that suits the sizes. */
#pragma once

#include "core/drivers/filter/stencil.h"

/* `weights` has the window's shape and the working dtype. If the stencil `is_bare`, what lies past
 * the input gives no term at all, which differs from zeros only where a weight is not finite. */
bool correlate(Stencil *stencil, const Tensor *weights, bool is_bare);
