/* Filling gaps from the values on either side: ffill, bfill and interpolate. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/along.h"

enum { SELF };
enum { BOTH = LATER + 1 };
enum { ANYWHERE = -1, INSIDE, OUTSIDE };

typedef struct Filling {
    Along along;
    int from;      /* a Direction, or BOTH */
    int64_t limit; /* the most rows that a value fills on each side */
    int area;
    Value abscissas; /* float64 for each sorted row, to interpolate along */
} Filling;

/* For each row, the nearest value in one direction, which is its own if it has one. */
typedef struct Neighbour {
    Value row; /* only where it exists */
    Value exists, is_near;
} Neighbour;

static Neighbour neighbour_of(Python *py, const Filling *how, Value values, Direction direction) {
    Value positions = how->along.positions;
    bool is_later = direction == LATER;
    Value own =
        OP(py, "where", is_missing(py, values), int_value(is_later ? INT64_MAX : -1), positions);
    Value row = OP(py, is_later ? "cummin" : "cummax", own, int_value(0), bool_value(false),
                   bool_value(is_later));
    Value distance =
        is_later ? OP(py, "subtract", row, positions) : OP(py, "subtract", positions, row);
    Value exists = how->along.by
                       ? OP(py, "less_equal", distance, along_room(py, &how->along, direction))
                       : OP(py, "not_equal", row, int_value(is_later ? INT64_MAX : -1));
    if (how->limit == INT64_MAX)
        return (Neighbour){row, exists, exists};
    Value is_near = OP(py, "less_equal", distance, int_value(how->limit));
    return (Neighbour){row, exists, OP(py, "logical_and", exists, is_near)};
}

/* The rows that may be filled, given their neighbours in each Direction. */
static Value fillable(Python *py, const Filling *how, const Neighbour *sides) {
    Value is_near = how->from == BOTH
                        ? OP(py, "logical_or", sides[EARLIER].is_near, sides[LATER].is_near)
                        : sides[how->from].is_near;
    if (how->area == ANYWHERE)
        return is_near;
    Value is_inside = OP(py, "logical_and", sides[EARLIER].exists, sides[LATER].exists);
    return OP(py, "logical_and", is_near,
              how->area == INSIDE ? is_inside : OP(py, "logical_not", is_inside));
}

static Value fill_column(Python *py, const NamedArray *column, const void *context) {
    const Filling *how = context;
    Value values = column->values;
    if (!can_be_missing(values))
        return values;
    Neighbour sides[] = {neighbour_of(py, how, values, EARLIER),
                         neighbour_of(py, how, values, LATER)};
    return OP(
        py, "gather", values,
        OP(py, "where", fillable(py, how, sides), sides[how->from].row, how->along.positions));
}

/* As np.interp has it, which measures from the other end if an infinity spoils the first try. */
static Value on_line(Python *py, Value xs, Value ys, const Value *rows) {
    Value x[2], y[2], tries[2];
    for (int i = EARLIER; i <= LATER; i++) {
        x[i] = OP(py, "gather", xs, rows[i]);
        y[i] = OP(py, "gather", ys, rows[i]);
    }
    Value slope = OP(py, "divide", OP(py, "subtract", y[LATER], y[EARLIER]),
                     OP(py, "subtract", x[LATER], x[EARLIER]));
    for (int i = EARLIER; i <= LATER; i++)
        tries[i] = OP(py, "add", OP(py, "multiply", slope, OP(py, "subtract", xs, x[i])), y[i]);
    Value between = OP(py, "where", OP(py, "is_nan", tries[EARLIER]), tries[LATER], tries[EARLIER]);
    return OP(py, "where", OP(py, "equal", y[EARLIER], y[LATER]), y[EARLIER], between);
}

/* Past the first or the last value, the one neighbour stands for both. */
static Value interpolate_column(Python *py, const NamedArray *column, const void *context) {
    const Filling *how = context;
    Value values = column->values, rows[2];
    if (!can_be_missing(values))
        return values;
    if (!has_dtype(values, DTYPES_FLOAT))
        return refuse_column(py, "interpolate", column);
    Neighbour sides[] = {neighbour_of(py, how, values, EARLIER),
                         neighbour_of(py, how, values, LATER)};
    for (int i = EARLIER; i <= LATER; i++)
        rows[i] = OP(py, "where", sides[i].exists, sides[i].row,
                     OP(py, "where", sides[!i].exists, sides[!i].row, how->along.positions));
    Value line = on_line(py, how->abscissas, array_cast(py, values, DTYPE_FLOAT64), rows);
    return OP(py, "where", fillable(py, how, sides), array_cast(py, line, array_dtype(values)),
              values);
}

static bool read_limits(Python *py, Filling *how, Value limit, Value area) {
    static const char *const areas[] = {"inside", "outside", NULL};
    how->limit = INT64_MAX;
    if (is_some(limit) && (limit.type == &bool_type ||
                           !python_integer(py, limit, "limit", &how->limit) || how->limit < 1))
        return python_fail(py, "limit must be an int of 1 or more");
    return choice_argument(py, area, "limit_area", areas, &how->area);
}

static Value fill(Python *py, const Function *function, const Value *arguments) {
    enum { AXIS = SELF + 1, INPLACE, LIMIT, LIMIT_AREA };
    Filling how = {along_of(py, arguments[SELF]), function->variant};
    if (!check_along_rows(py, arguments[AXIS]) ||
        !read_limits(py, &how, arguments[LIMIT], arguments[LIMIT_AREA]))
        return NO_VALUE;
    Value result = along_map(py, &how.along, fill_column, &how);
    result = frame_result(py, arguments[SELF], result, arguments[INPLACE]);
    return result.type == &none_type ? arguments[SELF] : result;
}

static Value fill_groups(Python *py, const Function *function, const Value *arguments) {
    enum { LIMIT = SELF + 1 };
    Filling how = {along_of(py, arguments[SELF]), function->variant};
    return read_limits(py, &how, arguments[LIMIT], NO_VALUE)
               ? along_map(py, &how.along, fill_column, &how)
               : NO_VALUE;
}

enum { LINEAR, TIME, INDEX, INDEX_VALUES };

static Value abscissas_of(Python *py, const Along *along, int method) {
    if (method <= LINEAR)
        return array_cast(py, along->positions, DTYPE_FLOAT64);
    const RowIndex *index = frame_of(along->frame)->index;
    Value labels = along_sorted(py, along, index_rows(index));
    if (index->count > 1 || !has_dtype(labels, DTYPES_TIME | (method == TIME ? 0 : DTYPES_NUMBER)))
        return refuse(py, "this method needs an index of %s: use set_index, or method='linear'",
                      method == TIME ? "times" : "numbers or times");
    Value xs = has_dtype(labels, DTYPES_TIME) ? OP_AS(py, DTYPE_INT64, "bitcast", labels) : labels;
    xs = array_cast(py, xs, DTYPE_FLOAT64);
    Value ascends =
        OP(py, "logical_or", OP(py, "equal", along_room(py, along, EARLIER), int_value(0)),
           OP(py, "greater", xs, OP(py, "roll", xs, int_value(1), int_value(0))));
    return asserted(py, xs, OP(py, "logical_and", ascends, is_present(py, labels)),
                    "interpolating along an index needs labels that ascend, with none missing or "
                    "repeated: use sort_index, or method='linear'");
}

static Value interpolate(Python *py, const Function *function, const Value *arguments) {
    enum { METHOD_NAME = SELF + 1, AXIS, LIMIT, INPLACE, LIMIT_DIRECTION, LIMIT_AREA };
    static const char *const methods[] = {"linear", "time", "index", "values", NULL};
    static const char *const directions[] = {"forward", "backward", "both", NULL};
    Filling how = {along_of(py, arguments[SELF])};
    if (is_group_method(&how.along))
        return refuse(py, "a GroupBy has no %s: use transform(lambda s: s.interpolate())",
                      function->name);
    int method;
    if (!choice_argument(py, arguments[METHOD_NAME], "method", methods, &method) ||
        !choice_argument(py, arguments[LIMIT_DIRECTION], "limit_direction", directions,
                         &how.from) ||
        !check_along_rows(py, arguments[AXIS]) ||
        !read_limits(py, &how, arguments[LIMIT], arguments[LIMIT_AREA]))
        return NO_VALUE;
    how.from = how.from < 0 ? EARLIER : how.from;
    how.abscissas = abscissas_of(py, &how.along, method);
    Value result = along_map(py, &how.along, interpolate_column, &how);
    result = frame_result(py, arguments[SELF], result, arguments[INPLACE]);
    return result.type == &none_type ? arguments[SELF] : result;
}

const Function groupby_gap_methods[] = {
    {"ffill", "self, limit=None", fill_groups, .variant = EARLIER},
    {"bfill", "self, limit=None", fill_groups, .variant = LATER},
    {0},
};

#define FILL "self, *, axis=None, inplace=False, limit=None, limit_area=None", fill

const Function gap_methods[] = {
    {"ffill", FILL, .variant = EARLIER},
    {"bfill", FILL, .variant = LATER},
    {"interpolate",
     "self, method='linear', *, axis=0, limit=None, inplace=False, limit_direction=None, "
     "limit_area=None",
     interpolate},
    {0},
};
