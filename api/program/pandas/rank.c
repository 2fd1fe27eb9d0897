/* rank, of all rows or within groups. Equal values of one group are a tie. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/along.h"

#include <math.h>

enum { AVERAGE, LOWEST, HIGHEST, FIRST, DENSE };

typedef struct Ranking {
    Along along;
    int method;
    bool is_ascending, is_fraction;
} Ranking;

static const KeyRule in_order = {.is_sorted = true};

static Value per_row(Python *py, const char *op, Value values, Value ids) {
    return OP(py, "gather", OP(py, op, values, ids), ids);
}

/* Numbers the ties by group and then by rank. A group's missing values are its last tie. */
static Value tie_ids(Python *py, const Ranking *how, const NamedArray *column, Value groups) {
    Value order = groups_by_keys(py, column, 1, in_order).ids;
    order = OP(py, "where", is_missing(py, column->values), int_value(INT64_MAX),
               how->is_ascending ? order : OP(py, "negative", order));
    return groups_by_keys(py, (NamedArray[]){{NONE, groups}, {NONE, order}}, 2, in_order).ids;
}

/* How many rows of its group come before each row's tie, and then its place within that. */
static Value counted_ranks(Python *py, const Ranking *how, Value ties) {
    Value sizes = OP(py, "unsorted_segment_count", ties, ties);
    Value starts = OP(py, "gather", OP(py, "cumsum", sizes, int_value(0), bool_value(true)), ties);
    Value group_starts =
        OP(py, "subtract", how->along.positions, along_room(py, &how->along, EARLIER));
    Value lowest = OP(py, "add", OP(py, "subtract", starts, group_starts), int_value(1));
    Value others = OP(py, "subtract", OP(py, "gather", sizes, ties), int_value(1));
    switch (how->method) {
    case AVERAGE:
        return NP(py, "add", lowest, NP(py, "divide", others, int_value(2)));
    case HIGHEST:
        return OP(py, "add", lowest, others);
    case FIRST:
        return OP(py, "add", lowest, OP(py, "unsorted_segment_rank", ties));
    default:
        return lowest;
    }
}

static Value rank_column(Python *py, const NamedArray *column, const void *context) {
    const Ranking *how = context;
    Value groups = how->along.by ? OP(py, "add", how->along.ids, int_value(1)) /* none is -1 */
                                 : OP(py, "zeros_like", how->along.positions);
    Value ties = tie_ids(py, how, column, groups), present = is_present(py, column->values);
    Value ranks = how->method != DENSE ? counted_ranks(py, how, ties)
                                       : OP(py, "subtract", OP(py, "add", ties, int_value(1)),
                                            per_row(py, "unsorted_segment_min", ties, groups));
    if (is_group_method(&how->along) && is_temporal(column->values))
        ranks = asserted(py, ranks, OP(py, "greater", groups, int_value(0)),
                         "pandas ranks times oddly where a key is missing: drop those rows first");
    if (how->is_fraction) {
        Value counted = array_cast(py, present, DTYPE_INT64);
        ranks = NP(py, "divide", ranks,
                   how->method == DENSE ? per_row(py, "unsorted_segment_max",
                                                  OP(py, "multiply", ranks, counted), groups)
                                        : per_row(py, "unsorted_segment_sum", counted, groups));
    }
    return OP(py, "where", present, array_cast(py, ranks, DTYPE_FLOAT64), float_value(NAN));
}

static Value rank(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, METHOD, ASCENDING, PCT };
    static const char *const methods[] = {"average", "min", "max", "first", "dense", NULL};
    Ranking how = {along_of(py, arguments[SELF]), AVERAGE, flag_or(py, arguments[ASCENDING], true),
                   flag_or(py, arguments[PCT], false)};
    if (is_given(arguments[METHOD]) &&
        (!choice_argument(py, arguments[METHOD], "method", methods, &how.method) || how.method < 0))
        return refuse(py, "%s's method cannot be None", function->name);
    return along_map(py, &how.along, rank_column, &how);
}

const Function rank_methods[] = {
    {"rank", "self, *, method='average', ascending=True, pct=False", rank},
    {0},
};
