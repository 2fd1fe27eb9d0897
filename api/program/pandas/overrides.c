/* NumPy's functions on frames. A ufunc keeps the labels, a few functions call the method of their
 * name, and most see only an array. Any other is refused, since what it gives is not known. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/lending.h"
#include "api/program/python/str.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool sees_only_arrays(const char *name) {
    return starts_with(name, "linalg.") || starts_with(name, "fft.") ||
           is_among_words(
               name,
               " allclose append argwhere array array_equal atleast_1d atleast_2d average bincount "
               "column_stack concatenate convolve corrcoef correlate count_nonzero cov diff "
               "digitize dot dstack flatnonzero full_like gradient histogram hstack inner interp "
               "intersect1d isin lexsort median nan_to_num nanargmax nanargmin nanmax nanmean "
               "nanmedian nanmin nanpercentile nanquantile nanstd nansum nanvar ndim nonzero "
               "ones_like outer percentile polyfit quantile roll searchsorted select "
               "setdiff1d shape size sort stack tile trapezoid union1d unique unwrap vstack "
               "where zeros_like isclose ");
}

static const struct {
    const char *names;
    Operator operation;
} operators[] = {
    {" add ", OPERATOR_ADD},
    {" subtract ", OPERATOR_SUBTRACT},
    {" multiply ", OPERATOR_MULTIPLY},
    {" divide true_divide ", OPERATOR_DIVIDE},
    {" floor_divide ", OPERATOR_FLOOR_DIVIDE},
    {" mod remainder ", OPERATOR_MODULO},
    {" power pow ", OPERATOR_POWER},
    {" bitwise_and ", OPERATOR_AND},
    {" bitwise_or ", OPERATOR_OR},
    {" bitwise_xor ", OPERATOR_XOR},
    {" equal ", OPERATOR_EQUAL},
    {" not_equal ", OPERATOR_NOT_EQUAL},
    {" less ", OPERATOR_LESS},
    {" less_equal ", OPERATOR_LESS_EQUAL},
    {" greater ", OPERATOR_GREATER},
    {" greater_equal ", OPERATOR_GREATER_EQUAL},
    {" negative ", OPERATOR_NEGATIVE},
    {" positive ", OPERATOR_POSITIVE},
};

static size_t parameter_count(const Function *function) {
    size_t count = 1;
    for (const char *at = function->parameters; *at; at++)
        count += *at == ',' && at[1] && at[2] != '/' && !(at[2] == '*' && at[3] == ',');
    return count;
}

static bool takes_only(Python *py, const Function *function, const Value *arguments,
                       unsigned taken) {
    for (size_t i = 0; i < parameter_count(function); i++)
        if (is_some(arguments[i]) && !(taken >> i & 1))
            return python_fail(py,
                               "np.%s does not take these arguments with a Series or a "
                               "DataFrame: call its method, or pass its .to_numpy()",
                               function->name);
    return true;
}

static Value apply_unary(Python *py, const NamedArray *column, const void *name) {
    return NP(py, name, column->values);
}

static NamedArray apply_binary(Python *py, NamedArray left, NamedArray right, const void *name) {
    if (left.timezone || right.timezone || has_dtype(left.values, DTYPES_STRING) ||
        has_dtype(right.values, DTYPES_STRING))
        refuse(py, "np.%s is not supported for strings, or for times with a zone",
               (const char *)name);
    return (NamedArray){NONE, NP(py, name, left.values, right.values)};
}

/* A ufunc of two operands sees a DataFrame as one matrix. */
static Value as_one_dtype(Python *py, Value value) {
    if (!is_dataframe(value))
        return value;
    Value matrix = frame_array(py, value);
    return is_given(matrix) ? METHOD(py, value, "astype", dtype_value(array_dtype(matrix)))
                            : NO_VALUE;
}

static Value call_ufunc(Python *py, const Function *function, const Value *arguments,
                        bool is_binary) {
    if (!takes_only(py, function, arguments, is_binary ? 3 : 1))
        return NO_VALUE;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (is_among_words(function->name, operators[i].names))
            return is_binary ? frame_binary(py, operators[i].operation, arguments[0], arguments[1])
                             : frame_unary(py, operators[i].operation, arguments[0]);
    if (!is_binary)
        return frame_map(py, arguments[0], apply_unary, function->name);
    if (is_dataframe(arguments[0]) != is_dataframe(arguments[1]) && frame_of(arguments[0]) &&
        frame_of(arguments[1]))
        return refuse(py, "np.%s does not take a DataFrame with a Series", function->name);
    return frames_combine(py, as_one_dtype(py, arguments[0]), as_one_dtype(py, arguments[1]),
                          &(Combining){apply_binary, function->name});
}

/* NumPy passes on its own defaults: no axis, and a ddof of 0. */
static Value call_reduction(Python *py, const Function *function, const Value *arguments) {
    enum { A, AXIS, DDOF = 4 };
    bool has_ddof = is_among_words(function->name, " std var ");
    if (!takes_only(py, function, arguments, 1 << A | 1 << AXIS | (has_ddof ? 1 << DDOF : 0)))
        return NO_VALUE;
    Value values[] = {is_given(arguments[AXIS]) ? arguments[AXIS] : NONE,
                      has_ddof && is_given(arguments[DDOF]) ? arguments[DDOF] : int_value(0)};
    const char *method = function->name + is_among_words(function->name, " amin amax ");
    return python_call(
        py, python_attribute(py, arguments[A], method),
        &(Arguments){values, 1 + has_ddof, (const char *[]){"axis", "ddof"}, 1 + has_ddof});
}

static Value or_none(Value value) {
    return is_given(value) ? value : NONE;
}

/* NO_VALUE without a failure if the function has no method to call. */
static Value call_own_method(Python *py, const Function *function, const Value *arguments) {
    const char *name = function->name;
    Value self = arguments[0];
    if (is_among_words(name, " sum prod mean std var min max amin amax any all argmin argmax "))
        return call_reduction(py, function, arguments);
    if (is_among_words(name, " cumsum cumprod ") && takes_only(py, function, arguments, 1))
        return METHOD0(py, self, name);
    if (is_among_words(name, " round around ") && takes_only(py, function, arguments, 3))
        return pandas_call(py, self, "round", arguments + 1, is_given(arguments[1]));
    if (is_among_words(name, " clip ") && takes_only(py, function, arguments, 7))
        return METHOD(py, self, name, or_none(arguments[1]), or_none(arguments[2]));
    if (is_among_words(name, " asarray ") && takes_only(py, function, arguments, 3))
        return METHOD(py, self, "to_numpy", or_none(arguments[1]));
    return NO_VALUE;
}

static Value call_with_arrays(Python *py, const Function *function, const Value *arguments) {
    Value arrays[MAX_PARAMETERS_OF_FUNCTION];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = frame_of(arguments[i]) ? frame_array(py, arguments[i]) : arguments[i];
    return python_failed(py) ? NO_VALUE : function->body(py, function, arrays);
}

Value frame_override(Python *py, const Function *function, const Value *arguments) {
    if (!is_numpy_function(function))
        return NO_VALUE;
    if (sees_only_arrays(function->name) ||
        (is_series(arguments[0]) && strcmp(function->name, "ptp") == 0))
        return call_with_arrays(py, function, arguments);
    bool is_binary = starts_with(function->parameters, "x1, x2, /, out=");
    if ((is_binary || starts_with(function->parameters, "x, /, out=")) &&
        !is_among_words(function->name, " matmul vecdot "))
        return call_ufunc(py, function, arguments, is_binary);
    Value result = frame_of(arguments[0]) ? call_own_method(py, function, arguments) : NO_VALUE;
    return is_given(result) ? result
                            : refuse(py,
                                     "np.%s is not supported for a Series or a DataFrame: pass "
                                     "its .to_numpy()",
                                     function->name);
}
