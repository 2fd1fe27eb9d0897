/* Conversions between each dtype and the four that others pass through. core/convert.h chains them.
 */
#pragma once

#include "core/dtype.h"
#include "core/isa.h"

typedef void CastKernel(void *restrict to, const void *restrict from, size_t count);

typedef struct Casts {
    CastKernel *to_float32, *to_float64, *to_int64; /* floats have no to_int64 */
    CastKernel *from_float32, *from_float64, *from_int64, *from_uint64;
} Casts;

typedef struct CastKernels {
    Casts of[DTYPE_COUNT];
} CastKernels;

DECLARE_KERNELS(CastKernels, cast_kernels)
