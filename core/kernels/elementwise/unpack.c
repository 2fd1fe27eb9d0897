#include "core/kernels/elementwise/unpack.h"

#define DEFINE_REPLACE(bits)                                                                       \
    static void replace##bits(uint##bits##_t *values, size_t count, uint##bits##_t old,            \
                              uint##bits##_t replacement) {                                        \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = values[i] == old ? replacement : values[i];                                \
    }

DEFINE_REPLACE(16)
DEFINE_REPLACE(32)
DEFINE_REPLACE(64)

static void scale32(float *values, size_t count, float factor, float offset) {
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor + offset;
}

static void scale64(double *values, size_t count, double factor, double offset) {
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor + offset;
}

const UnpackKernels THIS_ISA(unpack_kernels) = {replace16, replace32, replace64, scale32, scale64};
