/* How the numbers that JSON has no good form for are printed. */
#pragma once

#include <stdbool.h>

typedef struct NumberStyle {
    bool non_finite_as_null;
    bool quotes_int64;
} NumberStyle;
