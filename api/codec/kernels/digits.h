/* The fast path for printing float32. */
#pragma once

#include "api/codec/number_out.h"
#include "core/isa.h"

typedef struct DigitKernels {
    /* As numbers_print. */
    char *(*print_float32)(char *out, const float *values, size_t count, NumberStyle style);
} DigitKernels;

DECLARE_KERNELS(DigitKernels, digit_kernels)

/* The same text by Dragonbox, for what the fast path does not cover. */
char *float32_print_singly(char *out, const float *values, size_t count, NumberStyle style);
