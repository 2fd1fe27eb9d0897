/* The ops whose outputs have a place for each true element of a mask. The outputs are lazy. */
#pragma once

#include "core/stream/stream.h"

/* For an op of a tensor, a mask and "axis", the first of the tensor's that the mask covers. */
bool stream_boolean_mask(Call *call);

/* The output has the coordinates of each element of the first operand that is not zero. */
bool stream_true_coordinates(Call *call);
