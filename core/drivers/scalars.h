/* Reading the value of an ARG_SCALAR whatever the call's dtype, once that value is known. */
#pragma once

#include "core/op.h"

/* Whether the values of the arguments from `first` to `last` are known. */
bool call_knows(const Call *call, int first, int last);

/* For a call on floats. Fails with bad_value if it is NaN or infinite. */
bool call_finite(Call *call, int argument, double *value);

/* For a call on integers. */
int128_t call_whole(const Call *call, int argument);

/* The value, to be quoted in a message. */
Label scalar_label(const Call *call, int argument);
