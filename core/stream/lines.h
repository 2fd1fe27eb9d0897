/* Ops that work along some axes of their first argument. Each block holds those whole, so they
 * stream if that leaves it small. */
#pragma once

#include "core/op/op.h"

/* The outputs end with the input's axes, or else with those that are not `axes`. */
bool stream_along(Call *call, AxisSet axes, bool keeps_axes);

/* The `stream` of such an op whose outputs keep the axes, if its argument "axis" names them. */
bool stream_along_axis(Call *call);
