/* The fast path for printing numbers. */
#pragma once

#include "api/codec/number/print.h"
#include "core/base/isa.h"

typedef struct DigitKernels {
    /* As numbers_print, for float32, float64 and integers without quotes. NULL on baseline. */
    char *(*print)(char *out, const void *elements, DType dtype, size_t count, NumberStyle style);
} DigitKernels;

DECLARE_KERNELS(DigitKernels, digit_kernels)

/* The same text one number at a time, floats by Dragonbox, for what the fast path does not cover.
 */
char *numbers_print_singly(char *out, const void *elements, DType dtype, size_t count,
                           NumberStyle style);
