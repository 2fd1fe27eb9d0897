/* Sums, means and medians of durations. Any NaT makes its result NaT. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/reducing.h"
#include "api/program/numpy/times.h"

enum { ARRAY, AXIS };
enum { SUM_KEEPDIMS = 4 }; /* a variant is the position of keepdims, where that is taken */

/* Refuses any argument but the array, its axis and keepdims. */
static Value read_durations(Python *py, const Function *function, const Value *arguments) {
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    for (int i = AXIS + 1; i < MAX_PARAMETERS_OF_FUNCTION; i++)
        if (i != function->variant && is_some(arguments[i]))
            return refuse(py, "with durations, %s takes no option but axis%s", function->name,
                          function->variant ? " and keepdims" : "");
    if (is_given(array) && !dtype_in(array_dtype(array), DTYPES_TIMEDELTA))
        return refuse(py, "%s does not take %s: subtract a time to get durations", function->name,
                      dtype_name(array_dtype(array)));
    return array;
}

static Value ticks_or_zero(Python *py, Value durations) {
    return OP(py, "where", OP(py, "is_nan", durations), int_value(0), ticks_of(py, durations));
}

static Value sum_or_mean(Python *py, const Function *function, const Value *arguments) {
    ReduceCall reducing;
    if (!check_axes_are_tuple(py, arguments[AXIS]) ||
        !reducing_start(py, &reducing, function, read_durations(py, function, arguments),
                        arguments[AXIS], arguments[function->variant]))
        return NO_VALUE;
    Value has_nat = reducing_apply(py, &reducing, "any", OP(py, "is_nan", reducing.array));
    Value ticks = reducing_apply(py, &reducing, "sum", ticks_or_zero(py, reducing.array));
    Value sum =
        times_of(py, OP(py, "where", has_nat, int_value(NAT), ticks), array_dtype(reducing.array));
    return function->op ? NP(py, function->op, sum, reducing_count(py, &reducing)) : sum;
}

static Value cumsum(Python *py, const Function *function, const Value *arguments) {
    Value array = read_durations(py, function, arguments);
    int axis;
    if (!operand_along_axis(py, &array, arguments[AXIS], NONE, &axis))
        return NO_VALUE;
    Value ticks = ticks_or_zero(py, array), along = int_value(axis);
    Value estimate = OP(py, "abs", OP_AS(py, DTYPE_FLOAT64, "cumsum", ticks, along));
    Value sums =
        provided(py, OP(py, "cumsum", ticks, along), OP(py, "less", estimate, float_value(9e18)),
                 "a sum of durations overflows: give them a coarser unit");
    Value nats = OP_AS(py, DTYPE_UINT8, "cummax", OP(py, "is_nan", array), along);
    return times_of(py, OP(py, "where", OP_AS(py, DTYPE_BOOL, "cast", nats), int_value(NAT), sums),
                    array_dtype(array));
}

/* The mean of the middle one or two, where NaT sorts last. */
static Value median(Python *py, const Function *function, const Value *arguments) {
    Value array = read_durations(py, function, arguments);
    int axis;
    if (!operand_along_axis(py, &array, arguments[AXIS], NONE, &axis))
        return NO_VALUE;
    const Shape *shape = array_shape(py, array);
    if (!shape)
        return NO_VALUE;
    int64_t length = shape->dims[axis];
    if (length == 0)
        return refuse(py, "%s needs at least one duration", function->name);
    Value along = int_value(axis), sorted = OP(py, "sort", array, along);
    Value middle = length % 2 ? TUPLE(py, int_value(length / 2))
                              : TUPLE(py, int_value(length / 2 - 1), int_value(length / 2));
    Value last = NP(py, "take", sorted, int_value(length - 1), along);
    return OP(py, "where", OP(py, "is_nan", last), last,
              NP(py, "mean", NP(py, "take", sorted, middle, along), along));
}

const Function time_statistics[] = {
    {"sum", NULL, sum_or_mean, NULL, SUM_KEEPDIMS},
    {"mean", NULL, sum_or_mean, "divide", SUM_KEEPDIMS},
    {"cumsum", NULL, cumsum},
    {"median", NULL, median},
    {0},
};
