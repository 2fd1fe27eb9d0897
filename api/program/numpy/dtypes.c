/* Promotion and casting. */
#include "api/program/numpy/dtypes.h"

#include "api/program/numpy/ops.h"
#include "api/program/numpy/sliding.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/views.h"

/* In the order in which "same_kind" allows casts. */
typedef enum Kind {
    KIND_BOOL,
    KIND_UNSIGNED,
    KIND_SIGNED,
    KIND_FLOAT,
    KIND_COMPLEX,
    KIND_STRING
} Kind;

static Kind kind_of(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT)      ? KIND_FLOAT
           : dtype_in(dtype, DTYPES_COMPLEX)  ? KIND_COMPLEX
           : dtype_in(dtype, DTYPES_SIGNED)   ? KIND_SIGNED
           : dtype_in(dtype, DTYPES_UNSIGNED) ? KIND_UNSIGNED
           : dtype == DTYPE_BOOL              ? KIND_BOOL
                                              : KIND_STRING;
}

Value as_stored(Python *py, Value value, DType dtype) {
    DType own = is_array(value) && array_is_scalar(value) ? array_dtype(value) : dtype;
    if (dtype && (DTYPE_BIT(own) | DTYPE_BIT(dtype)) & DTYPES_TIME &&
        !can_cast_same_kind(own, dtype))
        return refuse(py, "an array of %s does not take a %s: convert it with .astype",
                      dtype_name(dtype), dtype_name(own));
    bool may_not_fit = is_array(value) && array_is_scalar(value) &&
                       dtype_in(dtype, DTYPES_SIGNED) &&
                       dtype_in(array_dtype(value), DTYPES_NUMBER) &&
                       promote_dtypes(array_dtype(value), dtype) != dtype;
    return may_not_fit ? OP_AS(py, dtype, "checked_cast", value) : as_array(py, value, dtype);
}

bool can_cast_same_kind(DType from, DType to) {
    if ((DTYPE_BIT(from) | DTYPE_BIT(to)) & DTYPES_TIME)
        return promote_times(DTYPE_BIT(from) | DTYPE_BIT(to));
    return kind_of(from) <= kind_of(to) && (from == DTYPE_STRING) == (to == DTYPE_STRING);
}

/* NumPy counts float64 as holding every integer. */
static bool can_cast_safely(DType from, DType to) {
    if (!can_cast_same_kind(from, to) || from == DTYPE_BFLOAT16)
        return false;
    from = dtype_real(from);
    to = dtype_real(to);
    return from == to || from == DTYPE_BOOL || to == DTYPE_FLOAT64 ||
           dtype_size(from) < dtype_size(to);
}

DType smallest_dtype_holding(DTypeSet dtypes, DTypeSet candidates) {
    static const DType ascending[] = {
        DTYPE_BOOL,    DTYPE_INT8,    DTYPE_UINT8,     DTYPE_INT16,      DTYPE_UINT16,
        DTYPE_INT32,   DTYPE_UINT32,  DTYPE_INT64,     DTYPE_UINT64,     DTYPE_FLOAT16,
        DTYPE_FLOAT32, DTYPE_FLOAT64, DTYPE_COMPLEX64, DTYPE_COMPLEX128, DTYPE_STRING};
    if (dtypes & DTYPES_TIME)
        return dtype_in(promote_times(dtypes), candidates) ? promote_times(dtypes) : DTYPE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        DTypeSet left = dtypes;
        if (!dtype_in(ascending[i], candidates))
            continue;
        while (left && can_cast_safely(dtype_set_first(left), ascending[i]))
            left &= left - 1;
        if (!left)
            return ascending[i];
    }
    return DTYPE_UNKNOWN;
}

DType promote_dtypes(DType a, DType b) {
    return smallest_dtype_holding(DTYPE_BIT(a) | DTYPE_BIT(b), DTYPES_ALL);
}

DTypeSet operand_dtypes(const Value *operands, size_t count) {
    DTypeSet dtypes = 0;
    bool has_int = false, has_float = false, has_complex = false;
    for (size_t i = 0; i < count; i++) {
        has_int |= operands[i].type == &int_type;
        has_float |= operands[i].type == &float_type;
        has_complex |= operands[i].type == &complex_type;
        dtypes |= is_weak(operands[i]) ? 0 : DTYPE_BIT(array_dtype(operands[i]));
    }
    if (has_complex)
        dtypes |= DTYPE_BIT(dtypes & (DTYPES_FLOAT | DTYPES_COMPLEX) ? DTYPE_COMPLEX64
                                                                     : DTYPE_COMPLEX128);
    if (dtypes & DTYPES_COMPLEX)
        return dtypes;
    if (has_float && !(dtypes & DTYPES_FLOAT))
        dtypes |= DTYPE_BIT(DTYPE_FLOAT64);
    if (has_int && !(dtypes & DTYPES_TIMEDELTA) && !(dtypes & DTYPES_NUMBER))
        dtypes |= DTYPE_BIT(DTYPE_INT64);
    return dtypes;
}

bool refuse_dtypes(Python *py, const char *function, DTypeSet dtypes) {
    if (dtype_in(DTYPE_BFLOAT16, dtypes))
        return python_fail(py, "NumPy has no bfloat16: convert it with .astype(np.float32)");
    Label names = {""};
    for (; dtypes; dtypes &= dtypes - 1)
        label_append(&names, "%s%s", names.text[0] ? " with " : "",
                     dtype_name(dtype_set_first(dtypes)));
    return python_fail(py, "%s does not take %s", function, names.text);
}

bool result_dtype(Python *py, const Value *operands, size_t count, DType *dtype) {
    Value *read = task_allocate(py->task, count + 1, sizeof *read);
    if (!read)
        return false;
    for (size_t i = 0; i < count; i++) {
        /* With nothing to adapt to, an int may turn out a uint64. */
        bool adapts = is_weak(operands[i]) && count > 1;
        read[i] = adapts ? operands[i] : as_array(py, operands[i], DTYPE_UNKNOWN);
        if (!is_given(read[i]))
            return false;
    }
    DTypeSet dtypes = operand_dtypes(read, count);
    *dtype = smallest_dtype_holding(dtypes, DTYPES_ALL);
    return *dtype || refuse_dtypes(py, "promotion to one dtype", dtypes);
}

/* Into int32 or int64, whose lowest value stands for NaN and all that does not fit. */
static Value truncate_floats(Python *py, Value floats, DType dtype) {
    double lowest = (double)dtype_traits[dtype].lowest;
    Value fits = OP(py, "less", floats, float_value(-lowest));
    return OP_AS(py, dtype, "cast", OP(py, "where", fits, floats, float_value(lowest)));
}

/* For other floats, NumPy's loops in vectors and in scalars disagree. */
static Value checked_for_uint32(Python *py, Value floats) {
    Value is_sure = OP(py, "logical_and", OP(py, "greater_equal", floats, float_value(-0x1p31)),
                       OP(py, "less", floats, float_value(0x1p32)));
    return OP(py, "assert", floats, is_sure,
              str_value("a float is NaN or far outside the range of uint32, where NumPy's cast has "
                        "no one answer: use np.nan_to_num and np.clip first"));
}

/* The op `cast` saturates. NumPy leaves it to the processor, and this is what x86-64 does: it
 * truncates into a signed register, and keeps the low bits of that. */
static Value floats_to_integers(Python *py, Value floats, DType dtype) {
    if (dtype_in(array_dtype(floats), DTYPES_HALF))
        floats = OP_AS(py, DTYPE_FLOAT32, "cast", floats);
    else if (dtype == DTYPE_UINT32)
        floats = checked_for_uint32(py, floats);
    DType wide = dtype_traits[dtype].highest <= INT32_MAX ? DTYPE_INT32 : DTYPE_INT64;
    Value whole = truncate_floats(py, floats, wide);
    if (dtype != wide)
        whole = OP_AS(py, dtype, "cast", whole);
    if (dtype != DTYPE_UINT64)
        return whole;
    Value fits = OP(py, "less", floats, float_value(0x1p64));
    Value high = OP_AS(py, dtype, "cast", OP(py, "where", fits, floats, float_value(0)));
    return OP(py, "where", OP(py, "greater_equal", floats, float_value(0x1p63)), high, whole);
}

Value array_cast(Python *py, Value value, DType dtype) {
    Value array = as_array(py, value, is_array(value) ? DTYPE_UNKNOWN : dtype);
    if (!is_given(array))
        return NO_VALUE;
    DType from = array_dtype(array);
    if (from == dtype || !dtype)
        return with_order(array_new(py, array_read(py, array)), array_is_row_major(array));
    if (dtype_in(from, DTYPES_COMPLEX) && dtype == DTYPE_BOOL)
        return OP(py, "not_equal", array, int_value(0));
    if (dtype_in(from, DTYPES_COMPLEX) && !dtype_in(dtype, DTYPES_COMPLEX))
        return refuse(py, "casting %s to %s would drop the imaginary part: use .real or abs()",
                      dtype_name(from), dtype_name(dtype));
    if ((DTYPE_BIT(from) | DTYPE_BIT(dtype)) & DTYPES_TIME)
        return cast_times(py, array, dtype);
    if (from == DTYPE_STRING || dtype == DTYPE_STRING)
        return refuse(py, "casting %s to %s is not supported%s", dtype_name(from),
                      dtype_name(dtype),
                      dtype_in(dtype, DTYPES_NUMBER) ? ": td.string_to_number reads numbers" : "");
    if (dtype_in(from, DTYPES_FLOAT) && dtype_in(dtype, DTYPES_INTEGER))
        return floats_to_integers(py, array, dtype);
    Value windows = cast_sliding(py, array, dtype);
    return is_given(windows) ? windows : OP_AS(py, dtype, "cast", array);
}
