/* The shortest decimal that reads back as a given 16-bit float. */
#pragma once

#include "core/number/decimal.h"
#include "core/tensor/dtype.h"

/* As decimal_of_float, for a half. Any thread may call it. */
Decimal decimal_of_half(uint16_t bits, DType dtype);
