/* Putting other values in some of a column's rows. */
#pragma once

#include "api/program/pandas/frame.h"

/* What happens if the column's dtype cannot hold them. */
typedef enum Widening { MAY_WIDEN, KEEPS_DTYPE } Widening;

/* `other` is a scalar as operand_of gives it, or a column of the same length. */
Value column_replace(Python *py, const NamedArray *column, Value mask, NamedArray other,
                     Widening widening);

/* A scalar as operand_of gives it, and anything else as column_for does. */
NamedArray filler_for(Python *py, const RowIndex *index, Value value);
