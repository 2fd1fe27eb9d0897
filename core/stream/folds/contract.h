/* Sums of products, some of whose factors are lazy. */
#pragma once

#include "core/drivers/linalg/equation.h"

/* For an op that evaluates `equation`. Its terms are the tensors of the call's arguments from
 * `first_argument` on, in order. The sizes of its subscripts are not used. */
bool stream_contraction(Call *call, int first_argument, const Equation *equation);
