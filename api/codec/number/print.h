/* Printing numbers, booleans and times as strict JSON. */
#pragma once

#include "api/codec/common/number_style.h"
#include "core/tensor/dtype.h"

enum {
    MAX_NUMBER_LENGTH = 25,  /* characters, with the comma: -0.000012345678901234567, */
    MAX_ELEMENT_LENGTH = 36, /* and for a time: "-292275055-05-16T16:47:04.193", */
    PRINT_SLACK = 32         /* bytes after the last that printing may scribble on */
};

static inline size_t max_printed_length(DType dtype) {
    return dtype_in(dtype, DTYPES_DATETIME) ? MAX_ELEMENT_LENGTH : MAX_NUMBER_LENGTH;
}

/* Prints each element and a comma after it, and returns the end. A float gets the fewest digits
 * that read back as the same value of its dtype. */
char *numbers_print(char *out, const void *elements, DType dtype, size_t count, NumberStyle style);

/* As numbers_print, but one number at a time and with no vectors. Floats go to Dragonbox. */
char *numbers_print_singly(char *out, const void *elements, DType dtype, size_t count,
                           NumberStyle style);

/* Whether numbers print several times faster in long runs than in short ones. */
bool numbers_use_vectors(DType dtype, NumberStyle style);
