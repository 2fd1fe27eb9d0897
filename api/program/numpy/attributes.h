/* What an array says of itself, and its conversions. */
#pragma once

#include "api/program/numpy/array.h"

/* For array_type. */
Value array_attribute(Python *py, Value self, const char *name);
