/* The methods of a GroupBy that number or pick its rows. */
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

enum { SELF };

/* A row with no group has NaN. */
static Value numbers_of_rows(Python *py, const GroupBy *by, Value numbers) {
    if (by->groups.may_drop_rows)
        numbers = with_missing(py, numbers, OP(py, "less", by->groups.ids, int_value(0)));
    return series_new(py, frame_of(by->source)->index, (NamedArray){NONE, numbers});
}

static Value ranks_of(Python *py, const GroupBy *by, bool is_reversed) {
    return OP(py, "unsorted_segment_rank", ids_along_rows(py, &by->groups),
              bool_value(is_reversed));
}

static Value cumcount(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    return numbers_of_rows(py, by, ranks_of(py, by, !flag_or(py, arguments[1], true)));
}

static Value ngroups(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value count = row_count(py, index_rows(groupby_of(arguments[SELF])->groups.labels));
    return is_given(count) ? python_scalar(py, count) : NO_VALUE;
}

static Value ngroup(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    return numbers_of_rows(py, by, ids_along_rows(py, &by->groups));
}

/* These give whole rows, with their keys. */
static Value rows_where(Python *py, const GroupBy *by, Value mask) {
    if (by->groups.may_drop_rows)
        mask = OP(py, "logical_and", mask, OP(py, "greater_equal", by->groups.ids, int_value(0)));
    return frame_filter(py, by->is_selected ? by->values : by->source, mask);
}

enum { HEAD, TAIL };

/* A negative count leaves out that many rows at the other end. */
static Value head_or_tail(Python *py, const Function *function, const Value *arguments) {
    const GroupBy *by = groupby_of(arguments[SELF]);
    int64_t count = 5;
    if (is_given(arguments[1]) && !python_integer(py, arguments[1], "n", &count))
        return NO_VALUE;
    Value ranks = ranks_of(py, by, (function->variant == TAIL) != (count < 0));
    return rows_where(py, by,
                      count < 0 ? OP(py, "greater", ranks, int_value(~count))
                                : OP(py, "less", ranks, int_value(count)));
}

static Value nth(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const GroupBy *by = groupby_of(arguments[SELF]);
    int64_t n;
    if (!python_integer(py, arguments[1], "n", &n))
        return NO_VALUE;
    return rows_where(py, by, OP(py, "equal", ranks_of(py, by, n < 0), int_value(n < 0 ? ~n : n)));
}

const Function groupby_methods[] = {
    {"cumcount", "self, ascending=True", cumcount},
    {"ngroup", "self", ngroup},
    {"ngroups", "", ngroups},
    {"head", "self, n=5", head_or_tail, .variant = HEAD},
    {"tail", "self, n=5", head_or_tail, .variant = TAIL},
    {"nth", "self, n", nth},
    {0},
};
