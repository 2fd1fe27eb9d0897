/* Reading texts as numbers. */
#pragma once

#include "core/tensor/tensor.h"

/* Fills the allocated `output`, of any numeric dtype, with the number that each text spells. Beside
 * JSON's numbers it takes white space around them, "+1", "007", ".5", "5.", and "nan", "inf" and
 * "infinity" in any case. Fails with bad_value, at `location`, on the first text that does not fit.
 */
bool texts_to_numbers(Task *task, const Tensor *texts, Tensor *output, const Location *location);
