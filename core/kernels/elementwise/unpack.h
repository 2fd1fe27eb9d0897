/* Unpacking numbers in place: replacing those that mark a gap, and scaling the rest. */
#pragma once

#include "core/base/isa.h"

typedef struct UnpackKernels {
    /* Elements of 2, 4 and 8 bytes are compared by their bits. */
    void (*replace16)(uint16_t *values, size_t count, uint16_t old, uint16_t replacement);
    void (*replace32)(uint32_t *values, size_t count, uint32_t old, uint32_t replacement);
    void (*replace64)(uint64_t *values, size_t count, uint64_t old, uint64_t replacement);

    /* value * factor + offset, rounded twice. A factor of 1 or an offset of -0 changes nothing. */
    void (*scale32)(float *values, size_t count, float factor, float offset);
    void (*scale64)(double *values, size_t count, double factor, double offset);
} UnpackKernels;

DECLARE_KERNELS(UnpackKernels, unpack_kernels)
