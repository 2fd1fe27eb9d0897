/* A frame's values as NumPy's array.
 *
 * pandas lends a read-only view of a column. Whether a later write into the frame shows through it
 * depends on what else refers to the column, so such a write is refused. */
#pragma once

#include "api/program/pandas/frame.h"

/* np.asarray(self), for a function that only reads it. */
Value frame_array(Python *py, Value self);

/* self.to_numpy() */
Value frame_lend(Python *py, Value self);

/* Notes that a new array shares its memory with a column, as it would in pandas. */
Value as_slice_of(Value part, Value column);

/* Call it before pandas would write into columns, rather than replace them. */
bool check_not_lent(Python *py, const NamedArray *columns, size_t count);
