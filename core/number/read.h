/* Reading one number exactly, in any dtype. */
#pragma once

#include "core/tensor/dtype.h"

typedef enum Fit {
    FITS,
    FIT_NOT_A_NUMBER,
    FIT_NOT_WHOLE,
    FIT_OUT_OF_RANGE,
    FIT_LOSES_DIGITS, /* an integer that float64 neither holds nor prints back */
} Fit;

/* Whether the whole text is a number by JSON's grammar. */
bool number_is_well_formed(Text text);

/* Whether it is NaN, Infinity or -Infinity, and which. */
bool number_is_non_finite(Text text, double *value);

/* Stores a text of either kind as a number or a bool. Floats are correctly rounded, and the rest
 * are exact. Only a dtype that `is_guess` can lose digits. */
Fit number_read(void *element, DType dtype, Text text, bool is_guess);

/* Stores ISO 8601 as a time, a whole number as a duration, or NaT as either. A time must be exact
 * in its unit. */
Fit time_read(void *element, DType dtype, Text text);

/* What a message expects in place of a text that did not fit so. */
Label time_expectation(DType dtype, Fit fit);
