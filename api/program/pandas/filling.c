/* isna, fillna, where, mask and clip. A column keeps its dtype if that holds the new values. */
#include "api/program/pandas/filling.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/lending.h"
#include "api/program/pandas/selecting.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

NamedArray filler_for(Python *py, const RowIndex *index, Value value) {
    NamedArray operand = operand_of(py, value);
    return is_array(operand.values) && array_rank(operand.values) > 0 ? column_for(py, index, value)
                                                                      : operand;
}

static bool is_real(Value other) {
    return is_weak_real(other) || has_dtype(other, DTYPES_INTEGER | DTYPES_FLOAT);
}

static bool always_holds(Value values, Value other) {
    DType dtype = array_dtype(values);
    if (dtype == DTYPE_STRING)
        return other.type == &str_type || has_dtype(other, DTYPES_STRING);
    if (dtype == DTYPE_BOOL)
        return other.type == &bool_type || has_dtype(other, DTYPES_BOOL);
    if (!is_weak_real(other))
        return is_real(other) && promote_dtypes(dtype, array_dtype(other)) == dtype;
    if (!dtype_in(dtype, DTYPES_INTEGER))
        return dtype_in(dtype, DTYPES_FLOAT) &&
               !(real_of(other) > largest_float(dtype) && dtype != DTYPE_FLOAT64);
    return other.type == &int_type && integer_fits(other.integer, dtype);
}

/* Whether these very values survive the cast, which takes a peek unless they are constants. */
static bool happens_to_hold(Python *py, Value values, Value other) {
    if (!is_real(values) || !is_real(other))
        return false;
    other = as_array(py, other, DTYPE_UNKNOWN);
    Value same = NP(py, "equal", OP_AS(py, array_dtype(values), "cast", other), other);
    if (has_dtype(values, DTYPES_FLOAT))
        same = OP(py, "logical_or", same, is_missing(py, other));
    return is_true(py, OP(py, "all", same));
}

static Value widened(Python *py, Value values, Value other, Widening widening) {
    bool is_float64 =
        other.type == &float_type || (is_array(other) && array_dtype(other) == DTYPE_FLOAT64);
    if (widening == MAY_WIDEN && is_real(values) && is_float64)
        return array_cast(py, values, DTYPE_FLOAT64);
    return refuse(py, "a column of %s cannot hold this %s: convert the column with .astype first",
                  dtype_name(array_dtype(values)),
                  is_array(other) ? dtype_name(array_dtype(other)) : other.type->name);
}

Value column_replace(Python *py, const NamedArray *column, Value mask, NamedArray other,
                     Widening widening) {
    Value values = column->values, by = other.values;
    if (python_failed(py))
        return NO_VALUE;
    if (is_missing_literal(by) && (by.type != &pandas_nat_type || is_temporal(values)))
        return with_missing(py, values, mask);
    if (is_temporal(values)) {
        by = time_to_store(py, column, other);
    } else if (!always_holds(values, by) && !happens_to_hold(py, values, by)) {
        if (widening == MAY_WIDEN && !is_true(py, OP(py, "any", mask)))
            return python_failed(py) ? NO_VALUE : values;
        values = widened(py, values, by, widening);
    }
    return is_given(values) ? OP(py, "where", mask, array_cast(py, by, array_dtype(values)), values)
                            : NO_VALUE;
}

enum { FINDS_MISSING, FINDS_PRESENT };

static Value test_column(Python *py, const NamedArray *column, const void *function) {
    return ((const Function *)function)->variant == FINDS_MISSING ? is_missing(py, column->values)
                                                                  : is_present(py, column->values);
}

static Value isna(Python *py, const Function *function, const Value *arguments) {
    Value value = arguments[0];
    if (is_dataframe(value) || is_series(value))
        return frame_map(py, value, test_column, function);
    if (is_missing_literal(value) || is_number(value) || value.type == &str_type)
        return bool_value(is_missing_literal(value) == (function->variant == FINDS_MISSING));
    return test_column(py, (NamedArray[]){named_array_of(py, value)}, function);
}

/* What an argument gives for one column of `self`: a dict or a DataFrame has an item for it. */
static Value part_for(Python *py, Value self, Value given, const NamedArray *column) {
    if (is_dataframe(self) && given.type == &dict_type)
        return dict_find(py, given, column->name);
    if (is_dataframe(self) && is_dataframe(given))
        return python_item(py, given, column->name);
    if (is_dataframe(self) &&
        (frame_of(given) || sequence_of(given) || (is_array(given) && array_rank(given) > 0)))
        return refuse(py,
                      "a DataFrame takes a scalar or another DataFrame here: go column by column");
    return given;
}

/* The arguments of a method, for its ColumnMap. */
typedef struct Filling {
    Value self, first, second;
    bool replaces_true;
} Filling;

static NamedArray filler(Python *py, const Filling *filling, Value given,
                         const NamedArray *column) {
    return filler_for(py, frame_of(filling->self)->index,
                      part_for(py, filling->self, given, column));
}

static Value finish(Python *py, ColumnMap *map, const Filling *filling, Value inplace) {
    const DataFrame *frame = frame_of(filling->self);
    if (is_given(inplace) && is_true(py, inplace) &&
        !check_not_lent(py, frame->columns, frame->count))
        return NO_VALUE;
    return frame_result(py, filling->self, frame_map(py, filling->self, map, filling), inplace);
}

static Value fill_column(Python *py, const NamedArray *column, const void *context) {
    const Filling *filling = context;
    Value given = part_for(py, filling->self, filling->first, column);
    if (!is_given(given) || !can_be_missing(column->values))
        return column->values;
    if (given.type == &str_type && given.text.length == 0 &&
        has_dtype(column->values, DTYPES_STRING))
        return none_missing(py, column->values);
    if (sequence_of(given) || (is_array(given) && array_rank(given) > 0))
        return refuse(py, "fillna takes a scalar, a Series, or for a DataFrame a dict");
    return column_replace(py, column, is_missing(py, column->values),
                          filler_for(py, frame_of(filling->self)->index, given), MAY_WIDEN);
}

static Value fillna(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, VALUE, INPLACE };
    Value value = arguments[VALUE];
    (void)function;
    if (is_dataframe(arguments[SELF]) && is_series(value))
        value = METHOD0(py, value, "to_dict");
    return finish(py, fill_column, &(Filling){arguments[SELF], value}, arguments[INPLACE]);
}

static Value choose_in_column(Python *py, const NamedArray *column, const void *context) {
    const Filling *filling = context;
    Value condition = is_dataframe(filling->first)
                          ? part_for(py, filling->self, filling->first, column)
                          : filling->first;
    Value mask = column_for(py, frame_of(filling->self)->index, condition).values;
    if (!has_dtype(mask, DTYPES_BOOL) || (is_dataframe(filling->self) && !frame_of(condition)))
        return refuse(py, "the condition must be bools of the same shape");
    return column_replace(py, column, filling->replaces_true ? mask : OP(py, "logical_not", mask),
                          filler(py, filling, filling->second, column), MAY_WIDEN);
}

static Value where_or_mask(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, COND, OTHER, INPLACE };
    Value self = arguments[SELF], other = is_given(arguments[OTHER]) ? arguments[OTHER] : NONE;
    if (other.type == &dict_type)
        return refuse(py, "%s does not take a dict", function->name);
    Filling filling = {self, resolved(py, self, arguments[COND]), resolved(py, self, other),
                       function->variant};
    return finish(py, choose_in_column, &filling, arguments[INPLACE]);
}

static bool is_scalar_bound(NamedArray bound) {
    return !is_missing_literal(bound.values) &&
           (!is_array(bound.values) || array_rank(bound.values) == 0);
}

static Value clip_side(Python *py, const NamedArray *column, Operator passes, NamedArray bound) {
    if (is_missing_literal(bound.values))
        return column->values;
    return column_replace(py, column, columns_binary(py, passes, *column, bound).values, bound,
                          MAY_WIDEN);
}

static Value clip_column(Python *py, const NamedArray *column, const void *context) {
    const Filling *filling = context;
    NamedArray lower = filler(py, filling, filling->first, column);
    NamedArray upper = filler(py, filling, filling->second, column), raised = *column;
    if (python_failed(py))
        return NO_VALUE;
    if (is_scalar_bound(lower) && is_scalar_bound(upper) && is_real(lower.values))
        raised.values = provided(
            py, raised.values, NP(py, "logical_not", NP(py, "greater", lower.values, upper.values)),
            "the lower bound of clip is above the upper");
    raised.values = clip_side(py, &raised, OPERATOR_LESS, lower);
    return clip_side(py, &raised, OPERATOR_GREATER, upper);
}

static Value clip(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, LOWER, UPPER, INPLACE };
    Filling filling = {arguments[SELF], is_given(arguments[LOWER]) ? arguments[LOWER] : NONE,
                       is_given(arguments[UPPER]) ? arguments[UPPER] : NONE};
    if (filling.first.type == &dict_type || filling.second.type == &dict_type)
        return refuse(py, "%s does not take a dict", function->name);
    return finish(py, clip_column, &filling, arguments[INPLACE]);
}

#define MISSING_TESTS(parameter)                                                                   \
    {"isna", parameter, isna, .variant = FINDS_MISSING},                                           \
        {"isnull", parameter, isna, .variant = FINDS_MISSING},                                     \
        {"notna", parameter, isna, .variant = FINDS_PRESENT}, {                                    \
        "notnull", parameter, isna, .variant = FINDS_PRESENT                                       \
    }

const Function filling_functions[] = {MISSING_TESTS("obj"), {0}};

const Function filling_methods[] = {
    MISSING_TESTS("self"),
    {"fillna", "self, value, *, inplace=False", fillna},
    {"where", "self, cond, other=nan, *, inplace=False", where_or_mask, .variant = false},
    {"mask", "self, cond, other=nan, *, inplace=False", where_or_mask, .variant = true},
    {"clip", "self, lower=None, upper=None, *, inplace=False", clip},
    {0},
};
