/* Running sums, products and extremes. A missing value stays missing, and the rest pass over it. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/along.h"
#include "api/program/python/objects.h"

#include <math.h>

enum { SELF };
enum { SUM, PRODUCT, MINIMUM, MAXIMUM };

typedef struct Accumulation {
    const Function
        *function; /* its name is the op for a whole column, and its op that for groups */
    Along along;
    bool skips_missing;
} Accumulation;

static Value scan(Python *py, const Accumulation *how, Value values) {
    return how->along.by ? OP(py, how->function->op, values, how->along.ids)
                         : OP(py, how->function->name, values);
}

static Value scan_floats(Python *py, const Accumulation *how, Value values) {
    static const double neutral[] = {0, 1, INFINITY, -INFINITY};
    int kind = how->function->variant;
    Value gaps = is_missing(py, values), result = values;
    if (how->skips_missing)
        result = OP(py, "where", gaps, float_value(neutral[kind]), values);
    result = scan(py, how, result);
    if (kind == SUM && is_group_method(&how->along))
        result = asserted(py, result, OP(py, "logical_not", OP(py, "is_inf", result)),
                          "a GroupBy's cumsum is not supported for infinities, after which pandas "
                          "gives NaN: use transform(lambda s: s.cumsum())");
    return how->skips_missing ? OP(py, "where", gaps, values, result) : result;
}

static Value scan_times(Python *py, const Accumulation *how, Value values) {
    static const int64_t neutral[] = {0, 1, INT64_MAX, INT64_MIN};
    if (!how->skips_missing)
        return refuse(py, "skipna=False is not supported for times: leave it out");
    Value gaps = is_missing(py, values), ticks = OP_AS(py, DTYPE_INT64, "bitcast", values);
    if (is_group_method(&how->along))
        ticks = asserted(py, ticks, OP(py, "logical_not", gaps),
                         "a GroupBy's running results are not supported for NaT, which pandas "
                         "takes for a number there: use dropna first");
    ticks = scan(py, how, OP(py, "where", gaps, int_value(neutral[how->function->variant]), ticks));
    return OP(py, "where", gaps, values, OP_AS(py, array_dtype(values), "bitcast", ticks));
}

/* Sums and products have 64 bits. A GroupBy then narrows them again if they all fit. */
static Value scan_integers(Python *py, const Accumulation *how, Value values) {
    DType own = array_dtype(values);
    DType wide = dtype_in(own, DTYPES_UNSIGNED) ? DTYPE_UINT64 : DTYPE_INT64;
    Value result = scan(py, how, array_cast(py, values, wide));
    Value narrowed = array_cast(py, result, own);
    if (how->function->variant >= MINIMUM)
        return narrowed;
    if (own == wide || own == DTYPE_BOOL || !is_group_method(&how->along))
        return result;
    if (is_true(py, OP(py, "all", NP(py, "equal", narrowed, result))))
        return narrowed;
    return frame_of(how->along.frame)->count == 1
               ? result
               : refuse(py,
                        "a result outgrows %s, and pandas may then widen other columns too: "
                        "use .astype('int64') first",
                        dtype_name(own));
}

static Value accumulate_column(Python *py, const NamedArray *column, const void *context) {
    const Accumulation *how = context;
    Value values = column->values;
    int kind = how->function->variant;
    if (has_dtype(values, DTYPES_FLOAT))
        return scan_floats(py, how, values);
    if (has_dtype(values, DTYPES_BOOL | DTYPES_INTEGER))
        return scan_integers(py, how, values);
    if ((is_datetime(values) && kind >= MINIMUM) || (is_timedelta(values) && kind != PRODUCT))
        return scan_times(py, how, values);
    return refuse_column(py, how->function->name, column);
}

static Value accumulate(Python *py, const Function *function, Value self, Value skipna,
                        Value numeric_only) {
    Accumulation how = {function, along_of(py, self), flag_or(py, skipna, true)};
    how.along.frame =
        numeric_columns(py, how.along.frame, numeric_only, DTYPES_BOOL | DTYPES_NUMBER);
    return along_map(py, &how.along, accumulate_column, &how);
}

static Value of_frame(Python *py, const Function *function, const Value *arguments) {
    enum { AXIS = SELF + 1, SKIPNA, NUMERIC_ONLY };
    if (!check_along_rows(py, arguments[AXIS]))
        return NO_VALUE;
    return accumulate(py, function, arguments[SELF], arguments[SKIPNA], arguments[NUMERIC_ONLY]);
}

static Value of_groups(Python *py, const Function *function, const Value *arguments) {
    enum { NUMERIC_ONLY = SELF + 1, SKIPNA };
    return accumulate(py, function, arguments[SELF], arguments[SKIPNA], arguments[NUMERIC_ONLY]);
}

// clang-format off
#define CUMULATIVE_METHODS(parameters, body) \
    {"cumsum", parameters, body, "segment_cumsum", SUM}, \
    {"cumprod", parameters, body, "segment_cumprod", PRODUCT}, \
    {"cummin", parameters, body, "segment_cummin", MINIMUM}, \
    {"cummax", parameters, body, "segment_cummax", MAXIMUM}, \
    {0}
// clang-format on

const Function cumulative_methods[] = {
    CUMULATIVE_METHODS("self, axis=0, skipna=True, numeric_only=False", of_frame)};

const Function groupby_cumulative_methods[] = {
    CUMULATIVE_METHODS("self, numeric_only=False, *, skipna=True", of_groups)};
