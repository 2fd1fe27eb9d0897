/* NumPy's dtypes as a program's values, and NumPy 2's rules for promoting them. */
#pragma once

#include "api/program/numpy/array.h"

Value dtype_value(DType dtype);

/* Of np.float32, float, "f4", a.dtype and the like. DTYPE_UNKNOWN if it is None or left out. */
bool dtype_argument(Python *py, Value value, DType *dtype);

/* np.promote_types. DTYPE_UNKNOWN if there is none. */
DType promote_dtypes(DType a, DType b);

/* np.result_type of anything that as_array takes. Python's own scalars are weak. */
bool result_dtype(Python *py, const Value *operands, size_t count, DType *dtype);

/* a.astype(dtype) as a new array, for anything that as_array takes. As in NumPy, a Python int that
 * does not fit is refused. */
Value array_cast(Python *py, Value value, DType dtype);

/* Whether NumPy's rule "same_kind" allows the cast, as `+=` and `dtype=` require. */
bool can_cast_same_kind(DType from, DType to);
