/* Correlation by FFT. */
#pragma once

#include "core/drivers/filter/stencil.h"

/* The weights are float64. They and the samples are finite, and far from overflow. */
bool correlate_transformed(Stencil *stencil, const Tensor *weights);
