/* The fast path for reading numbers: plain decimals, such as -12.345, with no exponent and at most
 * 15 digits before the point. */
#pragma once

#include "core/base/isa.h"
#include "core/base/text.h"

/* Which of them the caller wants left to the exact reader as well. */
typedef struct DecimalLimits {
    size_t longest;           /* characters after the sign; 32 at most */
    double smallest, largest; /* magnitudes; 0 itself is never too small */

    /* The bits of a double that a narrower float drops. If they read 100...0, the double lies
     * halfway between two such floats, and no longer shows which way the decimal leant. */
    uint64_t dropped_bits;
} DecimalLimits;

typedef struct DecimalKernels {
    /* Reads the token from begins[i] up to ends[i], less one space in front, as the nearest double,
     * or else as NaN, which says nothing about the token. True if there is no NaN. The tokens are
     * in order, and the text goes on after the last. */
    bool (*read)(double *values, Text text, const size_t *begins, const size_t *ends, size_t count,
                 const DecimalLimits *limits);
} DecimalKernels;

DECLARE_KERNELS(DecimalKernels, decimal_kernels)
