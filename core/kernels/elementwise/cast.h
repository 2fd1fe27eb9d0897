/* Conversions between each dtype and the few that others pass through.
 * core/drivers/common/convert.h chains them.
 */
#pragma once

#include "core/base/isa.h"
#include "core/tensor/dtype.h"

typedef void CastKernel(void *restrict to, const void *restrict from, size_t count);

typedef struct Casts {
    CastKernel *to_float32, *to_float64;
    CastKernel *from_float32, *from_float64;
    CastKernel *from_int64, *from_uint64; /* to a float or a bool */
    CastKernel *wrap[4];                  /* from an integer to one of 1 << i bytes */
} Casts;

typedef struct CastKernels {
    Casts of[DTYPE_COUNT];
} CastKernels;

DECLARE_KERNELS(CastKernels, cast_kernels)
