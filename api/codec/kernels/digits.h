/* The fast path for printing numbers. */
#pragma once

#include "api/codec/common/number_style.h"
#include "core/base/isa.h"
#include "core/tensor/dtype.h"

/* Prints each element and a comma after it, and returns the end. */
typedef char *NumberPrinter(char *out, const void *elements, DType dtype, size_t count,
                            NumberStyle style);

typedef struct DigitKernels {
    /* A NumberPrinter for float32, float64 and integers without quotes, which leaves the values
     * that it does not cover to `slow`. NULL on baseline. */
    char *(*print)(char *out, const void *elements, DType dtype, size_t count, NumberStyle style,
                   NumberPrinter *slow);
} DigitKernels;

DECLARE_KERNELS(DigitKernels, digit_kernels)
