/* The operators, where pandas' rules are not NumPy's. */
#include "api/program/pandas/arithmetic.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/lending.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

static bool is_text(Value operand) {
    return operand.type == &str_type || has_dtype(operand, DTYPES_STRING);
}

static bool is_truth(Value operand) {
    return operand.type == &bool_type || has_dtype(operand, DTYPES_BOOL);
}

static bool is_whole(Value operand) {
    return operand.type == &int_type || has_dtype(operand, DTYPES_INTEGER);
}

static bool is_logical(Operator operation) {
    return operation == OPERATOR_AND || operation == OPERATOR_OR || operation == OPERATOR_XOR;
}

static const char *kind_name(Value operand) {
    return is_array(operand) ? dtype_name(array_dtype(operand)) : operand.type->name;
}

static Value refuse_operands(Python *py, Operator operation, Value left, Value right) {
    return refuse(py, "%s is not supported between %s and %s", operator_symbols[operation],
                  kind_name(left), kind_name(right));
}

/* What a comparison gives where nothing can be equal. */
static Value all_unequal(Python *py, Operator operation, Value left, Value right) {
    Value none = OP_AS(py, DTYPE_BOOL, "zeros_like", is_array(left) ? left : right);
    if (is_array(left) && is_array(right))
        none = OP(py, "logical_or", none, OP_AS(py, DTYPE_BOOL, "zeros_like", right));
    return operation == OPERATOR_NOT_EQUAL ? OP(py, "logical_not", none) : none;
}

static Value either_missing(Python *py, Value left, Value right) {
    if (!is_array(left) || !is_array(right))
        return is_missing(py, is_array(left) ? left : right);
    return OP(py, "logical_or", is_missing(py, left), is_missing(py, right));
}

static Value text_binary(Python *py, Operator operation, Value left, Value right) {
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL;
    if (!is_text(left) || !is_text(right))
        return is_equality ? all_unequal(py, operation, left, right)
                           : refuse_operands(py, operation, left, right);
    Value missing = either_missing(py, left, right), literal = is_array(left) ? right : left;
    if (operation == OPERATOR_ADD)
        return with_missing(py, OP(py, "string_join", TUPLE(py, left, right)), missing);
    if (!is_comparison(operation))
        return refuse_operands(py, operation, left, right);
    Value holds = python_binary(py, operation, left, right);
    if (is_equality && literal.type == &str_type && literal.text.length > 0)
        return holds;
    return operation == OPERATOR_NOT_EQUAL
               ? OP(py, "logical_or", holds, missing)
               : OP(py, "logical_and", holds, OP(py, "logical_not", missing));
}

/* In arithmetic, pandas treats NumPy's scalars as Python's, which adapt to the column. */
static Value weakened(Python *py, Operator operation, Value scalar, Value column) {
    if (!has_dtype(scalar, DTYPES_NUMBER) || array_rank(scalar) > 0 || !is_array(column) ||
        array_rank(column) == 0)
        return scalar;
    if (has_dtype(column, DTYPES_FLOAT))
        return array_cast(py, scalar, array_dtype(column));
    if (!has_dtype(column, DTYPES_INTEGER | DTYPES_BOOL))
        return scalar;
    if (!is_whole(scalar) || operation == OPERATOR_DIVIDE)
        return array_cast(py, scalar, DTYPE_FLOAT64);
    return OP_AS(py, is_whole(column) ? array_dtype(column) : DTYPE_INT64, "checked_cast", scalar);
}

/* A divisor of 0 makes the whole result float64, so that it can be infinite or NaN. */
static Value with_zero_divisors(Python *py, Operator operation, Value left, Value right,
                                Value result) {
    bool is_affected = has_dtype(result, DTYPES_INTEGER) ||
                       (operation == OPERATOR_FLOOR_DIVIDE && has_dtype(result, DTYPES_FLOAT) &&
                        array_dtype(result) != DTYPE_FLOAT64);
    if (!is_affected || (is_number(right) && real_of(right) != 0) ||
        (is_truth(right) && operation == OPERATOR_MODULO))
        return result;
    Value is_zero = NP(py, "equal", right, int_value(0));
    bool has_no_quotient =
        operation == OPERATOR_FLOOR_DIVIDE && array_rank(result) == 1 && is_empty(py, result);
    if (has_no_quotient || !is_true(py, OP(py, "any", is_zero)))
        return python_failed(py) ? NO_VALUE : result;
    Value real = python_binary(py, operation, array_cast(py, left, DTYPE_FLOAT64),
                               array_cast(py, right, DTYPE_FLOAT64));
    return OP(py, "where", is_zero, real, array_cast(py, result, DTYPE_FLOAT64));
}

static bool takes_numbers(Operator operation, Value left, Value right) {
    bool are_truths = is_truth(left) && is_truth(right);
    if (is_logical(operation))
        return are_truths || (is_whole(left) && is_whole(right));
    if (operation == OPERATOR_MATMUL || operation == OPERATOR_SHIFT_LEFT ||
        operation == OPERATOR_SHIFT_RIGHT)
        return false;
    return !are_truths || operation == OPERATOR_ADD || operation == OPERATOR_MULTIPLY;
}

static Value number_binary(Python *py, Operator operation, Value left, Value right) {
    if (is_comparison(operation))
        return python_binary(py, operation, left, right);
    if (!takes_numbers(operation, left, right))
        return refuse_operands(py, operation, left, right);
    if (is_logical(operation))
        return python_binary(py, operation, left, right);
    left = weakened(py, operation, left, right);
    right = weakened(py, operation, right, left);
    Value result = python_binary(py, operation, left, right);
    return operation == OPERATOR_FLOOR_DIVIDE || operation == OPERATOR_MODULO
               ? with_zero_divisors(py, operation, left, right, result)
               : result;
}

NamedArray columns_binary(Python *py, Operator operation, NamedArray left, NamedArray right) {
    Value a = left.values, b = right.values;
    if (python_failed(py))
        return (NamedArray){NONE};
    if (is_temporal(a) || is_temporal(b))
        return times_binary(py, operation, left, right);
    if (is_some(a) && is_some(b) && a.type != &pandas_nat_type && b.type != &pandas_nat_type)
        return (NamedArray){NONE, is_text(a) || is_text(b) ? text_binary(py, operation, a, b)
                                                           : number_binary(py, operation, a, b)};
    return (NamedArray){NONE, operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL
                                  ? all_unequal(py, operation, a, b)
                                  : refuse_operands(py, operation, a, b)};
}

static NamedArray operate(Python *py, NamedArray left, NamedArray right, const void *operation) {
    return columns_binary(py, *(const Operator *)operation, left, right);
}

static Combining combining_by(const Operator *operation) {
    return (Combining){operate, operation, is_comparison(*operation) || is_logical(*operation)};
}

Value frame_binary(Python *py, Operator operation, Value left, Value right) {
    Combining combining = combining_by(&operation);
    if (right.type == &date_offset_type)
        return offset_binary(py, operation, left, right);
    if (is_logical(operation) && (sequence_of(left) || sequence_of(right)))
        return refuse(py, "TypeError: %s does not take a list: make an array of it",
                      operator_symbols[operation]);
    return frames_combine(py, left, right, &combining);
}

Value frame_in_place(Python *py, Operator operation, Value self, Value right) {
    if (self.type == &index_type ||
        !check_not_lent(py, frame_of(self)->columns, frame_of(self)->count))
        return NO_VALUE;
    Value result =
        frame_reindex(py, frame_binary(py, operation, self, right), frame_of(self)->index);
    if (is_series(result))
        result = series_new(py, frame_of(self)->index,
                            (NamedArray){series_column(self)->name, series_column(result)->values,
                                         series_column(result)->timezone});
    return is_given(frame_result(py, self, result, bool_value(true))) ? self : NO_VALUE;
}

static Value unary(Python *py, const NamedArray *column, const void *context) {
    Operator operation = *(const Operator *)context;
    if (is_truth(column->values) && operation == OPERATOR_POSITIVE)
        return column->values;
    if (is_truth(column->values) && operation == OPERATOR_NEGATIVE)
        operation = OPERATOR_INVERT;
    return python_unary(py, operation, column->values);
}

Value frame_unary(Python *py, Operator operation, Value self) {
    return frame_map(py, self, unary, &operation);
}

static Value absolute(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return frame_unary(py, OPERATOR_ABS, arguments[0]);
}

static Value operator_method(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, OTHER, AXIS };
    Operator operation = (Operator)function->variant;
    Combining combining = combining_by(&operation);
    bool is_columns = true;
    if (is_given(arguments[AXIS]) &&
        !axis_is_columns(py, arguments[SELF], arguments[AXIS], &is_columns))
        return NO_VALUE;
    combining.series_is_column = !is_columns;
    return frames_combine(py, arguments[SELF], arguments[OTHER], &combining);
}

#define OPERATOR(name, which)                                                                      \
    { name, "self, other, *, axis='columns'", operator_method, .variant = OPERATOR_##which }

const Function arithmetic_methods[] = {
    {"abs", "self", absolute},
    OPERATOR("add", ADD),
    OPERATOR("sub", SUBTRACT),
    OPERATOR("subtract", SUBTRACT),
    OPERATOR("mul", MULTIPLY),
    OPERATOR("multiply", MULTIPLY),
    OPERATOR("div", DIVIDE),
    OPERATOR("divide", DIVIDE),
    OPERATOR("truediv", DIVIDE),
    OPERATOR("floordiv", FLOOR_DIVIDE),
    OPERATOR("mod", MODULO),
    OPERATOR("pow", POWER),
    OPERATOR("eq", EQUAL),
    OPERATOR("ne", NOT_EQUAL),
    OPERATOR("lt", LESS),
    OPERATOR("le", LESS_EQUAL),
    OPERATOR("gt", GREATER),
    OPERATOR("ge", GREATER_EQUAL),
    {0},
};
