/* Evaluating an einsum equation, as a series of matrix products. */
#pragma once

#include "core/drivers/linalg/equation.h"

/* Gives elements to `output`, which has its dtype and a shape that is not empty. */
bool contract(Task *task, const Equation *equation, const Tensor *inputs, Tensor *output);

/* As Op.cost, and never too low, for an equation whose sizes are known. */
size_t contraction_cost(const Equation *equation);
