/* The aggregates of a GroupBy and a Resampler, each a segment op or two for every column. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

#include <math.h>

enum { SELF };

/* One call of a method. */
typedef struct Aggregation {
    const Function *function;
    const Value *arguments;
    const GroupBy *by;
    Value ids;
} Aggregation;

/* It gives an element for each group. */
typedef NamedArray Aggregate(Python *py, const Aggregation *call, const NamedArray *column);

#define PLAIN_NUMBERS (DTYPES_BOOL | (DTYPES_NUMBER & ~DTYPES_HALF))

static bool check_dtype(Python *py, const Aggregation *call, const NamedArray *column,
                        DTypeSet dtypes) {
    return has_dtype(column->values, dtypes) ||
           python_fail(py,
                       "%s of groups does not take the column %s, of dtype %s: select other "
                       "columns, or convert it with astype",
                       call->function->name, name_label(py, column->name).text,
                       dtype_name(array_dtype(column->values)));
}

static Value counts_of(Python *py, const Aggregation *call, Value values) {
    return OP(py, "unsorted_segment_count", values, call->ids);
}

/* As pandas does, it takes a duration's mean or median in float64. */
static Value as_floats(Python *py, Value values) {
    if (has_dtype(values, DTYPES_FLOAT))
        return values;
    if (!has_dtype(values, DTYPES_TIME))
        return array_cast(py, values, DTYPE_FLOAT64);
    Value ticks = OP_AS(py, DTYPE_FLOAT64, "cast", OP_AS(py, DTYPE_INT64, "bitcast", values));
    return with_missing(py, ticks, is_missing(py, values));
}

static NamedArray from_floats(Python *py, const NamedArray *column, Value floats) {
    if (!has_dtype(column->values, DTYPES_TIME))
        return with_values(column, floats);
    Value times =
        OP_AS(py, array_dtype(column->values), "bitcast", OP_AS(py, DTYPE_INT64, "cast", floats));
    return with_values(column, with_missing(py, times, is_missing(py, floats)));
}

enum { MIN_COUNT = 2 };

static Value with_min_count(Python *py, const Aggregation *call, Value values, Value results) {
    int64_t least = 0;
    if (is_given(call->arguments[MIN_COUNT]))
        python_integer(py, call->arguments[MIN_COUNT], "min_count", &least);
    if (least <= 0)
        return results;
    if (has_dtype(values, DTYPES_STRING))
        return refuse(py, "min_count is not supported for text: leave it out");
    return with_missing(py, results, OP(py, "less", counts_of(py, call, values), int_value(least)));
}

static size_t columns_of_dtype(const DataFrame *frame, DType dtype) {
    size_t count = 0;
    for (size_t i = 0; i < frame->count; i++)
        count += array_dtype(frame->columns[i].values) == dtype;
    return count;
}

/* Narrow integers are summed in 64 bits, and keep their dtype if every result fits it. pandas may
 * decide that for several columns at once. */
static Value total_of_integers(Python *py, const Aggregation *call, Value values) {
    if (!is_given(values))
        return NO_VALUE;
    DType own = array_dtype(values);
    DType wide = dtype_in(own, DTYPES_UNSIGNED) ? DTYPE_UINT64 : DTYPE_INT64;
    Value totals = OP_AS(py, wide, call->function->op, values, call->ids);
    if (own == wide || own == DTYPE_BOOL)
        return totals;
    Value narrowed = OP_AS(py, own, "cast", totals);
    bool fits = is_true(py, OP(py, "all", OP_AS(py, wide, "equal", narrowed, totals)));
    if (!fits && columns_of_dtype(frame_of(call->by->values), own) > 1)
        return refuse(py, "a group's %s does not fit %s: convert the columns with astype('int64')",
                      call->function->name, dtype_name(own));
    return fits ? narrowed : totals;
}

static NamedArray total(Python *py, const Aggregation *call, const NamedArray *column) {
    Value values = column->values, totals = NO_VALUE;
    bool is_sum = strcmp(call->function->name, "sum") == 0;
    if (is_sum && is_timedelta(values)) {
        Value ticks = OP(py, "where", is_missing(py, values), int_value(0),
                         OP_AS(py, DTYPE_INT64, "bitcast", values));
        totals = OP_AS(py, array_dtype(values), "bitcast", total_of_integers(py, call, ticks));
    } else if (check_dtype(py, call, column, PLAIN_NUMBERS)) {
        totals = has_dtype(values, DTYPES_FLOAT) ? OP(py, call->function->op, values, call->ids,
                                                      NO_VALUE, NO_VALUE, bool_value(true))
                                                 : total_of_integers(py, call, values);
    }
    return with_values(column, with_min_count(py, call, values, totals));
}

static NamedArray mean(Python *py, const Aggregation *call, const NamedArray *column) {
    check_dtype(py, call, column, PLAIN_NUMBERS | DTYPES_TIMEDELTA);
    return from_floats(py, column,
                       OP(py, "unsorted_segment_mean", as_floats(py, column->values), call->ids,
                          NO_VALUE, float_value(NAN), bool_value(true)));
}

static Value quantile_of(Python *py, const Aggregation *call, Value floats, double q) {
    return OP(py, "unsorted_segment_quantile", floats, call->ids, NO_VALUE, float_value(NAN),
              bool_value(true), float_value(q));
}

static NamedArray median(Python *py, const Aggregation *call, const NamedArray *column) {
    check_dtype(py, call, column, PLAIN_NUMBERS | DTYPES_TIME);
    return from_floats(py, column, quantile_of(py, call, as_floats(py, column->values), 0.5));
}

enum { Q = 1, INTERPOLATION };

/* Beside an infinity, pandas' formula may give NaN where the op gives that infinity. */
static NamedArray quantile(Python *py, const Aggregation *call, const NamedArray *column) {
    Value interpolation = call->arguments[INTERPOLATION];
    double q = 0.5;
    if (is_given(interpolation) && !names_equal(py, interpolation, str_value("linear")))
        refuse(py, "a quantile of groups supports only interpolation='linear'");
    else if (is_given(call->arguments[Q]))
        python_real(py, call->arguments[Q], "q", &q);
    check_dtype(py, call, column, PLAIN_NUMBERS & ~DTYPES_BOOL);
    Value results = quantile_of(py, call, array_cast(py, column->values, DTYPE_FLOAT64), q);
    return with_values(column,
                       asserted(py, results, OP(py, "logical_not", OP(py, "is_inf", results)),
                                "a group's quantile is infinite: drop the infinite values first"));
}

enum { DDOF = 1 };

static NamedArray spread(Python *py, const Aggregation *call, const NamedArray *column) {
    int64_t ddof = 1;
    if (is_given(call->arguments[DDOF]))
        python_integer(py, call->arguments[DDOF], "ddof", &ddof);
    if (ddof < 0)
        refuse(py, "ddof is negative: expected 0 or more");
    check_dtype(py, call, column, PLAIN_NUMBERS);
    return with_values(column, OP(py, call->function->op, as_floats(py, column->values), call->ids,
                                  NO_VALUE, NO_VALUE, int_value(ddof)));
}

static NamedArray standard_error(Python *py, const Aggregation *call, const NamedArray *column) {
    Value deviations = spread(py, call, column).values;
    if (python_failed(py))
        return *column;
    Value counts = array_cast(py, counts_of(py, call, column->values), array_dtype(deviations));
    return with_values(column, OP(py, "divide", deviations, OP(py, "sqrt", counts)));
}

static NamedArray count(Python *py, const Aggregation *call, const NamedArray *column) {
    return with_values(column, counts_of(py, call, column->values));
}

/* A row counts if it is the first with its value in its group. */
static NamedArray count_distinct(Python *py, const Aggregation *call, const NamedArray *column) {
    Value ids = call->ids;
    if (call->by->groups.may_be_empty) /* group_ids takes no id beyond the number of rows */
        ids = output_at(py, OP(py, "group_ids", ids), 0);
    Value pairs = OP(py, "group_ids", column->values, ids, bool_value(false),
                     bool_value(!flag_or(py, call->arguments[1], true)));
    Value is_new = is_end_of_group(py, output_at(py, pairs, 0), false);
    return with_values(column, OP_AS(py, DTYPE_INT64, "unsorted_segment_sum", is_new, call->ids));
}

static NamedArray truth(Python *py, const Aggregation *call, const NamedArray *column) {
    bool is_all = strcmp(call->function->name, "all") == 0;
    check_dtype(py, call, column, PLAIN_NUMBERS);
    Value flags = OP_AS(py, DTYPE_BOOL, "cast", column->values);
    Value decides = OP(py, "logical_and", is_all ? OP(py, "logical_not", flags) : flags,
                       is_present(py, column->values));
    Value counts = OP_AS(py, DTYPE_INT64, "unsorted_segment_sum", decides, call->ids);
    return with_values(column, OP(py, is_all ? "equal" : "greater", counts, int_value(0)));
}

/* The outputs of unsorted_segment_pick, with a bin's rows in the order of their times. */
static Value pick_in_order(Python *py, const Aggregation *call, Value values, Value *order) {
    Value times = call->by->groups.times, ids = call->ids;
    *order = is_given(times) ? OP(py, "argsort", times) : NO_VALUE;
    if (is_given(times)) {
        values = OP(py, "gather", values, *order);
        ids = OP(py, "gather", ids, *order);
    }
    return OP(py, "unsorted_segment_pick", values, ids, NO_VALUE, NO_VALUE,
              str_value(call->function->op));
}

static Value pick(Python *py, const Aggregation *call, Value values, const char *which) {
    return OP(py, "unsorted_segment_pick", values, call->ids, NO_VALUE, NO_VALUE, str_value(which));
}

static NamedArray picked(Python *py, const Aggregation *call, const NamedArray *column,
                         Value outputs) {
    Value values = output_at(py, outputs, 0);
    if (call->by->groups.may_be_empty && !can_be_missing(values))
        values = with_missing(py, values, OP(py, "less", output_at(py, outputs, 1), int_value(0)));
    return with_values(column, with_min_count(py, call, column->values, values));
}

/* The row that has each bin's first or last value by time, or -1, with no sort. Of equal times, min
 * picks the first row, but so would max. */
static Value end_of_bins(Python *py, const Aggregation *call, Value values) {
    Value times = with_missing(py, call->by->groups.times, is_missing(py, values));
    if (strcmp(call->function->op, "first") == 0)
        return output_at(py, pick(py, call, times, "min"), 1);
    Value latest = output_at(py, pick(py, call, times, "max"), 0);
    Value is_earlier = OP(py, "not_equal", times, take_or_missing(py, latest, call->ids));
    return output_at(py, pick(py, call, with_missing(py, times, is_earlier), "last"), 1);
}

static NamedArray first_or_last(Python *py, const Aggregation *call, const NamedArray *column) {
    Value order;
    if (!is_given(call->by->groups.times) || !trace_streams(py->trace))
        return picked(py, call, column, pick_in_order(py, call, column->values, &order));
    Value ends = take_or_missing(py, column->values, end_of_bins(py, call, column->values));
    return with_values(column, with_min_count(py, call, column->values, ends));
}

static NamedArray extreme(Python *py, const Aggregation *call, const NamedArray *column) {
    return picked(py, call, column, pick(py, call, column->values, call->function->op));
}

static NamedArray label_of_extreme(Python *py, const Aggregation *call, const NamedArray *column) {
    const RowIndex *index = frame_of(call->by->values)->index;
    if (index->count > 1)
        refuse(py, "%s needs an index of one level: use reset_index first", call->function->name);
    check_dtype(py, call, column, PLAIN_NUMBERS | DTYPES_TIME);
    Value order, rows = output_at(py, pick_in_order(py, call, column->values, &order), 1);
    rows = asserted(py, rows, OP(py, "greater_equal", rows, int_value(0)),
                    "ValueError: a group has no value, so it has no idxmin or idxmax: drop the "
                    "missing values first");
    if (is_given(order))
        rows = OP(py, "gather", order, rows);
    Value labels = index->is_default ? rows : OP(py, "gather", index_rows(index), rows);
    return (NamedArray){column->name, labels, index->levels->timezone};
}

/* A row's `variant`: its Aggregate, and the position of its numeric_only, or 0. */
#define EACH_AGGREGATE(X)                                                                          \
    X(TOTAL, total, 1)                                                                             \
    X(MEAN, mean, 1)                                                                               \
    X(MEDIAN, median, 1)                                                                           \
    X(QUANTILE, quantile, 3)                                                                       \
    X(SPREAD, spread, 2)                                                                           \
    X(STANDARD_ERROR, standard_error, 2)                                                           \
    X(COUNT, count, 0)                                                                             \
    X(COUNT_DISTINCT, count_distinct, 0)                                                           \
    X(TRUTH, truth, 0)                                                                             \
    X(FIRST_OR_LAST, first_or_last, 1)                                                             \
    X(EXTREME, extreme, 1)                                                                         \
    X(LABEL_OF_EXTREME, label_of_extreme, 1)

#define AGGREGATE_CONSTANT(constant, aggregate, position) constant,
enum { EACH_AGGREGATE(AGGREGATE_CONSTANT) };

#define AGGREGATE_ROW(constant, aggregate, position) {aggregate, position},
static const struct {
    Aggregate *aggregate;
    int numeric_only;
} variants[] = {EACH_AGGREGATE(AGGREGATE_ROW)};

static NamedArray aggregate_column(Python *py, const Aggregation *call, const NamedArray *column) {
    bool is_prefixed = needs_prefix(py, column->values);
    NamedArray own = is_prefixed ? with_values(column, with_prefix(py, column->values)) : *column;
    NamedArray result = variants[call->function->variant].aggregate(py, call, &own);
    if (is_prefixed && has_dtype(result.values, DTYPES_STRING))
        result.values = without_prefix(py, result.values);
    return result;
}

static Value aggregate_columns(Python *py, const Function *function, const Value *arguments) {
    const GroupBy *by = groupby_of(arguments[SELF]);
    const DataFrame *frame = frame_of(by->values);
    Aggregation call = {function, arguments, by, by->groups.ids};
    int position = variants[function->variant].numeric_only;
    bool numeric_only = position && flag_or(py, arguments[position], false);
    NamedArray *results = columns_allocate(py, frame->count);
    size_t kept = 0;
    for (size_t i = 0; i < frame->count && !python_failed(py); i++)
        if (!numeric_only || has_dtype(frame->columns[i].values, DTYPES_BOOL | DTYPES_NUMBER))
            results[kept++] = aggregate_column(py, &call, &frame->columns[i]);
    if (is_series(by->values) && kept == 0 && !python_failed(py))
        return refuse(py, "numeric_only=True needs a Series of numbers");
    if (kept < frame->count && arguments[SELF].type == &resampler_type && is_empty(py, call.ids))
        return refuse(py, "there are no rows, so pandas would ignore numeric_only: select the "
                          "columns instead");
    const RowIndex *labels = by->groups.labels;
    return groupby_result(py, by,
                          is_series(by->values) ? frame_like(py, by->values, labels, results)
                                                : dataframe_new(py, labels, results, kept));
}

static Value quantiles(Python *py, const Function *function, const Value *arguments) {
    return arguments[Q].type == &list_type
               ? several_quantiles(py, arguments[SELF], sequence_of(arguments[Q]),
                                   arguments[INTERPOLATION])
               : aggregate_columns(py, function, arguments);
}

static Value size(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    Value name = !by->as_index           ? str_value("size")
                 : is_series(by->values) ? series_column(by->values)->name
                                         : NONE;
    NamedArray sizes = {name, group_sizes(py, &by->groups)};
    return groupby_result(py, by, series_new(py, by->groups.labels, sizes));
}

#define WITH_MIN_COUNT(usual) "self, numeric_only=False, min_count=" #usual
#define WITH_DDOF "self, ddof=1, *, numeric_only=False"
#define NUMERIC_ONLY "self, *, numeric_only=False"

const Function group_aggregates[] = {
    {"sum", WITH_MIN_COUNT(0), aggregate_columns, "unsorted_segment_sum", TOTAL},
    {"prod", WITH_MIN_COUNT(0), aggregate_columns, "unsorted_segment_prod", TOTAL},
    {"mean", "self, numeric_only=False", aggregate_columns, NULL, MEAN},
    {"median", "self, numeric_only=False", aggregate_columns, NULL, MEDIAN},
    {"quantile", "self, q=0.5, interpolation='linear', numeric_only=False", quantiles, NULL,
     QUANTILE},
    {"std", WITH_DDOF, aggregate_columns, "unsorted_segment_std", SPREAD},
    {"var", WITH_DDOF, aggregate_columns, "unsorted_segment_variance", SPREAD},
    {"sem", WITH_DDOF, aggregate_columns, "unsorted_segment_std", STANDARD_ERROR},
    {"count", "self", aggregate_columns, NULL, COUNT},
    {"size", "self", size},
    {"nunique", "self, dropna=True", aggregate_columns, NULL, COUNT_DISTINCT},
    {"first", WITH_MIN_COUNT(-1), aggregate_columns, "first", FIRST_OR_LAST},
    {"last", WITH_MIN_COUNT(-1), aggregate_columns, "last", FIRST_OR_LAST},
    {"min", WITH_MIN_COUNT(-1), aggregate_columns, "min", EXTREME},
    {"max", WITH_MIN_COUNT(-1), aggregate_columns, "max", EXTREME},
    {0},
};

/* A Resampler has these only through agg. */
const Function groupby_aggregates[] = {
    {"any", "self", aggregate_columns, NULL, TRUTH},
    {"all", "self", aggregate_columns, NULL, TRUTH},
    {"idxmin", NUMERIC_ONLY, aggregate_columns, "min", LABEL_OF_EXTREME},
    {"idxmax", NUMERIC_ONLY, aggregate_columns, "max", LABEL_OF_EXTREME},
    {0},
};
