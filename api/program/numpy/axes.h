/* Reading NumPy's arguments that name axes and sizes. */
#pragma once

#include "api/program/numpy/array.h"

/* One axis, which may count from the end. */
bool axis_argument(Python *py, Value value, int rank, int *axis);

/* One axis or a sequence of distinct ones, in the order given. None, or no value, is all of them.
 */
typedef struct Axes {
    int64_t list[MAX_RANK];
    size_t count;
    AxisSet set;
} Axes;

bool axes_argument(Python *py, Value value, int rank, Axes *axes);

/* One size or a sequence of them. They may be negative. */
bool sizes_argument(Python *py, Value value, Shape *shape);

Value shape_value(Python *py, const Shape *shape);

/* As NumPy prints it: "(2, 3)". */
Label numpy_shape_label(const Shape *shape);

/* A keyword such as keepdims. */
bool flag_argument(Python *py, Value value, bool fallback, bool *flag);
