/* The module `pandas`, and how tables enter and leave a program. */
#pragma once

#include "api/program/numpy/array.h"

typedef struct TracedColumn {
    const char *name;
    const char *timezone; /* or NULL */
    const Traced *traced;
} TracedColumn;

/* A DataFrame with the default index. */
Value frame_of_columns(Python *py, const TracedColumn *columns, size_t count);

/* What a program's output is in an answer: a table, or else one tensor, which may have a zone. */
typedef struct TracedOutput {
    bool is_table;
    const TracedColumn *columns;
    size_t count;
} TracedOutput;

/* For any value. A named index becomes the first columns, and an unnamed one is dropped. */
bool output_of_value(Python *py, Value value, TracedOutput *output);

extern const Value pandas_module;
