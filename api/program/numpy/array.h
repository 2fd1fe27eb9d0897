/* NumPy's array, and its scalar, as a program's values. An array is a name for a traced tensor, and
 * writing into it makes it the name of another. */
#pragma once

#include "api/program/python/function.h"
#include "api/program/trace/trace.h"

#include <assert.h>

typedef struct Array {
    const Traced *traced; /* read it by array_read, since a view's may be out of date */
    bool is_scalar;       /* such as np.float64(1): it never changes, so `+=` makes another */
    bool is_row_major;    /* NumPy is known to keep its axes in memory in their order */
    bool has_gaps;        /* NumPy may keep other elements between its own */
    bool is_lent;         /* it is a column, and the program has been given a view of it */
    struct Array *whole; /* the column that it is a slice of, and whose `is_lent` counts, or NULL */
    struct Alias *alias; /* its part in a memory that it shares, or NULL: see views.h */
} Array;

extern const Type array_type;

static inline bool is_array(Value value) {
    return value.type == &array_type;
}

/* A new array, which shares its memory with no other. With no axes it is a scalar. */
Value array_new(Python *py, const Traced *traced);

/* Makes a new array with no axes one that can be written into, as np.array(1) is. */
Value array_not_scalar(Value array);

/* Python's numbers and strings, lists, tuples, ranges and arrays: the types that as_array takes. */
bool is_array_like(Value value);

/* np.asarray. An array is given back as it is. `dtype` may be DTYPE_UNKNOWN. */
Value as_array(Python *py, Value value, DType dtype);

/* What anything that as_array takes holds now. NULL on failure. */
const Traced *array_read(Python *py, Value value);

/* One element as Python's bool, int, float or str. */
Value element_value(Python *py, const Tensor *tensor, size_t offset);

/* These take only arrays, and not failures. */

/* Gives an array that is no scalar new elements, of its own dtype and shape. Every array that
 * shares its memory sees them. It refuses a read-only one. */
bool array_write(Python *py, Value array, const Traced *traced);

static inline bool array_is_scalar(Value array) {
    return ((const Array *)array.object)->is_scalar;
}

static inline DType array_dtype(Value array) {
    return ((const Array *)array.object)->traced->dtype;
}

static inline int array_rank(Value array) {
    assert(array.object);
    return ((const Array *)array.object)->traced->shape.rank;
}

/* It may have UNKNOWN dimensions, as after a mask. */
static inline const Shape *array_traced_shape(Value array) {
    return &((const Array *)array.object)->traced->shape;
}

/* With no UNKNOWN dimension, at the price of trace_peek if it had any. NULL on failure. */
const Shape *array_shape(Python *py, Value array);
