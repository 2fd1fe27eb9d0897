/* Elementwise kernels for complex numbers that need only the basic operations of IEEE 754. */
#pragma once

#include "core/kernels/elementwise/arithmetic.h"
#include "core/kernels/elementwise/logic.h"

typedef enum ComplexPart {
    COMPLEX_JOIN, /* of two floats */
    COMPLEX_REAL,
    COMPLEX_IMAG,
    COMPLEX_CONJUGATE,
    COMPLEX_PART_COUNT
} ComplexPart;

/* What makes no sense of a complex number is NULL. The absolute value is a float. */
typedef struct ComplexRow {
    BlockKernel *arithmetic[ARITHMETIC_COUNT], *logic[LOGIC_COUNT], *parts[COMPLEX_PART_COUNT];
    BlockKernel *reciprocal;
} ComplexRow;

typedef struct ComplexKernels {
    const ComplexRow *of[DTYPE_COUNT];
} ComplexKernels;

DECLARE_KERNELS(ComplexKernels, complex_kernels)
