/* The aggregates of a Series, of each column of a DataFrame, and of each of its rows. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/selecting.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

#include <math.h>

typedef enum Kind {
    SUM,
    PRODUCT,
    MEAN,
    MEDIAN,
    QUANTILE,
    DEVIATION,
    EXTREME,
    POSITION,
    LABEL,
    TRUTH,
    COUNT,
    DISTINCT
} Kind;

/* It reduces the first axis. A row's `op` is the op, or NumPy's function, that does the work. */
typedef struct Aggregate {
    const Function *function;
    bool skips_missing;
    Value parameter; /* ddof, or q */
    Value method;    /* of a quantile */
} Aggregate;

#define FIRST_AXIS int_value(0)

static Value count_present(Python *py, Value values) {
    return OP(py, "count_nonzero", is_present(py, values), FIRST_AXIS);
}

static Value has_no_answer(Python *py, const Aggregate *aggregate, Value values) {
    Value is_empty = OP(py, "equal", count_present(py, values), int_value(0));
    return aggregate->skips_missing
               ? is_empty
               : OP(py, "logical_or", is_empty, OP(py, "any", is_missing(py, values), FIRST_AXIS));
}

static Value as_floats(Python *py, Value values) {
    return has_dtype(values, DTYPES_FLOAT) ? values : array_cast(py, values, DTYPE_FLOAT64);
}

/* pandas gives float32 only if a value is missing, and keeps integers unless it interpolates. */
static Value quantile(Python *py, const Aggregate *aggregate, Value values) {
    Value method = is_given(aggregate->method) ? aggregate->method : str_value("linear");
    bool interpolates = names_equal(py, method, str_value("linear")) ||
                        names_equal(py, method, str_value("midpoint"));
    if (has_dtype(values, DTYPES_BOOL) ||
        (array_rank(values) > 1 && array_dtype(values) == DTYPE_FLOAT32))
        return refuse(py, "quantile does not take these values: convert them with .astype(float)");
    if (!interpolates && has_dtype(values, DTYPES_INTEGER))
        return NP(py, "quantile", values, aggregate->parameter, FIRST_AXIS, NO_VALUE, NO_VALUE,
                  method);
    Value result = OP(py, "quantile", array_cast(py, values, DTYPE_FLOAT64), FIRST_AXIS, NONE,
                      bool_value(true), aggregate->parameter, method);
    bool is_narrow = array_dtype(values) == DTYPE_FLOAT32 &&
                     (!interpolates || is_true(py, OP(py, "any", is_missing(py, values))));
    return is_narrow ? array_cast(py, result, DTYPE_FLOAT32) : result;
}

static Value of_numbers(Python *py, const Aggregate *aggregate, Value values) {
    const char *op = aggregate->function->op;
    Value skips = bool_value(aggregate->skips_missing);
    bool is_float = has_dtype(values, DTYPES_FLOAT);
    switch ((Kind)aggregate->function->variant) {
    case SUM:
    case PRODUCT:
        return is_float ? OP(py, op, values, FIRST_AXIS, NONE, skips)
                        : NP(py, op, values, FIRST_AXIS);
    case QUANTILE:
        return quantile(py, aggregate, values);
    case DEVIATION:
        return OP(py, op, as_floats(py, values), FIRST_AXIS, NONE, skips, aggregate->parameter);
    case EXTREME:
        if (!is_float)
            return known_rows(values) == 0
                       ? as_floats(py, float_value(NAN))
                       : provided(py, OP(py, op, values, FIRST_AXIS),
                                  NP(py, "greater", row_count(py, values), int_value(0)),
                                  "there are no rows, and an integer cannot be NaN: use "
                                  ".astype(float) first");
        return with_missing(py, OP(py, op, values, FIRST_AXIS, NONE, skips),
                            has_no_answer(py, aggregate, values));
    default:
        return OP(py, op, as_floats(py, values), FIRST_AXIS, NONE, skips);
    }
}

/* As in pandas, all but the extremes and a sum go through float64. */
static Value of_times(Python *py, const Aggregate *aggregate, Value values) {
    const Function *function = aggregate->function;
    bool is_spread = function->variant == DEVIATION;
    if (function->variant == PRODUCT || strcmp(function->name, "var") == 0 ||
        (function->variant == SUM && is_datetime(values)) || array_rank(values) > 1)
        return refuse(py, "TypeError: %s does not take these times", function->name);
    Value ticks = OP(py, "boolean_mask", ticks_of(py, values), is_present(py, values));
    Value result = function->variant == EXTREME || function->variant == SUM
                       ? OP(py, function->op, ticks)
                       : of_numbers(py, aggregate, array_cast(py, ticks, DTYPE_FLOAT64));
    Value is_absent =
        OP(py, "logical_or", is_missing(py, result), has_no_answer(py, aggregate, values));
    if (function->variant == SUM)
        is_absent = NP(py, "logical_and", bool_value(!aggregate->skips_missing),
                       OP(py, "any", is_missing(py, values)));
    DType dtype = is_spread ? timedelta_dtype(time_unit(array_dtype(values))) : array_dtype(values);
    return with_missing(py, from_ticks(py, OP_AS(py, DTYPE_INT64, "cast", result), dtype),
                        is_absent);
}

static Value position(Python *py, const Aggregate *aggregate, Value values) {
    Value found;
    if (has_dtype(values, DTYPES_FLOAT) || !can_be_missing(values)) {
        found = OP(py, aggregate->function->op, values, FIRST_AXIS, bool_value(true));
    } else if (array_rank(values) == 1) {
        Value present = is_present(py, values);
        found = OP(py, "gather", NP(py, "flatnonzero", present),
                   OP(py, aggregate->function->op, OP(py, "boolean_mask", values, present)));
    } else {
        return refuse(py, "%s takes only numbers across a row", aggregate->function->name);
    }
    return provided(py, found, OP(py, "logical_not", has_no_answer(py, aggregate, values)),
                    "ValueError: the values are missing, so none is the largest or the smallest");
}

static Value truth(Python *py, const Aggregate *aggregate, Value values) {
    const char *op = aggregate->function->op;
    if (!has_dtype(values, DTYPES_NUMBER | DTYPES_BOOL))
        return refuse(py, "%s takes bools and numbers", op);
    Value truths = array_cast(py, values, DTYPE_BOOL);
    if (aggregate->skips_missing && can_be_missing(values) && strcmp(op, "any") == 0)
        truths = OP(py, "logical_and", truths, is_present(py, values));
    return OP(py, op, truths, FIRST_AXIS);
}

static Value count_distinct(Python *py, const Aggregate *aggregate, Value values) {
    if (array_rank(values) > 1)
        return refuse(py, "nunique does not take axis=1");
    Value distinct =
        python_item(py, OP(py, "unique", as_key(py, values), bool_value(true)), int_value(0));
    return aggregate->skips_missing ? count_present(py, distinct) : OP(py, "size", distinct);
}

static Value of_strings(Python *py, const Aggregate *aggregate, Value values) {
    if (aggregate->function->variant != EXTREME || array_rank(values) > 1)
        return refuse(py,
                      "TypeError: %s does not take strings: select the other columns, or give "
                      "numeric_only=True",
                      aggregate->function->name);
    Value extreme =
        OP(py, aggregate->function->op, OP(py, "boolean_mask", values, is_present(py, values)));
    if (needs_prefix(py, values))
        extreme = none_missing(py, extreme);
    return with_missing(py, extreme, has_no_answer(py, aggregate, values));
}

static Value of_any(Python *py, const Aggregate *aggregate, Value values) {
    switch ((Kind)aggregate->function->variant) {
    case COUNT:
        return count_present(py, values);
    case DISTINCT:
        return count_distinct(py, aggregate, values);
    case TRUTH:
        return truth(py, aggregate, values);
    case POSITION:
    case LABEL:
        return position(py, aggregate, values);
    default:
        if (has_dtype(values, DTYPES_STRING))
            return of_strings(py, aggregate, values);
        if (is_temporal(values))
            return of_times(py, aggregate, values);
        if (!has_dtype(values, (DTYPES_BOOL | DTYPES_INTEGER | DTYPES_FLOAT) & ~DTYPES_HALF))
            return refuse(py, "%s does not take %s: convert it with .astype",
                          aggregate->function->name, dtype_name(array_dtype(values)));
        return of_numbers(py, aggregate, values);
    }
}

/* `index` has the labels along the first axis. */
static NamedArray aggregated(Python *py, const Aggregate *aggregate, const NamedArray *column,
                             const RowIndex *index) {
    if (python_failed(py))
        return (NamedArray){NONE};
    NamedArray result = with_values(column, of_any(py, aggregate, column->values));
    if (aggregate->function->variant != LABEL)
        return result;
    NamedArray labels = named_array_of(py, index_value(py, index));
    return (NamedArray){column->name, OP(py, "gather", labels.values, result.values),
                        labels.timezone};
}

/* The columns as the rows of a matrix. */
static NamedArray stacked(Python *py, const Aggregate *aggregate, const DataFrame *frame) {
    Kind kind = (Kind)aggregate->function->variant;
    DType dtype = common_dtype(frame->columns, frame->count);
    if (frame->count == 0 || (!dtype && kind != COUNT))
        return (NamedArray){NONE,
                            refuse(py, "an aggregate across columns needs them to be of one kind")};
    Value rows = list_new(py, NULL, 0), one = as_array(py, float_value(1), DTYPE_FLOAT32);
    for (size_t i = 0; i < frame->count; i++) {
        Value values = frame->columns[i].values;
        list_append(py, rows,
                    kind == COUNT ? with_missing(py, one, is_missing(py, values))
                                  : array_cast(py, values, dtype));
    }
    return (NamedArray){NONE, OP(py, "stack", rows)};
}

/* With several quantiles each column gives a column, whose labels they are. */
static Value of_columns(Python *py, const Aggregate *aggregate, Value self) {
    const DataFrame *frame = frame_of(self);
    NamedArray *results = columns_allocate(py, frame->count);
    for (size_t i = 0; results && i < frame->count; i++)
        results[i] = aggregated(py, aggregate, &frame->columns[i], frame->index);
    bool is_quantile = aggregate->function->variant == QUANTILE;
    NamedArray q = is_quantile
                       ? (NamedArray){NONE, array_cast(py, aggregate->parameter, DTYPE_FLOAT64)}
                       : (NamedArray){0};
    if (!results || python_failed(py))
        return NO_VALUE;
    if (is_quantile && array_rank(q.values) > 0)
        return frame_like(py, self, index_new(py, &q, 1, false), results);
    if (!is_dataframe(self))
        return scalar_new(py, *results);
    return across_columns(py, frame, results, is_quantile ? aggregate->parameter : NONE);
}

static Value apply(Python *py, const Aggregate *aggregate, Value self, Value axis,
                   Value numeric_only) {
    bool is_columns, is_numeric;
    if (!axis_is_columns(py, self, axis, &is_columns) ||
        !flag_argument(py, numeric_only, false, &is_numeric))
        return NO_VALUE;
    if (is_numeric && is_dataframe(self) && !is_given(self = frame_numbers(py, self)))
        return NO_VALUE;
    if (!is_dataframe(self) || (!is_columns && axis.type != &none_type))
        return of_columns(py, aggregate, self);
    const DataFrame *frame = frame_of(self);
    Kind kind = (Kind)aggregate->function->variant;
    if (kind == QUANTILE || (!is_columns && (kind == LABEL || kind >= COUNT)))
        return refuse(py, "%s does not take this axis", aggregate->function->name);
    NamedArray matrix = stacked(py, aggregate, frame);
    if (is_columns && kind >= MEAN && kind <= EXTREME &&
        has_dtype(matrix.values, (DTYPES_BOOL | DTYPES_NUMBER) & ~DTYPE_BIT(DTYPE_FLOAT64)) &&
        is_empty(py, index_rows(frame->index)))
        matrix.values = array_cast(py, matrix.values, DTYPE_FLOAT64); /* as pandas has it */
    if (is_columns)
        return series_new(
            py, frame->index,
            aggregated(py, aggregate, &matrix, kind == LABEL ? columns_index(py, frame) : NULL));
    matrix.values = NP(py, "ravel", matrix.values);
    return scalar_new(py, aggregated(py, aggregate, &matrix, NULL));
}

static Value plain(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, AXIS, SKIPNA, NUMERIC_ONLY, DDOF };
    Aggregate aggregate = {function,
                           .parameter = is_given(arguments[DDOF]) ? arguments[DDOF] : int_value(1)};
    if (arguments[SELF].type == &index_type &&
        !is_given(named_array_of(py, arguments[SELF]).values))
        return NO_VALUE;
    if (function->variant == POSITION && is_dataframe(arguments[SELF]))
        return refuse(py, "a DataFrame has no %s: use idxmax or idxmin", function->name);
    return flag_argument(py, arguments[SKIPNA], true, &aggregate.skips_missing)
               ? apply(py, &aggregate, arguments[SELF], arguments[AXIS], arguments[NUMERIC_ONLY])
               : NO_VALUE;
}

static Value quantiles(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, Q, AXIS, NUMERIC_ONLY, INTERPOLATION };
    Aggregate aggregate = {function, true, is_given(arguments[Q]) ? arguments[Q] : float_value(0.5),
                           arguments[INTERPOLATION]};
    return apply(py, &aggregate, arguments[SELF], arguments[AXIS], arguments[NUMERIC_ONLY]);
}

#define PLAIN "self, axis=0, *, skipna=True, numeric_only=False", plain
#define SPREAD "self, axis=0, *, skipna=True, numeric_only=False, ddof=1", plain
#define UNTYPED "self, axis=0, *, skipna=True", plain

const Function aggregate_methods[] = {
    {"sum", PLAIN, "sum", SUM},
    {"prod", PLAIN, "prod", PRODUCT},
    {"mean", PLAIN, "mean", MEAN},
    {"median", PLAIN, "median", MEDIAN},
    {"std", SPREAD, "std", DEVIATION},
    {"var", SPREAD, "variance", DEVIATION},
    {"min", PLAIN, "min", EXTREME},
    {"max", PLAIN, "max", EXTREME},
    {"argmin", UNTYPED, "argmin", POSITION},
    {"argmax", UNTYPED, "argmax", POSITION},
    {"idxmin", PLAIN, "argmin", LABEL},
    {"idxmax", PLAIN, "argmax", LABEL},
    {"any", UNTYPED, "any", TRUTH},
    {"all", UNTYPED, "all", TRUTH},
    {"count", "self, axis=0, *, skipna!, numeric_only=False", plain, .variant = COUNT},
    {"nunique", "self, *, axis=0, dropna=True", plain, .variant = DISTINCT},
    {"quantile", "self, q=0.5, *, axis=0, numeric_only=False, interpolation='linear'", quantiles,
     .variant = QUANTILE},
    {0},
};

const Function index_aggregate_methods[] = {
    {"min", UNTYPED, "min", EXTREME},
    {"max", UNTYPED, "max", EXTREME},
    {"nunique", "self, *, axis!, dropna=True", plain, .variant = DISTINCT},
    {0},
};
