#pragma once

#include "core/op/op.h"

/* What PUT /variables/{name} runs: `assign`, but of any dtype and shape. It is not in the
 * catalogue. */
extern const Op replace_op;
