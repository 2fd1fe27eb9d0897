/* Reading arguments that hold one number, once its value is known. */
#pragma once

#include "core/op.h"

/* Whether the values of the arguments from `first` to `last` are known. */
bool call_knows(const Call *call, int first, int last);

/* For an ARG_INTEGER. Fails with bad_value if it is below `least`. */
bool call_check_at_least(Call *call, int argument, int64_t least);

/* For an ARG_SCALAR of a call on floats. Fails with bad_value if it is NaN or infinite. */
bool call_finite(Call *call, int argument, double *value);

/* For an ARG_SCALAR of a call on integers. */
int128_t call_whole(const Call *call, int argument);

/* The value of an ARG_SCALAR, to be quoted in a message. */
Label scalar_label(const Call *call, int argument);
