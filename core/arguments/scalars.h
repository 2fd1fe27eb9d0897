/* Reading arguments that hold one number, once its value is known. */
#pragma once

#include "core/op/op.h"

/* Whether the values of the arguments from `first` to `last` are known. */
bool call_knows(const Call *call, int first, int last);

/* The `check` of an ARG_INTEGER that has a lower bound. */
bool check_not_negative(Call *call, int argument);
bool check_positive(Call *call, int argument);

/* The `check` of an ARG_SCALAR that may be neither NaN nor infinite. */
bool check_finite(Call *call, int argument);

/* An ARG_SCALAR of any numeric dtype, rounded if need be. */
double call_scalar(const Call *call, int argument);

/* The exact value of an ARG_SCALAR, in a call on integers. */
int128_t call_whole(const Call *call, int argument);

/* The value of an ARG_SCALAR, to be quoted in a message. */
Label scalar_label(const Call *call, int argument);
