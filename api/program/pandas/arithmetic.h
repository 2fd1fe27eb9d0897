/* Operators on frames, and NumPy's functions on them. */
#pragma once

#include "api/program/pandas/frame.h"

/* One column of a result. An operand's `values` may also be None, NaT or Python's own scalar. */
typedef NamedArray Combine(Python *py, NamedArray left, NamedArray right, const void *context);

typedef struct Combining {
    Combine *combine;
    const void *context;
    bool needs_equal_labels; /* where others would be aligned */
    bool series_is_column;   /* beside a DataFrame, where it is otherwise a row */
} Combining;

/* Lines up two operands, of which at least one is a frame, and combines them column by column. */
Value frames_combine(Python *py, Value left, Value right, const Combining *combining);

/* A scalar, a list or an array as an operand of a Combine. */
NamedArray operand_of(Python *py, Value value);

/* The operator by pandas' rules. */
NamedArray columns_binary(Python *py, Operator operation, NamedArray left, NamedArray right);

/* For the types. */
Value frame_unary(Python *py, Operator operation, Value self);
Value frame_binary(Python *py, Operator operation, Value left, Value right);
Value frame_in_place(Python *py, Operator operation, Value self, Value right);
Value frame_override(Python *py, const Function *function, const Value *arguments);
