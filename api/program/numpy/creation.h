/* What the functions that make arrays have in common. */
#pragma once

#include "api/program/numpy/array.h"

/* Reads `order`, which is one of the letters in `allowed`, or else the first of them. */
bool order_argument(Python *py, Value value, const char *allowed, char *order);

/* `count` int64s, from `first` up. */
Value counting(Python *py, int64_t first, int128_t count);

/* An integer of 0 or more. */
bool count_argument(Python *py, Value value, const char *name, int64_t *count);
