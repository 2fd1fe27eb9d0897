/* What NumPy's reductions have in common: their keywords, and the ufuncs that they repeat. */
#pragma once

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

typedef enum UfuncId {
    UFUNC_ADD,
    UFUNC_MULTIPLY,
    UFUNC_MINIMUM,
    UFUNC_MAXIMUM,
    UFUNC_LOGICAL_AND,
    UFUNC_LOGICAL_OR,
    UFUNC_COUNT
} UfuncId;

/* A function's `variant` may have this bit, beside a UfuncId or a number of its file's. */
enum { SKIPS_NAN = 1 << 8 };

static inline int variant_of(const Function *function) {
    return function->variant & ~SKIPS_NAN;
}

/* A ufunc, and the ops that repeat it: over axes, along one, and over groups. */
typedef struct Ufunc {
    const char *name, *reduction, *scan, *groups;
    bool has_identity;
    int identity;
    bool widens;     /* it repeats on bools and integers in 64 bits */
    bool is_logical; /* it repeats on bools only */
    UfuncId on_bools;
} Ufunc;

extern const Ufunc ufuncs[UFUNC_COUNT];

/* The dtype in which a ufunc repeats on `array`, given the keyword `dtype`. */
bool repeating_dtype(Python *py, const Ufunc *ufunc, Value array, Value keyword, DType *dtype);

/* The one axis of accumulate and reduceat: the first, unless the keyword says otherwise. */
bool repeating_axis(Python *py, const Function *function, Value array, Value keyword, int *axis);

/* The ufunc that does the same as this one in that dtype, and whose ops take it. */
static inline const Ufunc *ufunc_in(const Ufunc *ufunc, DType dtype) {
    return dtype == DTYPE_BOOL ? &ufuncs[ufunc->on_bools] : ufunc;
}

typedef struct ReduceCall {
    const char *name; /* of the function, for messages */
    Value array;
    Axes axes;
    bool keeps_dims;
    bool skips_nan; /* never for an array that can hold none */
    Value mask;     /* if only some elements count: bools, in the array's shape */
} ReduceCall;

/* Reads the arguments that every reduction has. The array may hold anything but strings. */
bool reducing_start(Python *py, ReduceCall *reducing, const Function *function, Value array,
                    Value axis, Value keepdims);

/* Most reductions take several axes only as a tuple. */
bool check_axes_are_tuple(Python *py, Value axis);

/* Reads the keyword `where`. */
bool reducing_where(Python *py, ReduceCall *reducing, Value where);

/* Applies an op whose arguments are a reduction's to `values`, which have the array's shape. */
Value reducing_apply(Python *py, const ReduceCall *reducing, const char *op, Value values);

/* ufunc.reduce, in `dtype`. `initial` may be left out, and if it is None there is no identity. */
Value reducing_repeat(Python *py, const ReduceCall *reducing, const Ufunc *ufunc, DType dtype,
                      Value initial);

/* How many elements each result takes, NaNs included: an int if that is known, else an array. */
Value reducing_count(Python *py, const ReduceCall *reducing);

/* The reduced axes as a tuple. */
Value reducing_axes(Python *py, const ReduceCall *reducing);

/* With one axis. It is for reading only, since it may be the same array. */
Value array_flattened(Python *py, Value array);

/* A new array, with the replacement wherever this one has NaN. */
Value array_without_nans(Python *py, Value array, Value replacement);

/* `value`, in a program that fails with `message` as it runs unless all of `condition` is true. An
 * empty value always passes. */
Value provided(Python *py, Value value, Value condition, const char *message);

/* float64 for bools and integers, as NumPy's statistics have it. */
static inline DType statistic_dtype(Value array) {
    return dtype_in(array_dtype(array), DTYPES_FLOAT | DTYPES_COMPLEX) ? array_dtype(array)
                                                                       : DTYPE_FLOAT64;
}
