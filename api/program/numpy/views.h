/* Views, and writing into arrays.
 *
 * No tensor ever changes, so a write gives the array that owns the memory a new one, and each view
 * of it reads its part again when it is next used. Until the first write a view is only the op that
 * made it and a note of how, so a program that writes nothing pays for no more.
 *
 * Whether NumPy reshapes into a view or a copy can depend on an order in memory that is not known
 * here. Then a write to either array makes the other unreadable. */
#pragma once

#include "api/program/numpy/layout.h"

/* How a view follows from its base. What it points at must last. */
typedef struct Derivation {
    enum {
        DERIVED_BY_SLICE,   /* `slice`, as the op `index` takes it */
        DERIVED_BY_PICK,    /* `position` along `axis` */
        DERIVED_BY_MOVES,   /* `moves`, as layout_moving takes them */
        DERIVED_BY_RESHAPE, /* a view if strides can express it, and else a copy */
        DERIVED_BY_PACKING, /* a view if the base is contiguous, and else a copy */
    } kind;
    bool is_read_only;
    int axis;
    union {
        Text slice;
        const Traced *position;
        const AxisSet *moves;
    };
} Derivation;

/* Makes `contents`, a new array that holds the right elements, a view of `base`. A scalar has no
 * views, so then it stays a copy. */
Value view_new(Python *py, Value base, Value contents, Derivation derivation);

/* view_new by moves, which it copies: one for each axis of `contents`. */
Value view_moving(Python *py, Value base, Value contents, const AxisSet *moves, bool is_read_only);

/* A read-only view of that shape by moves. */
Value view_strided(Python *py, Value base, const Shape *shape, const AxisSet *moves);

/* Makes `contents`, a new array, the real or the imaginary part of `base`. NumPy's is a view, so
 * this one is read-only, and a write to `base` makes it unreadable. */
Value view_of_part(Python *py, Value base, Value contents);

/* For array_read: brings `traced` up to date in an array that has an `alias`. */
bool view_refresh(Python *py, Array *array);

/* `view[...] = value`, for a value of the view's dtype that broadcasts to its shape. */
bool view_assign(Python *py, Value view, Value value);

/* Whether the two may share memory. */
bool arrays_may_overlap(Value a, Value b);

/* Whether NumPy is known to keep the array's axes in memory in their order. */
bool array_is_row_major(Value array);

/* These say that of a new array, and pass a failure on. The second also makes it no scalar. */
Value with_order(Value array, bool is_row_major);
Value array_ordered(Value array, bool is_row_major);

/* Marks a new array that NumPy gives as a strided view of one that nothing else can reach. */
Value with_gaps(Value array);

/* A new array with the same elements, and in the same order, as np.copy gives. */
Value array_copy(Python *py, Value value);
