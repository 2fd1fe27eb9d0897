/* shift, and the changes from an earlier row that follow from it. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/along.h"

#include <math.h>

enum { SELF, PERIODS };

typedef struct Shift {
    Along along;
    int64_t periods;
    Value fill; /* NO_VALUE for a missing value */
} Shift;

static bool read_shift(Python *py, const Value *arguments, Shift *shift) {
    *shift = (Shift){along_of(py, arguments[SELF]), .periods = 1};
    return !is_given(arguments[PERIODS]) ||
           python_integer(py, arguments[PERIODS], "periods", &shift->periods);
}

/* The rows that no row moves into. */
static Value vacated(Python *py, const Shift *shift) {
    return shift->periods < 0
               ? OP(py, "less_equal", along_room(py, &shift->along, LATER),
                    int_value(~shift->periods))
               : OP(py, "less", along_room(py, &shift->along, EARLIER), int_value(shift->periods));
}

static Value rolled(Python *py, const Shift *shift, Value values) {
    return OP(py, "roll", values, int_value(shift->periods), int_value(0));
}

/* Integers become float64, unless they are a GroupBy's and there are none. */
static Value without_vacated(Python *py, const Shift *shift, Value values) {
    if (has_dtype(values, DTYPES_INTEGER) && is_group_method(&shift->along) && is_empty(py, values))
        return values;
    if (has_dtype(values, DTYPES_INTEGER))
        values = array_cast(py, values, DTYPE_FLOAT64);
    return OP(py, "where", vacated(py, shift), missing_like(py, values), values);
}

static Value shifted(Python *py, const Shift *shift, Value values) {
    return shift->periods == 0 ? values : without_vacated(py, shift, rolled(py, shift, values));
}

/* The dtype of a column that has taken in one of Python's scalars. DTYPE_UNKNOWN for the rarer
 * pairs, some of which pandas widens and some of which it makes objects. */
static DType dtype_with(DType dtype, Value fill) {
    if (!is_weak_real(fill)) {
        bool suits = fill.type == &bool_type
                         ? dtype == DTYPE_BOOL
                         : fill.type == &str_type && fill.text.length > 0 && dtype == DTYPE_STRING;
        return suits ? dtype : DTYPE_UNKNOWN;
    }
    double real = fill.type == &int_type ? (double)fill.integer : fill.real;
    if (fabs(real) > 0x1p53 && isfinite(real))
        return DTYPE_UNKNOWN;
    if (dtype == DTYPE_FLOAT64 || (dtype == DTYPE_FLOAT32 && (float)real == real))
        return dtype;
    if (!dtype_in(dtype, DTYPES_INTEGER))
        return DTYPE_UNKNOWN;
    if (!isfinite(real) || real != trunc(real))
        return DTYPE_FLOAT64;
    return integer_fits((int64_t)real, dtype) ? dtype : DTYPE_UNKNOWN;
}

static Value shift_column(Python *py, const NamedArray *column, const void *context) {
    const Shift *shift = context;
    if (!is_given(shift->fill) && has_dtype(column->values, DTYPES_BOOL))
        return refuse(py, "shifted bools would be objects, which are not supported: give "
                          "fill_value=False");
    if (!is_given(shift->fill))
        return shifted(py, shift, column->values);
    DType dtype = dtype_with(array_dtype(column->values), shift->fill);
    if (!dtype || (is_group_method(&shift->along) && dtype_in(dtype, DTYPES_INTEGER) &&
                   shift->fill.type == &float_type))
        return refuse(py,
                      "this fill_value is not supported for values of %s: convert them first, "
                      "or use fillna",
                      dtype_name(array_dtype(column->values)));
    Value is_filled = vacated(py, shift);
    if (is_group_method(&shift->along))
        is_filled = OP(py, "logical_or", is_filled, OP(py, "less", shift->along.ids, int_value(0)));
    return OP(py, "where", is_filled, as_array(py, shift->fill, dtype),
              array_cast(py, rolled(py, shift, column->values), dtype));
}

static Value shift_rows(Python *py, const Value *arguments, Value fill) {
    Shift shift;
    if (!read_shift(py, arguments, &shift))
        return NO_VALUE;
    if (fill.type == &none_type)
        return refuse(py, "fill_value=None is not supported: leave it out");
    if (fill.type != &float_type || !isnan(fill.real))
        shift.fill = fill;
    if (shift.periods == 0 && shift.along.by && is_given(shift.fill))
        return refuse(py, "fill_value is not supported with periods=0 here: leave it out");
    if (shift.periods == 0 && (!shift.along.by || is_group_method(&shift.along)))
        return frame_like(py, shift.along.frame, frame_of(shift.along.frame)->index,
                          frame_of(shift.along.frame)->columns);
    GroupBy filling; /* its own shift fills the rows that have no group too */
    if (is_given(shift.fill) && is_group_method(&shift.along)) {
        filling = *shift.along.by;
        filling.groups.may_drop_rows = false;
        shift.along.by = &filling;
    }
    return along_map(py, &shift.along, shift_column, &shift);
}

static Value frame_shift(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { FREQ = PERIODS + 1, AXIS, FILL_VALUE };
    return check_along_rows(py, arguments[AXIS]) ? shift_rows(py, arguments, arguments[FILL_VALUE])
                                                 : NO_VALUE;
}

static Value groupby_shift(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { FREQ = PERIODS + 1, FILL_VALUE };
    return shift_rows(py, arguments, arguments[FILL_VALUE]);
}

/* A Series subtracts integers before it makes them floats, and a GroupBy after. */
static Value diff_column(Python *py, const NamedArray *column, const void *context) {
    const Shift *shift = context;
    Value values = column->values;
    if (has_dtype(values, DTYPES_TIME))
        return OP(py, "time_subtract", values, shifted(py, shift, values));
    if (!has_dtype(values, DTYPES_NUMBER))
        return refuse_column(py, "diff", column);
    if (has_dtype(values, DTYPE_BIT(DTYPE_INT8) | DTYPE_BIT(DTYPE_INT16)))
        values = array_cast(py, values, DTYPE_FLOAT32);
    if (is_group_method(&shift->along))
        return NP(py, "subtract", values, shifted(py, shift, values));
    return without_vacated(py, shift, NP(py, "subtract", values, rolled(py, shift, values)));
}

static Value change_column(Python *py, const NamedArray *column, const void *context) {
    if (!has_dtype(column->values, DTYPES_NUMBER))
        return refuse_column(py, "pct_change", column);
    Value ratio = NP(py, "divide", column->values, shifted(py, context, column->values));
    return NP(py, "subtract", ratio, int_value(1));
}

enum { DIFFERENCE, FRACTION, DIFFERENCE_WITH_AXIS };

static Value change(Python *py, const Function *function, const Value *arguments) {
    enum { AXIS = PERIODS + 1 };
    Shift shift;
    if (!read_shift(py, arguments, &shift) ||
        (function->variant == DIFFERENCE_WITH_AXIS && !check_along_rows(py, arguments[AXIS])))
        return NO_VALUE;
    if (shift.periods == 0 && is_group_method(&shift.along))
        return refuse(py, "periods=0 is not supported for a GroupBy's %s", function->name);
    return along_map(py, &shift.along, function->variant == FRACTION ? change_column : diff_column,
                     &shift);
}

const Function dataframe_shifting_methods[] = {
    {"diff", "self, periods=1, axis=0", change, .variant = DIFFERENCE_WITH_AXIS},
    {0},
};

const Function groupby_shifting_methods[] = {
    {"shift", "self, periods=1, freq!, *, fill_value=..., suffix!", groupby_shift},
    {0},
};

const Function shifting_methods[] = {
    {"shift", "self, periods=1, freq!, axis=0, fill_value=..., suffix!", frame_shift},
    {"diff", "self, periods=1", change, .variant = DIFFERENCE},
    {"pct_change", "self, periods=1, fill_method!, freq!", change, .variant = FRACTION},
    {0},
};
