/* Subscripts of frames, and of their `loc` and `iloc`. */
#pragma once

#include "api/program/pandas/frame.h"

typedef enum Addressing { BY_LABEL, BY_POSITION } Addressing;

/* The rows that one part of a subscript picks. */
typedef struct Rows {
    enum { ROWS_ALL, ROWS_MASK, ROWS_SLICE, ROWS_POSITIONS, ROWS_ONE } kind;
    Value value;      /* a bool array, a slice of positions, an int64 array, or an int64 scalar */
    bool drops_level; /* the mask is of one label of the first of several levels */
} Rows;

/* rows.c */
bool rows_read(Python *py, const RowIndex *index, Value key, Addressing addressing, Rows *rows);
bool is_mask(Value key);

/* How a key between plain brackets picks rows. */
Addressing addressing_of(Value key);

/* Parts a subscript of `loc` or `iloc`. `*names` is one name, a list, or no value for all. */
bool subscript_part(Python *py, Value self, Value key, Addressing addressing, Rows *rows,
                    Value *names);

/* A key that is a function is called with the frame. */
Value resolved(Python *py, Value self, Value key);

/* selecting.c */
Value frame_item(Python *py, Value self, Value key);

/* assigning.c */
bool frame_set_item(Python *py, Value self, Value key, Value value);
bool frame_set_part(Python *py, Value self, Value key, Addressing addressing, Value value);
bool frame_set_attribute(Python *py, Value self, const char *name, Value value);
bool frame_delete_item(Python *py, Value self, Value key);

/* The DataFrame after `self[name] = value`. */
Value frame_assigned(Python *py, Value self, Value name, Value value);

/* types.c: whether pandas has an attribute of that name, which then hides a column's or a label's.
 */
bool is_dataframe_member(const char *name);
bool is_series_member(const char *name);

/* record.c: a scalar for each column of a DataFrame, as a Series with their names as its labels.
 * Scalars of several kinds make a record, from which a program can only take them one by one. */
Value across_columns(Python *py, const DataFrame *frame, const NamedArray *scalars, Value name);
