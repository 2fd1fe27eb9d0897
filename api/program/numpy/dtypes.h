/* NumPy's dtypes as a program's values, and NumPy 2's rules for promoting them. */
#pragma once

#include "api/program/numpy/array.h"

Value dtype_value(DType dtype);

/* np.float32, np.floating and the like. NO_VALUE without a failure for any other name. */
Value scalar_type_named(const char *name);

/* Of np.float32, float, "f4", a.dtype and the like. DTYPE_UNKNOWN if it is None or left out. */
bool dtype_argument(Python *py, Value value, DType *dtype);

/* np.finfo(dtype).max */
double largest_float(DType dtype);

/* np.promote_types. DTYPE_UNKNOWN if there is none. */
DType promote_dtypes(DType a, DType b);

static inline bool is_weak_real(Value value) {
    return value.type == &int_type || value.type == &float_type;
}

/* Python's int, float and complex, which take the dtype of an array of their kind. */
static inline bool is_weak(Value value) {
    return is_weak_real(value) || value.type == &complex_type;
}

static inline bool integer_fits(int128_t integer, DType dtype) {
    return integer >= dtype_traits[dtype].lowest && integer <= dtype_traits[dtype].highest;
}

/* The dtypes that operands, each weak or an array, bring to a promotion. */
DTypeSet operand_dtypes(const Value *operands, size_t count);

/* The smallest candidate to which NumPy casts each of `dtypes` safely, or DTYPE_UNKNOWN. */
DType smallest_dtype_holding(DTypeSet dtypes, DTypeSet candidates);

/* Refuses operands of those dtypes on behalf of a function. */
bool refuse_dtypes(Python *py, const char *function, DTypeSet dtypes);

/* np.result_type of anything that as_array takes. Python's own scalars are weak. */
bool result_dtype(Python *py, const Value *operands, size_t count, DType *dtype);

/* a.astype(dtype) as a new array, for anything that as_array takes. As in NumPy, a Python int that
 * does not fit is refused. */
Value array_cast(Python *py, Value value, DType dtype);

/* as_array for what is stored as one element or several. NumPy then refuses one of its own scalars
 * that does not fit a signed integer, where a cast would wrap. */
Value as_stored(Python *py, Value value, DType dtype);

/* Whether NumPy's rule "same_kind" allows the cast, as `+=` and `dtype=` require. */
bool can_cast_same_kind(DType from, DType to);
