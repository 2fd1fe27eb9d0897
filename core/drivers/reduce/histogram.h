/* Histograms by NumPy's rules: a bin holds its lower edge, and the last holds its upper one too. */
#pragma once

#include "core/tensor/tensor.h"

enum { EDGE_COST = 40 }; /* nanoseconds to make one */

/* Gives a float vector of two or more elements the edges of equal bins that span `values`. They are
 * worked out in the values' dtype, or for integers in float64, and then rounded to the output's.
 * Fails with bad_value, at `location`, unless they are finite and distinct. */
bool histogram_edges(Task *task, const Tensor *values, Tensor *edges, const Location *location);

/* Gives an int64 vector the number of values between each edge and the next, compared as float64.
 * Fails with bad_value, at `location`, if an edge is NaN or below the one before. */
bool histogram_counts(Task *task, const Tensor *values, const Tensor *edges, Tensor *counts,
                      const Location *location);
